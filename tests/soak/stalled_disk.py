"""Delays every write and sync by 2 s under building bots, and prints the server's own counts."""

import argparse
import contextlib
import io
import sys
import tempfile
from pathlib import Path

from faulty_disk import FaultyDisk, build_library
from harness import Lab, Process

BOTS = 20
MOST_SKIPPED = 0.01  # of the steps; a single wait for the disk would skip about 120


def measure(lab: Lab, seconds: int) -> dict[str, float]:
    disk = FaultyDisk(build_library(lab.folder), lab.user_dir)
    daemon = lab.daemon("--set", "server.view_distance=4", env=disk.env)
    lab.start(Process, "voxel-bot", "--server", daemon.address, "--user-dir", lab.folder / "bots",
              "--count", BOTS, "--scenario", "build", "--seconds", seconds + 600)
    daemon.wait_for(lambda: len(daemon.players()) == BOTS, "the bots")
    calls, disk.plan.delay_ms = disk.plan.calls, 2000
    try:
        profile = daemon.json("profile", seconds)
        status = daemon.json("status")
        figures = {name: profile[name] for name in ("steps", "steps_per_s", "steps_skipped")}
        figures |= {name: status[name] for name in ("players", "storage_queued_bytes")}
        return figures | {"delayed_calls": disk.plan.calls - calls}
    finally:
        disk.mend()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=30, choices=range(4, 81), metavar="4..80")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory(prefix="voxeld-stalled-disk-") as folder:
        lab = Lab(Path(folder))
        with contextlib.redirect_stdout(io.StringIO()), contextlib.closing(lab):
            figures = measure(lab, seconds)
    for name, value in figures.items():
        print(name, value)
    if figures["steps_skipped"] > MOST_SKIPPED * figures["steps"] or figures["players"] < BOTS:
        sys.exit("the game did not keep its pace")


if __name__ == "__main__":
    main()
