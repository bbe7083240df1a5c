"""A disk that fails or stalls under the real programs, by way of faulty_disk.c."""

import ctypes
import enum
import mmap
import os
import subprocess
from pathlib import Path

from harness import PATIENCE

FOR_EVER = 1 << 62


class How(enum.IntEnum):
    REFUSE = 0  # ENOSPC, or EIO from a sync
    CUT_SHORT = 1  # the first bad call writes half of its bytes, and the later ones are refused
    FAIL_LATE = 2  # EIO, though the bytes were written
    KILL = 3  # SIGKILL, after half of the bytes
    PRETEND = 4  # syncs do nothing, and succeed


class Plan(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in
                ("calls", "main_thread_calls", "first_bad", "last_bad", "how", "delay_ms")]


def build_library(folder):
    library = folder / "faulty_disk.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).with_name("faulty_disk.c"),
                    "-o", library], check=True, timeout=PATIENCE)
    return library


class FaultyDisk:
    """Holds `folder` for the programs that get `env`. Their calls are numbered together, from 1."""

    def __init__(self, library, folder):
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder.with_name("faulty-plan")
        path.write_bytes(bytes(Plan()))
        with path.open("r+b") as file:
            self.plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))
        self.settings = {"LD_PRELOAD": str(library), "FAULTY_PLAN": str(path),
                         "FAULTY_FOLDER": str(self.folder),
                         "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.env = os.environ | self.settings

    def fail(self, how=How.REFUSE, first=1, count=FOR_EVER):
        self.plan.how, self.plan.first_bad, self.plan.last_bad = how, first, first + count - 1

    def mend(self):
        self.plan.last_bad = self.plan.delay_ms = 0
