"""Runs each benchmark in turn with its reference, and prints each figure beside its target."""

import argparse
import contextlib
import functools
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import inf, nextafter
from pathlib import Path
from typing import Callable, Iterator

import private_postgres

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STEPS_PER_S = 62.4  # 62.5, less what the ends of a measurement cut off
TIMELY_GAP_MS = 50  # 32, and a bot looks every 16 ms, by a clock of whole milliseconds
BYTES_PER_PLAYER_S = 16000
# By how much a figure may seem worse than the release's, because two runs of one program differ.
TIME_NOISE, SIZE_NOISE = 0.10, 0.02
IDLE_NOISE_PCT = 0.05  # of a core
PLANNED_STEP_US = 12000  # a projection leaves a quarter of each step spare
MAX_PLAYERS = 10000
UNDEGRADED = ("--set", "server.degrade=false")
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
        bound = (f"at most {self.most:g}" if self.most < inf else
                 f"at least {self.least:g}" if self.least > -inf else "")
        return f"{self.name:<58}{self.value:>10.5g}  {bound:<16}{'' if self.met else 'MISSED'}"


def figures_of(title: str, *command: object) -> Figures:
    print(f"== {title}\n", end="", flush=True)
    result = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True)
    print(result.stdout, end="", flush=True)
    pairs = (line.split() for line in result.stdout.splitlines())
    figures = {name: float(value) for name, value in pairs if not value[0].isalpha()}
    return figures | {"exit_status": abs(result.returncode)}


def medians(runs: list[Figures]) -> Figures:
    shared = set(runs[0]).intersection(*runs)
    return ({name: statistics.median(run[name] for run in runs) for name in shared}
            | {"exit_status": max(run["exit_status"] for run in runs)})


@dataclass(frozen=True)
class Programs:
    today: Path  # the folder with voxel-bench
    release: Path  # the release's source, built in its build/

    def run(self, *words: object) -> Figures:
        return figures_of(" ".join(map(str, words)), self.today / "voxel-bench", *words)

    def run_release(self, *words: object) -> Figures:
        """Today's bots play on its daemon. What runs within voxel-bench is the release's own."""
        programs = self.release / "build/bin"
        bench: tuple[object, ...] = (self.today / "voxel-bench", "--programs", programs)
        if words[0] in ("generate", "storage"):
            bench = (programs / "voxel-bench",)
        return figures_of(" ".join(map(str, (*words, "(the release)"))), *bench, "--data-dir",
                          self.release / "config", *words)

    @functools.cache
    def in_turn(self, rounds: int, *words: object,
                only_today: tuple[str, ...] = ()) -> tuple[Figures, Figures]:
        """Today's figures and the release's, each the median of so many runs."""
        runs = [(self.run(*words, *only_today), self.run_release(*words)) for _ in range(rounds)]
        return medians([ours for ours, _ in runs]), medians([theirs for _, theirs in runs])


def run_luanti(name: str) -> Figures:
    return figures_of(f"{name} (Luanti)", sys.executable, "-B", HERE / "luanti.py", name)


def ran(*runs: Figures) -> Target:
    return Target("runs that failed", sum(run["exit_status"] != 0 for run in runs), most=0)


def figure(ours: Figures, name: str, least: float = -inf, most: float = inf) -> Target:
    return Target(name, ours[name], least, most)


def ratio(ours: Figures, theirs: Figures, name: str,
          least: float = -inf, most: float = inf) -> Target:
    return Target(f"{name} over the release's", ours[name] / theirs[name], least, most)


def full_service(ours: Figures) -> Iterator[Target]:
    yield figure(ours, "steps_per_s", least=STEPS_PER_S)
    yield figure(ours, "steps_degraded", most=0)
    yield figure(ours, "snapshots_per_player_s", least=30)


