"""Plants faults in a copy of the source, one at a time, and expects the simulation test to fail."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from builds import build
from faults_to_plant import FAULTS
from harness import ROOT


def first_failure(source: Path, seeds: int) -> str | None:
    folder = source / "build" / "gcc-O2"
    build(folder, "gcc", "-O2", "simulation", source=source)
    result = subprocess.run([folder / "tests/simulation/simulation", "--seeds", str(seeds)],
                            env={**os.environ, "TMPDIR": "/dev/shm"}, capture_output=True,
                            text=True)
    seed = re.search(r"seed \d+", result.stderr.splitlines()[-1]) if result.returncode else None
    fault = re.search(r"FAULT: (.*)", result.stderr)
    return f"{seed[0]}: {fault[1] if fault else 'a crash'}" if seed else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500, help="to try for each fault")
    parser.add_argument("--only", default="", help="words in the names of the faults to plant")
    options = parser.parse_args()
    source = ROOT / "build" / "planted"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build", ".git"))
    if failure := first_failure(source, 5):
        sys.exit(f"it fails without a planted fault: {failure}")
    missed = 0
    for name, file, right, wrong in FAULTS:
        if options.only not in name:
            continue
        original = (source / file).read_text()
        (source / file).write_text(original.replace(right, wrong))
        failure = first_failure(source, options.seeds)
        (source / file).write_text(original)
        missed += not failure
        print(f"{name}: {f'caught by {failure}' if failure else 'MISSED'}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
