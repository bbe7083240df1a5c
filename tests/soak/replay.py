"""Records the optimised daemon, and replays that in other builds, on every vector path and on
several numbers of threads."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

from builds import build
from harness import BIN, ROOT, Lab
from recordings import record_a_busy_run

BUILDS = [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0"), ("clang", "-O2")]
VARIANTS = [("portable", 0), ("avx2", 1), ("avx512", 8)]


def small_game(folder: Path) -> Path:
    """The base game with its sounds cut short, which are most of its size."""
    shutil.copytree(ROOT / "config" / "game", folder / "data" / "game")
    for path in (folder / "data").glob("**/*.wav"):
        with wave.open(str(path)) as whole:
            form, frames = whole.getparams(), whole.readframes(64)
        with wave.open(str(path), "wb") as short:
            short.setparams(form)
            short.writeframes(frames)
    return folder / "data"


def record(folder: Path, data: Path, bots: int, seconds: int) -> Path:
    lab = Lab(folder)
    try:
        daemon, _ = record_a_busy_run(lab, folder / "run.vxrec", "--data-dir", data, bots=bots,
                                      seconds=seconds)
        daemon.stop()
    finally:
        for process in lab.processes:
            process.close()
    return folder / "run.vxrec"


def replay(name: str, program: Path, recording: Path, path: str, threads: int) -> str | None:
    """Returns the hash, or None if the processor lacks the path."""
    result = json.loads(subprocess.run(
        [program, "--json", "replay", recording, "--vector-path", path, "--threads", str(threads)],
        capture_output=True, text=True).stdout)
    if "cannot run the" in result.get("message", ""):
        print(f"{name}, {path}: left out: {result['message']}")
        return None
    if "message" in result or not result["complete"]:
        sys.exit(f"{name}, {path}, {threads} threads: {result}")
    print(f"{name}, {path}, {threads} threads: {result['hashes']} hashes agree, the last is "
          f"{result['hash']}; {result['steps'] * 0.016 / result['seconds']:.1f} times real time",
          flush=True)
    return str(result["hash"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=40)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--sample", type=Path, help="only record, and leave the file here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = small_game(Path(scratch)) if options.sample else ROOT / "config"
        recording = record(Path(scratch), data, options.bots, options.seconds)
        if options.sample:
            shutil.copyfile(recording, options.sample)
            return 0
        print(f"recorded {recording.stat().st_size} bytes")
        hashes = {replay("as recorded", BIN / "voxel-world", recording, "auto", 2)}
        for compiler, flags in BUILDS:
            folder = ROOT / "build" / f"{compiler}{flags}"
            build(folder, compiler, flags, "voxel-world")
            hashes |= {replay(f"{compiler} {flags}", folder / "bin" / "voxel-world", recording,
                              path, threads) for path, threads in VARIANTS}
    return int(len(hashes - {None}) != 1)


if __name__ == "__main__":
    sys.exit(main())