def projected_capacity(ours: Figures, cores: int) -> int:
    """The loop's work stays on one core, and the rest spreads evenly."""
    cost = max(ours["thread_loop_us_per_player_step"], ours["cpu_us_per_player_step"] / cores)
    return min(int(PLANNED_STEP_US / cost) // 100 * 100, MAX_PLAYERS)


def players_250(programs: Programs) -> Iterator[Target]:
    ours = programs.run("players", "--count", 250, "--seconds", 10)
    yield ran(ours)
    yield from full_service(ours)
    yield figure(ours, "input_to_snapshot_median_ms", most=48)


def players_500(programs: Programs) -> Iterator[Target]:
    ours, theirs = programs.in_turn(2, "players", "--count", 500, "--seconds", 10, *UNDEGRADED,
                                    only_today=("--set", "server.cores=2"))
    yield ran(ours, theirs)
    yield from full_service(ours)
    yield ratio(ours, theirs, "cpu_us_per_player_step", most=0.55)
    yield ratio(ours, theirs, "thread_loop_us_per_player_step", most=0.25)
    for whose, figures in (("", ours), ("the release's ", theirs)):
        for name in sorted(figures):
            if name == "cpu_us_per_player_step" or name.startswith("thread_") and "_pct" in name:
                yield Target(whose + name, figures[name])
    for cores in (4, 8, 16):
        yield Target(f"players on {cores} cores (a projection)", projected_capacity(ours, cores))


def players_1000(programs: Programs) -> Iterator[Target]:
    ours = programs.run("players", "--count", 1000)
    yield ran(ours)
    yield from full_service(ours)
    yield figure(ours, "step_cpu_p99_ms", most=nextafter(16, 0))
    yield figure(ours, "cpu_ratio_to_enet", most=2.5)
    yield figure(ours, "bytes_per_player_s", most=BYTES_PER_PLAYER_S)
    yield figure(ours, "resident_mib", most=300)
    yield figure(ours, "input_to_snapshot_p99_ms", most=100)


def survival(programs: Programs) -> Iterator[Target]:
    words = ("--count", 500, "--seconds", 10, *UNDEGRADED)
    runs = [(programs.run("survival", *words), programs.run("players", *words)) for _ in range(2)]
    ours, plain = (medians(list(side)) for side in zip(*runs))
    yield ran(ours, plain)
    yield from full_service(ours)
    yield figure(ours, "chests", least=10000)
    yield figure(ours, "growing_crops", least=10000)
    cost = "cpu_us_per_player_step"
    yield Target("CPU over that of `players`", ours[cost] / plain[cost], most=1.3)


def web(programs: Programs) -> Iterator[Target]:
    ours = programs.run("web", *UNDEGRADED)
    yield ran(ours)
    yield figure(ours, "added_cpu_pct", most=3)
    yield figure(ours, "closed_late_steps")
    yield figure(ours, "open_late_steps", most=ours["closed_late_steps"])
    yield figure(ours, "open_steps_skipped", most=0)
    yield figure(ours, "map_first_screen_ms", most=999)
    yield figure(ours, "map_edit_shown_worst_ms", most=2000)


def gather(programs: Programs) -> Iterator[Target]:
    ours = programs.run("gather")
    yield ran(ours)
    yield figure(ours, "steps_per_s", least=STEPS_PER_S)
    yield figure(ours, "snapshots_per_player_s", least=30)
    yield figure(ours, "bytes_per_player_s", most=BYTES_PER_PLAYER_S)
    yield figure(ours, "news_age_worst_ms", most=500)
    yield figure(ours, "nearest_16_in_snapshot_pct", least=99)


def join(programs: Programs) -> Iterator[Target]:
    ours = programs.run("join")
    yield ran(ours)
    for part in ("rush_", "flight_"):
        yield figure(ours, f"{part}steps_per_s", least=STEPS_PER_S)
        yield figure(ours, f"{part}steps_degraded", most=0)
        yield figure(ours, f"{part}snapshot_gap_p99_ms", most=TIMELY_GAP_MS)


def worlds_players(programs: Programs) -> Iterator[Target]:
    words = ("players", "--count", 500, "--seconds", 10, *UNDEGRADED)
    runs = [(programs.run(*words, "--worlds", 50), programs.run(*words)) for _ in range(2)]
    many, one = (medians(list(side)) for side in zip(*runs))
    yield ran(many, one)
    yield from full_service(many)
    yield figure(many, "worlds_with_players", least=50)
    yield Target("creatures over those in one world", many["creatures"] / one["creatures"],
                 least=1 - SIZE_NOISE)
    for name, most in (("actors_in_view", inf), ("chunks_loaded", inf),
                       ("cpu_us_per_player_step", 1.15)):
        yield Target(f"{name} over that in one world", many[name] / one[name], most=most)


def worlds_unloaded(programs: Programs) -> Iterator[Target]:
    ours = programs.run("unloaded")
    yield ran(ours)
    yield figure(ours, "many_unloaded_worlds", least=1000)
    for name, most in (("idle_rss_mib", 5), ("start_ms", 20), ("idle_cpu_pct", IDLE_NOISE_PCT)):
        yield Target(f"{name} added", ours[f"many_{name}"] - ours[f"one_{name}"], most=most)


def worlds_arena(programs: Programs) -> Iterator[Target]:
    ours = programs.run("arena")
    yield ran(ours)
    for source in ("level_", "template_"):
        yield figure(ours, f"{source}ready_ms", most=250)
        yield figure(ours, f"{source}late_steps", most=0)
        yield figure(ours, f"{source}steps_skipped", most=0)
        yield figure(ours, f"{source}step_cpu_worst_ms", most=nextafter(16, 0))


def worlds_generate(programs: Programs) -> Iterator[Target]:
    ours = medians([programs.run("generate") for _ in range(3)])
    theirs = run_luanti("mapgen")
    yield ran(ours, theirs)
    yield Target("chunks for Luanti's CPU",
                 ours["mixed_chunks_per_cpu_s"] / theirs["mapgen_blocks_per_cpu_s"], least=50)


@contextlib.contextmanager
def empty_database() -> Iterator[str]:
    """With PostgreSQL's default settings, so commits wait for the disk."""
    with tempfile.TemporaryDirectory(prefix="voxel-bench.") as folder:
        Path(folder).chmod(0o711)
        with private_postgres.running(Path(folder), "max_connections=120") as postgres:
            yield postgres.database("voxeld")


def run_with_database(programs: Programs, name: str) -> Figures:
    with empty_database() as database:
        return programs.run(name, "--database", database)


def cluster_transfer(programs: Programs) -> Iterator[Target]:
    ours = run_with_database(programs, "transfer")
    yield ran(ours)
    for visit in ("first_visit", "return"):
        yield figure(ours, f"{visit}_median_ms", most=250)


def cluster_drain(programs: Programs) -> Iterator[Target]:
    ours = run_with_database(programs, "drain")
    yield ran(ours)
    yield figure(ours, "moved", least=200)
    yield figure(ours, "drain_s", most=5)
    for side in ("source", "target"):
        yield figure(ours, f"{side}_late_steps", most=0)


def cluster_step(programs: Programs) -> Iterator[Target]:
    """Both run at once on one core, so that the machine's changing speed cancels out."""
    words = ("players", "--count", 200, "--seconds", 15, *UNDEGRADED)
    with empty_database() as database, ThreadPoolExecutor() as pool:
        joined = ("--set", f"cluster.database={database}", "--set", "cluster.name=member")
        member, lone = pool.map(lambda more: programs.run(*words, *more), (joined, ()))
    yield ran(member, lone)
    for name in ("step_cpu_median_ms", "cpu_us_per_player_step"):
        yield Target(f"{name} over a lone server's", member[name] / lone[name], most=1.05)


def cluster_database(programs: Programs) -> Iterator[Target]:
    ours = run_with_database(programs, "database")
    yield ran(ours)
    yield figure(ours, "members", least=100)
    for name in ("member_s_cpu_ms", "transfer_cpu_ms", "group_transfer_cpu_ms", "chat_line_cpu_ms",
                 "saturated_transfers_per_s"):
        yield figure(ours, name)


def history(programs: Programs) -> Iterator[Target]:
    ours = programs.run("history")
    yield ran(ours)
    yield figure(ours, "entries", least=10_000_000)
    yield figure(ours, "found_in_a_box", least=1)
    yield figure(ours, "box_worst_ms", most=100)


ROUNDS = {"creatures": 1, "generate": 3, "storage": 3, "idle": 2}


def both(programs: Programs, name: str) -> tuple[Figures, Figures]:
    return programs.in_turn(ROUNDS[name], name)


def creatures(programs: Programs) -> Iterator[Target]:
    ours, theirs = both(programs, "creatures")
    yield ran(ours, theirs)
    for kind in ("native", "script"):
        yield ratio(ours, theirs, f"{kind}_cpu_us_per_actor_step", most=0.6)


def scale_2000(programs: Programs) -> Iterator[Target]:
    ours = programs.run("scale", "--count", 2000)
    yield ran(ours)
    yield figure(ours, "speed_ratio_to_one_core", least=1.7)


def scale_10000(programs: Programs) -> Iterator[Target]:
    few, many = (programs.run("scale", "--count", count, "--seconds", seconds, "--cores", 1)
                 for count, seconds in ((1000, 4), (10000, 2)))
    yield ran(few, many)
    cost = "cores_1_cpu_us_per_player_step"
    yield Target("CPU for each player over that among 1,000", many[cost] / few[cost], most=1.3)


def generate(programs: Programs) -> Iterator[Target]:
    ours, theirs = both(programs, "generate")
    yield ran(ours, theirs)
    yield ratio(ours, theirs, "mixed_chunks_per_cpu_s", least=1 - TIME_NOISE)
    yield ratio(ours, theirs, "mixed_encoded_bytes", most=1 + SIZE_NOISE)


def storage(programs: Programs) -> Iterator[Target]:
    ours, theirs = both(programs, "storage")
    yield ran(ours, theirs)
    yield ratio(ours, theirs, "load_chunks_per_cpu_s", least=1 - TIME_NOISE)
    yield ratio(ours, theirs, "start_ms", most=1 + TIME_NOISE)
    for name in ("rss_bytes_per_loaded_chunk", "explored_disk_bytes_per_chunk",
                 "edited_disk_bytes_per_chunk"):
        yield ratio(ours, theirs, name, most=1 + SIZE_NOISE)


def idle(programs: Programs) -> Iterator[Target]:
    ours, theirs = both(programs, "idle")
    yield ran(ours, theirs)
    yield ratio(ours, theirs, "idle_rss_mib", most=1 + SIZE_NOISE)
    for name in ("idle_cpu_pct", "start_existing_world_ms"):
        yield ratio(ours, theirs, name, most=1 + TIME_NOISE)


def luanti(programs: Programs) -> Iterator[Target]:
    def compare(name: str, theirs: str) -> tuple[Figures, Figures]:
        return both(programs, name)[0], run_luanti(theirs)

    ours, theirs = compare("creatures", "crowd")
    for kind, least in (("native", 50), ("script", 10)):
        yield Target(f"{kind} creatures for Luanti's CPU",
                     theirs["crowd_5000_cpu_us_per_entity_step"]
                     / ours[f"{kind}_cpu_us_per_actor_step"], least=least)
    yield from worlds_generate(programs)
    ours, theirs = compare("storage", "storage")
    yield Target("loaded chunks for Luanti's memory",
                 theirs["rss_bytes_per_loaded_block"] / ours["rss_bytes_per_loaded_chunk"], least=6)
    yield Target("explored chunks for Luanti's disk",
                 theirs["disk_file_bytes_per_row"] / ours["explored_disk_bytes_per_chunk"],
                 least=20)
    yield Target("edited chunks loaded for Luanti's CPU",
                 ours["load_chunks_per_cpu_s"] / theirs["load_blocks_per_cpu_s"], least=5)
    ours, theirs = compare("idle", "idle")
    for name, least in (("idle_rss_mib", 3), ("idle_cpu_pct", 4), ("start_existing_world_ms", 4)):
        yield Target(f"Luanti's {name} over ours", theirs[name] / ours[name], least=least)


# For each benchmark: its sizes, its figure for the size, and the costs that should not grow.
GROWTH = {
    "players": ((100, 250, 500, 750, 1000), "players", ("cpu_us_per_player_step",)),
    "creatures": ((5000, 10000, 25000, 50000), "creatures",
                  ("native_cpu_us_per_actor_step", "script_cpu_us_per_actor_step")),
    "storage": ((24000, 240000), "chunks", ("start_ms",)),
}
Series = dict[str, list[tuple[float, float]]]


def draw(measured: dict[str, Series], path: Path) -> None:
    from matplotlib.figure import Figure  # nothing else needs it

    plot = Figure(figsize=(4 * len(measured), 3), layout="constrained")
    for place, (name, series) in enumerate(measured.items(), 1):
        axes = plot.add_subplot(1, len(measured), place, xlabel=GROWTH[name][1])
        for cost, points in series.items():
            axes.plot(*zip(*points), marker="o", label=cost)
        axes.set_xlim(left=0)
        axes.set_ylim(0, 1.6 * max(cost for points in series.values() for _, cost in points))
        axes.legend()
        axes.grid(alpha=0.3)
    plot.savefig(path, dpi=80)


def growth(programs: Programs) -> Iterator[Target]:
    measured: dict[str, Series] = {}
    for name, (sizes, size_name, costs) in GROWTH.items():
        runs = [programs.run(name, "--count", size, "--seconds", 8, *UNDEGRADED) for size in sizes]
        yield ran(*runs)
        measured[name] = {cost: [(run[size_name], run[cost]) for run in runs] for cost in costs}
        for cost, points in measured[name].items():
            yield Target(f"{cost}, most over first",
                         max(value for _, value in points[1:]) / points[0][1], most=1.3)
    draw(measured, ROOT / "docs/operating/growth.png")


Benchmark = Callable[[Programs], Iterator[Target]]
BENCHMARKS: dict[str, Benchmark] = {
    judge.__name__.replace("_", "-"): judge
    for judge in (players_250, players_500, players_1000, survival, web, gather, join, creatures,
                  scale_2000, scale_10000, worlds_players, worlds_unloaded, worlds_arena,
                  worlds_generate, cluster_transfer, cluster_drain, cluster_step, cluster_database,
                  history, generate, storage, idle, luanti, growth)}
ONLY_BY_NAME = {"growth"}


def targets_of(benchmark: Benchmark, programs: Programs) -> list[Target]:
    found: list[Target] = []
    try:
        found.extend(benchmark(programs))
    except KeyError as name:
        found.append(Target(f"missing: {name}", 1, most=0))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"{', '.join(BENCHMARKS)}; or the part before a dash, for all of its "
                             "sizes. Without any, all but growth.")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin", metavar="DIR",
                        help="where today's programs are")
    parser.add_argument("--release", type=Path, required=True, metavar="DIR",
                        help="the release's source, built in DIR/build; tools/dev gives this")
    options = parser.parse_args()
    chosen = [] if options.names else [name for name in BENCHMARKS if name not in ONLY_BY_NAME]
    for word in options.names:
        matches = [name for name in BENCHMARKS if word in (name, name.split("-")[0])]
        if not matches:
            parser.error(f"no benchmark {word}; use {', '.join(BENCHMARKS)}")
        chosen += matches
    programs = Programs(options.programs.resolve(), options.release.resolve())
    targets = {name: targets_of(BENCHMARKS[name], programs) for name in dict.fromkeys(chosen)}
    for name, its_targets in targets.items():
        print(f"\n{name}", *(f"  {target}".rstrip() for target in its_targets), sep="\n")
    return 0 if all(target.met for found in targets.values() for target in found) else 1


if __name__ == "__main__":
    sys.exit(main())
