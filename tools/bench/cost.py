"""Counts the instructions that a fixed, replayed scene takes, and compares them with the stored
count. Unlike a time, that does not depend on what else the machine does."""

import argparse
import json
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Valgrind shows every x86-64 machine with AVX2 as the same processor, so libraries choose the same
# code everywhere. The portable path is the one that every machine has.
SCENE = ["scale", "--count", "100", "--seconds", "2", "--cores", "1", "--vector-path", "portable"]
TOLERANCE_PERCENT = 10


def toolchain(programs: Path) -> str:
    """A count holds for one kind of processor and one major version of a compiler."""
    versions = re.findall(rb"GCC: \([^)\0]*\) (\d+)|clang version (\d+)",
                          (programs / "voxel-bench").read_bytes())
    clang = [version for _, version in versions if version]  # its start-up code is gcc's
    compiler = f"clang {clang[0].decode()}" if clang else f"gcc {versions[0][0].decode()}"
    return f"{platform.machine()} {compiler}"


def count_instructions(programs: Path) -> int:
    """Of all threads, for each player and step."""
    with tempfile.TemporaryDirectory(prefix="voxel-cost.") as folder:
        result = subprocess.run(
            ["valgrind", "--quiet", "--tool=callgrind", "--instr-atstart=no",
             f"--callgrind-out-file={folder}/%p", programs / "voxel-bench", *SCENE],
            stdout=subprocess.PIPE, text=True)
        total = sum(int(count) for file in Path(folder).iterdir()
                    for count in re.findall(r"(?m)^totals: (\d+)", file.read_text()))
    if result.returncode:
        sys.exit("The scene did not run to its end under valgrind.")
    if not total:
        sys.exit("Nothing was counted: voxel-bench was built without valgrind/callgrind.h.")
    figures = dict(line.split() for line in result.stdout.splitlines())
    return total // (int(figures["players"]) * int(figures["steps"]))


def complaint(count: int, stored: int) -> str | None:
    if 100 * count >= stored * (100 + TOLERANCE_PERCENT):
        return ("The scene has become a tenth dearer. Find the cause; if it is worth that, run "
                "`tools/dev cost --renew`.")
    if 100 * count <= stored * (100 - TOLERANCE_PERCENT):
        return "The scene has become a tenth cheaper. Keep the gain with `tools/dev cost --renew`."
    return None


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="tools/dev cost", description=__doc__)
    parser.add_argument("--renew", action="store_true", help="store today's count")
    parser.add_argument("--programs", type=Path, default=HERE.parents[1] / "build/bin",
                        metavar="DIR", help="where the optimised programs are")
    parser.add_argument("--stored", type=Path, default=HERE / "cost.json", metavar="FILE",
                        help="where the counts are stored")
    options = parser.parse_args()
    counts = json.loads(options.stored.read_text())
    key = toolchain(options.programs)
    if key not in counts and not options.renew:
        return f"No count is stored for {key}. Add one with `tools/dev cost --renew`."
    count = count_instructions(options.programs)
    change = f", {count / counts[key] - 1:+.1%} from {counts[key]}" if key in counts else ""
    print(f"{count} instructions for each player and step{change} ({key})")
    if not options.renew:
        return complaint(count, counts[key])
    options.stored.write_text(json.dumps(counts | {key: count}, indent=2, sort_keys=True) + "\n")
    return None


if __name__ == "__main__":
    sys.exit(main())
