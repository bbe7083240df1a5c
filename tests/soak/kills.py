"""SIGKILLs the daemon under building bots, and compares what a kill loses with Luanti.

`--kills 0` runs only the comparison, which takes about a minute and wants a quiet machine.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import ROOT
from killing import MOMENTS, Victim

KILLS_PER_RUN = 50
LONGEST_SHARE = 1 / 20  # of the time that Luanti loses


def survive(seed: int, moments: list[str]) -> Victim:
    """Goes on until a kill has fallen in each of the moments. A failure keeps its folder."""
    folder = Path(tempfile.mkdtemp(prefix=f"voxeld-kills-seed-{seed}-"))
    with Victim(folder, seed) as victim:
        for moment in moments:
            while not victim.live(moment):
                pass
        victim.finish()
    shutil.rmtree(folder)
    return victim


def kill_often(seed: int, kills: int, jobs: int) -> None:
    moments = random.Random(seed).choices(list(MOMENTS), list(MOMENTS.values()), k=kills)
    runs = [moments[first:first + KILLS_PER_RUN] for first in range(0, kills, KILLS_PER_RUN)]
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(jobs) as pool:
        for done, victim in enumerate(pool.map(survive, range(seed, seed + len(runs)), runs), 1):
            counts += victim.counts
            print(f"{min(done * KILLS_PER_RUN, kills)} of {kills} kills", file=sys.stderr)
    print("kills", sum(counts[f"kills_in_{moment}"] for moment in MOMENTS))
    for name, count in sorted(counts.items()):
        print(name, count)
    spent = os.times()
    print(f"cpu_s_per_kill {(spent.children_user + spent.children_system) / kills:.3f}")


def compare(seed: int, kills: int) -> None:
    victim = survive(seed, ["building"] * kills)
    printed = subprocess.check_output(
        [sys.executable, "-B", ROOT / "tools/bench/luanti.py", "kill"], text=True)
    luanti = {name: float(value) for name, value in map(str.split, printed.splitlines())}
    shares = []
    measures: dict[str, Callable[[list[float]], float]] = {"mean": statistics.fmean, "max": max}
    for measure, of in measures.items():
        theirs = luanti[f"sigkill_lost_s_{measure}"]
        print(f"luanti_lost_s_{measure} {theirs:.3f}")
        for name, spans in (("lost", victim.lost_spans), ("unreported", victim.unreported_spans)):
            shares.append(of(spans) / theirs)
            print(f"{name}_s_{measure} {of(spans):.3f}")
            print(f"{name}_{measure}_share_of_luanti {shares[-1]:.4f}")
    if max(shares) > LONGEST_SHARE:
        sys.exit(f"a kill loses more than {LONGEST_SHARE} of the time that Luanti loses")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=4, help="worlds at one time")
    parser.add_argument("--compared-kills", type=int, default=40, help="0 skips the comparison")
    options = parser.parse_args()
    if options.kills:
        kill_often(options.seed, options.kills, options.jobs)
    if options.compared_kills:
        compare(options.seed, options.compared_kills)


if __name__ == "__main__":
    main()
