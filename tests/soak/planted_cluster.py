"""Plants faults in a copy of the source, one at a time, and expects the cluster's soak to fail."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from builds import build
from faults_to_plant import CLUSTER_FAULTS
from harness import BIN, ROOT

# A time-out or a failure of the test itself is no catch.
FINDING = re.compile(r"^AssertionError: (.*(?:two places|did not arrive as they left|"
                     r"items came or went|logged: ).*)", re.MULTILINE)


def first_failure(programs: Path, seeds: int) -> str | None:
    for seed in range(1, seeds + 1):
        with tempfile.TemporaryDirectory() as folder:
            result = subprocess.run(
                [sys.executable, "-B", Path(__file__).with_name("cluster.py"), f"--seed={seed}",
                 "--transfers=500", "--bots=6", "--between=20"],
                env={**os.environ, "VX_BIN": str(programs), "TMPDIR": folder},
                capture_output=True, text=True)
        if found := FINDING.search(result.stderr):
            return f"seed {seed}: {found[1][:200]}"
        if result.returncode:
            print(result.stderr, file=sys.stderr)
    return None


def plant(source: Path, number: int) -> Path:
    """Returns a folder with the faulty daemon and the other programs."""
    _, file, right, wrong = CLUSTER_FAULTS[number]
    original = (source / file).read_text()
    (source / file).write_text(original.replace(right, wrong))
    build(source / "build" / "gcc-Og", "gcc", "-Og", "voxeld", source=source)
    (source / file).write_text(original)
    programs = source / "build" / f"fault-{number}"
    programs.mkdir()
    shutil.copy(source / "build" / "gcc-Og" / "bin" / "voxeld", programs)
    for name in ("voxelctl", "voxel-bot", "voxel-world"):
        (programs / name).symlink_to(BIN / name)
    return programs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="to try for each fault")
    parser.add_argument("--only", default="", help="words in the names of the faults to plant")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    source = ROOT / "build" / "planted"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build", ".git"))
    missed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [(name, pool.submit(first_failure, plant(source, number), options.seeds))
                for number, (name, *_) in enumerate(CLUSTER_FAULTS) if options.only in name]
        for name, run in runs:
            failure = run.result()
            missed += not failure
            print(f"{name}: {f'caught by {failure}' if failure else 'MISSED'}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
