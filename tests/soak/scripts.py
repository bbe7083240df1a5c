"""Runs generated scripts, full of mistakes, in the server. No step may take over 250 ms."""

import argparse
import subprocess
import sys

from builds import build
from harness import ROOT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=2000)
    options = parser.parse_args()
    folder = ROOT / "build" / "gcc-O2"
    build(folder, "gcc", "-O2", "server_script_limits")
    return subprocess.run([folder / "tests/server_script_limits", str(options.first),
                           str(options.seeds)]).returncode


if __name__ == "__main__":
    sys.exit(main())
