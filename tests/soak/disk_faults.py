"""Fails each write and each sync of the real programs in turn, in each of several ways."""

import argparse
import contextlib
import io
import itertools
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from failing import FAULTS, survives
from faulty_disk import build_library


def fail_each_call(library: Path, fault: str) -> int:
    """Returns the number of calls. A failure keeps its folder."""
    for call in itertools.count(1):
        folder = library.with_name(f"{fault}-{call}")
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                struck = survives(library, folder, fault, call)
        except AssertionError:
            print(f"a {fault} fault at call {call} did harm; see {folder}", file=sys.stderr)
            raise
        shutil.rmtree(folder)
        if not struck:
            break
    return call - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fault", choices=list(FAULTS), action="append", help="by default all")
    faults = parser.parse_args().fault or list(FAULTS)
    folder = Path(tempfile.mkdtemp(prefix="voxeld-disk-faults-"))
    with ProcessPoolExecutor(len(faults)) as pool:
        counts = pool.map(partial(fail_each_call, build_library(folder)), faults)
        for fault, count in zip(faults, counts):
            print(f"{fault}_faults_survived {count}", flush=True)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
