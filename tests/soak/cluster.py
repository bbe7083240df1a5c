"""Bots trade and change server, while servers and the database are killed, paused and cut off.

No item may be lost or doubled, and no player may be in two places. It makes its own network
namespaces, so it needs root or user namespaces. A failure keeps its folder.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

# This file's own folder comes first, where it would hide tests/integration/cluster.py.
sys.path.append(sys.path.pop(0))

from cluster_links import leave_the_machines_network  # noqa: E402
from cluster_trading import LONG_SECONDS, NAMES, Fair  # noqa: E402
from item_killing import DEEDS  # noqa: E402

STRIKES_PER_AUDIT = 3


def endure(fair: Fair, transfers: int, between: int) -> None:
    """Goes on until every fault has struck, too."""
    strikes = 0
    while fair.transfers < transfers:
        for faults in fair.draw_strikes():
            fair.travel(fair.chance.randint(1, 2 * between))
            seconds = LONG_SECONDS if strikes % 8 == 7 else fair.chance.uniform(0, 1)
            print(f"{fair.transfers} transfers: {' and '.join(each.__name__ for each in faults)} "
                  f"for {seconds:.1f} s", file=sys.stderr)
            fair.strike(faults, seconds)
            strikes += 1
            if strikes % STRIKES_PER_AUDIT == 0:
                fair.audit()
            if fair.transfers >= transfers and strikes >= len(fair.faults):
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--transfers", type=int, default=10000)
    parser.add_argument("--bots", type=int, default=32, help=f"for each of {len(NAMES)} servers")
    parser.add_argument("--between", type=int, default=200, help="mean transfers between faults")
    options = parser.parse_args()
    leave_the_machines_network()
    began = time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix=f"voxeld-cluster-seed-{options.seed}-"))
    print(f"in {folder}", file=sys.stderr)
    with Fair(folder, options.seed, options.bots, namespaces=True) as fair:
        endure(fair, options.transfers, options.between)
        fair.finish()
        print("transfers", fair.transfers)
        print(f"seconds {time.monotonic() - began:.0f}")
        for name, count in (("audits", fair.audits), ("visits", fair.visits),
                            ("visits_compared", fair.compared), *sorted(fair.struck.items()),
                            *sorted(fair.done.items())):
            print(name, count, flush=True)
        replays = fair.replay()
    shutil.rmtree(folder)
    print("replays", len(replays))
    print("replayed_steps", sum(each["steps"] for each in replays))
    spent = os.times()
    print(f"cpu_seconds {sum(spent[:4]):.0f}")
    if DEEDS - fair.done.keys():
        sys.exit(f"the bots never got to {', '.join(sorted(DEEDS - fair.done.keys()))}")


if __name__ == "__main__":
    main()
