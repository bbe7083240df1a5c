"""SIGKILLs the daemon while bots move items among inventories, chests and the ground.

After each kill every item must be there exactly once.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from item_killing import DEEDS, Market


def survive(seed: int, kills: int, bots: int) -> dict[str, int]:
    """A failure keeps its folder."""
    folder = Path(tempfile.mkdtemp(prefix=f"voxeld-item-kills-seed-{seed}-"))
    with Market(folder, seed, bots) as market:
        for done in range(1, kills + 1):
            market.live()
            if done % 25 == 0:
                print(f"seed {seed}: {done} of {kills} kills", file=sys.stderr)
        market.finish()
    shutil.rmtree(folder)
    return market.done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--bots", type=int, default=200, help="in each world")
    parser.add_argument("--jobs", type=int, default=2, help="worlds, which share the kills")
    options = parser.parse_args()
    began = time.monotonic()
    shares = [len(range(job, options.kills, options.jobs)) for job in range(options.jobs)]
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for done in pool.map(survive, range(options.seed, options.seed + options.jobs), shares,
                             [options.bots] * options.jobs):
            counts.update(done)
    print("kills", options.kills)
    for deed in sorted(DEEDS):
        print(deed, counts[deed])
    spent = os.times()
    print(f"seconds {time.monotonic() - began:.0f}")
    print(f"cpu_s_per_kill {(spent.children_user + spent.children_system) / options.kills:.3f}")
    if DEEDS - counts.keys():
        sys.exit(f"the bots never got to {', '.join(sorted(DEEDS - counts.keys()))}")


if __name__ == "__main__":
    main()
