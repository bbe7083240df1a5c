"""Runs each benchmark beside its reference, and prints the ratios. Started by `tools/dev bench`."""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Callable, Iterator

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STEPS_PER_S = 62.4  # 62.5, less what the ends of a measurement cut off
SNAPSHOT_BUDGET_PER_S = 900 * 31.25  # network.snapshot_bytes
TIMELY_GAP_MS = 50  # 32, and a bot looks every 16 ms, by a clock of whole milliseconds
Figures = dict[str, float]


@dataclass
class Target:
    name: str
    value: float
    least: float = -inf
    most: float = inf

    @property
    def met(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        bound = f"at least {self.least:g}" if self.most == inf else f"at most {self.most:g}"
        return f"{self.name:<52}{self.value:>10.5g}  {bound:<16}{'' if self.met else 'MISSED'}"


def figures_of(*command: object) -> Figures:
    words = [str(word) for word in command]
    print("==", *(Path(word).name for word in words), flush=True)
    result = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    print(result.stdout, end="", flush=True)
    pairs = (line.split() for line in result.stdout.splitlines())
    figures = {name: float(value) for name, value in pairs if not value[0].isalpha()}
    return figures | {"exit_status": result.returncode}


def voxeld(*arguments: object) -> Figures:
    return figures_of(ROOT / "build/bin/voxel-bench", *arguments)


def luanti(name: str) -> Figures:
    return figures_of(sys.executable, HERE / "luanti.py", name)


def step_rate(ours: Figures, prefix: str = "") -> Iterator[Target]:
    yield Target(f"{prefix}steps_per_s", ours[f"{prefix}steps_per_s"], least=STEPS_PER_S)


def players(ours: Figures) -> Iterator[Target]:
    yield from step_rate(ours)
    yield Target("steps_degraded", ours["steps_degraded"], most=0)
    yield Target("step_cpu_p99_ms", ours["step_cpu_p99_ms"], most=16)
    yield Target("cpu_ratio_to_enet", ours["cpu_ratio_to_enet"], most=3)
    yield Target("snapshots_per_player_s", ours["snapshots_per_player_s"], least=30)
    yield Target("bytes_per_player_s", ours["bytes_per_player_s"], most=16000)


def gather(ours: Figures) -> Iterator[Target]:
    yield from step_rate(ours)
    # The bots judge who is nearest from positions that are up to two steps apart.
    yield Target("nearest_16_in_snapshot_pct", ours["nearest_16_in_snapshot_pct"], least=95)
    yield Target("news_age_worst_ms", ours["news_age_worst_ms"], most=500)
    yield Target("bytes_per_player_s", ours["bytes_per_player_s"], most=SNAPSHOT_BUDGET_PER_S)


def join(ours: Figures) -> Iterator[Target]:
    for part in ("rush_", "flight_"):
        yield from step_rate(ours, part)
        yield Target(f"{part}snapshot_gap_p99_ms", ours[f"{part}snapshot_gap_p99_ms"],
                     most=TIMELY_GAP_MS)


def creatures(ours: Figures) -> Iterator[Target]:
    theirs = luanti("crowd")["crowd_5000_cpu_us_per_entity_step"]
    for kind, least in (("native", 50), ("script", 10)):
        yield Target(f"{kind} creatures for Luanti's CPU",
                     theirs / ours[f"{kind}_cpu_us_per_actor_step"], least=least)


def generate(ours: Figures) -> Iterator[Target]:
    theirs = luanti("mapgen")["mapgen_blocks_per_cpu_s"]
    yield Target("chunks for Luanti's CPU", ours["mixed_chunks_per_cpu_s"] / theirs, least=20)


def storage(ours: Figures) -> Iterator[Target]:
    theirs = luanti("storage")
    yield Target("loaded chunks for Luanti's memory",
                 theirs["rss_bytes_per_loaded_block"] / ours["rss_bytes_per_loaded_chunk"], least=6)
    yield Target("explored chunks for Luanti's disk",
                 theirs["disk_file_bytes_per_row"] / ours["explored_disk_bytes_per_chunk"],
                 least=20)
    yield Target("edited chunks loaded for Luanti's CPU",
                 ours["load_chunks_per_cpu_s"] / theirs["load_blocks_per_cpu_s"], least=5)


def idle(ours: Figures) -> Iterator[Target]:
    theirs = luanti("idle")
    for name, least in (("idle_rss_mib", 3), ("idle_cpu_pct", 4), ("start_existing_world_ms", 4)):
        yield Target(f"Luanti's {name} over ours", theirs[name] / ours[name], least=least)


BENCHMARKS: dict[str, Callable[[Figures], Iterator[Target]]] = {
    judge.__name__: judge for judge in (players, gather, join, creatures, generate, storage, idle)}

# For each benchmark: further sizes, its figure for the size, and the costs that should not grow.
GROWTH = {
    "players": ((100, 250, 500, 750, 900), "players", ("cpu_us_per_player_step",)),
    "creatures": ((10000, 25000, 50000), "creatures",
                  ("native_cpu_us_per_actor_step", "script_cpu_us_per_actor_step")),
    "storage": ((240000,), "chunks", ("start_ms",)),
}
Series = dict[str, list[tuple[float, float]]]


def measure_growth(name: str, usual: Figures) -> Series:
    sizes, size_name, costs = GROWTH[name]
    runs = [usual] + [voxeld(name, "--count", size, "--seconds", 8, "--set", "server.degrade=no")
                      for size in sizes]
    runs = [run for run in runs if run["exit_status"] == 0]  # what this machine can drive
    return {cost: sorted((run[size_name], run[cost]) for run in runs) for cost in costs}


def draw(growth: dict[str, Series], path: Path) -> None:
    from matplotlib.figure import Figure  # only a whole run needs it

    figure = Figure(figsize=(4 * len(growth), 3), layout="constrained")
    for place, (name, series) in enumerate(growth.items(), 1):
        axes = figure.add_subplot(1, len(growth), place, xlabel=GROWTH[name][1])
        for cost, points in series.items():
            axes.plot(*zip(*points), marker="o", label=cost)
        axes.set_xlim(left=0)
        axes.set_ylim(0, 1.6 * max(cost for points in series.values() for _, cost in points))
        axes.legend()
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=80)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--growth", action="store_true", help="also at other sizes")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no benchmark {unknown.pop()}; use {', '.join(BENCHMARKS)}")
    targets: dict[str, list[Target]] = {}
    growth: dict[str, Series] = {}
    for name in options.names or BENCHMARKS:
        ours = voxeld(name)
        targets[name] = [Target("exit_status", ours["exit_status"], least=0, most=0)]
        try:
            targets[name].extend(BENCHMARKS[name](ours))
        except KeyError as figure:
            targets[name].append(Target(f"missing: {figure}", 1, most=0))
        if name in GROWTH and (options.growth or not options.names):
            growth[name] = measure_growth(name, ours)
            for cost, points in growth[name].items():
                if not points:
                    continue
                highest = max(value for _, value in points[1:] or points)
                targets[name].append(Target(f"{cost}, most over first", highest / points[0][1],
                                            most=1.3))
    for name, its_targets in targets.items():
        print(f"\n{name}", *(f"  {target}" for target in its_targets), sep="\n")
    if growth and not options.names:
        draw(growth, ROOT / "docs/operating/growth.png")
    return 0 if all(target.met for found in targets.values() for target in found) else 1


if __name__ == "__main__":
    sys.exit(main())
