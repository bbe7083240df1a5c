"""Runs the simulation test on many seeds."""

import argparse
import collections
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from builds import build
from harness import ROOT

SEEDS_PER_PROCESS = 100


def run_seeds(program: Path, seeds: range) -> dict[str, int]:
    # Its crashes are made up, so a real disk would add only waiting.
    result = subprocess.run([program, "--first", str(seeds.start), "--seeds", str(len(seeds))],
                            env={**os.environ, "TMPDIR": "/dev/shm"}, stdout=subprocess.PIPE,
                            text=True)
    counts = {name: int(count) for name, count in map(str.split, result.stdout.splitlines())}
    return counts | {"failures": int(result.returncode != 0)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=10000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    folder = ROOT / "build" / "gcc-O2"
    build(folder, "gcc", "-O2", "simulation")
    seeds = range(options.first, options.first + options.seeds)
    shares = [seeds[at:at + SEEDS_PER_PROCESS] for at in range(0, len(seeds), SEEDS_PER_PROCESS)]
    totals: collections.Counter[str] = collections.Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for counts in pool.map(lambda share: run_seeds(folder / "tests/simulation/simulation",
                                                       share), shares):
            totals.update(counts)
            print(f"{totals['seeds']} of {len(seeds)} seeds have passed", file=sys.stderr)
    for name, count in totals.items():
        print(name, count)
    return int(totals["failures"] > 0)


if __name__ == "__main__":
    sys.exit(main())
