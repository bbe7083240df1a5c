"""Cuts the power under building bots, and checks that nothing that was reported saved is lost.

The world and its backup lie on an ext4 image of the test's own. A cut shuts that filesystem down
without flushing its log, so all that was not synced is gone. Mounting needs root.
"""

import argparse
import fcntl
import os
import random
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from killing import MOMENTS, Victim
from worlds import tool

CUTS_PER_RUN = 50
IMAGE_BYTES = 256 << 20
EXT4_IOC_SHUTDOWN = 0x8004587D
NOLOGFLUSH = 2
# Without ext4's own syncs, by the clock and at a rename, which would hide one that is missing.
MOUNT_OPTIONS = "loop,noauto_da_alloc,commit=600"


class Image:
    """An ext4 filesystem in a file."""

    def __init__(self, folder: Path) -> None:
        self.file, self.root = folder / "disk.img", folder / "disk"
        self.control = self.root / "control"
        self.root.mkdir()
        with self.file.open("wb") as file:
            file.truncate(IMAGE_BYTES)
        subprocess.run(["mkfs.ext4", "-q", "-b", "4096", self.file], check=True)
        self.mount()
        self.control.write_text("synced")
        self.sync()

    def mount(self) -> None:
        subprocess.run(["mount", "-t", "ext4", "-o", MOUNT_OPTIONS, self.file, self.root],
                       check=True)

    def unmount(self) -> None:
        subprocess.run(["umount", self.root], check=True)

    def sync(self) -> None:
        subprocess.run(["sync", "--file-system", self.root], check=True)

    def open_own_root(self) -> int:
        """The ioctl would stop any ext4 filesystem, so this proves that it is the image's."""
        root = os.open(self.root, os.O_RDONLY | os.O_DIRECTORY)
        device = os.fstat(root).st_dev
        backing = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/loop/backing_file")
        if not (backing.exists() and self.file.samefile(backing.read_text().rstrip("\n"))):
            raise RuntimeError(f"{self.root} is not on {self.file}")
        return root

    def cut_power(self, pid: int | None = None) -> None:
        """Kills the process at the same moment, which may be in the middle of its sync."""
        root = self.open_own_root()
        with self.control.open("r+") as control:
            control.write("change")  # of the same size, which any other sync would record
        (self.root / "unsynced").write_text("unsynced")
        if pid:
            os.kill(pid, signal.SIGKILL)
        fcntl.ioctl(root, EXT4_IOC_SHUTDOWN, struct.pack("I", NOLOGFLUSH))
        os.close(root)

    def restore_power(self) -> None:
        self.unmount()
        self.mount()
        unsynced = self.root / "unsynced"
        if self.control.read_text() != "synced" or (unsynced.exists() and unsynced.read_text()):
            raise RuntimeError("an unsynced write survived, so this was no power cut")


class PowerVictim(Victim):
    """Its kills are power cuts. It also keeps track of the server's key and of bans."""

    def __init__(self, folder: Path, seed: int, image: Image) -> None:
        super().__init__(folder, seed)
        self.image = image
        self.lab.user_dir = image.root / "home" / "server"
        self.backup = image.root / "backups" / "world.backup"
        self.backup.parent.mkdir()
        image.sync()
        self.key: str | None = None
        self.bans: set[str] = set()

    def kill(self, daemon, moment, after=0):
        self.pause(moment, after)
        self.image.cut_power(daemon.process.pid if daemon.running else None)
        return time.time()

    def check_world(self, may_be_absent=False):
        self.image.restore_power()
        self.counts["control_files_lost"] += 1
        super().check_world(may_be_absent)

    def audit(self):
        daemon = super().audit()
        key = daemon.json("status")["key"]
        assert self.key in (None, key), "the server has another key"
        self.key = key
        banned = {ban["target"] for ban in daemon.json("bans")}
        assert self.bans <= banned, f"the bans of {self.bans - banned} are lost"
        return daemon

    def build(self):
        daemon = super().build()
        name = f"ghost{len(self.bans)}"
        daemon.ctl("ban", name)
        self.bans.add(name)
        self.counts["bans_reported_saved"] += 1
        return daemon

    def kill_in_start(self, moment="start"):
        if moment == "creation":
            shutil.rmtree(self.lab.user_dir.parent, ignore_errors=True)
            self.image.sync()  # or the cut would bring the old world back
            self.key, self.bans = None, set()
        return super().kill_in_start(moment)

    def kill_in_backup(self):
        """A backup that was cut off may be in place or not, but is whole if it is."""
        before = self.backup.read_bytes() if self.backup.exists() else None
        interrupted = self.kill_in_command("backup", "backup", self.backup)
        if before or not interrupted:
            tool(self.lab.user_dir, "check", self.backup)
            self.counts["backups_checked"] += 1
        assert interrupted or self.backup.read_bytes() != before
        return interrupted

    def finish(self):
        """Also cuts the power as soon as a restore has returned."""
        self.audit().stop()
        self.end_life()
        if self.backup.exists():
            tool(self.lab.user_dir, "restore", self.backup, "--force")
            self.image.cut_power()
            self.check_world()
            self.saved, self.bans = dict.fromkeys(self.saved, 0), set()
            self.audit().stop()
            self.end_life()
            self.counts["cuts_after_restore"] += 1


def survive(seed: int, moments: list[str]) -> Counter[str]:
    """Goes on until a cut has fallen in each of the moments. A failure keeps its folder."""
    folder = Path(tempfile.mkdtemp(prefix=f"voxeld-power-cuts-seed-{seed}-"))
    image = Image(folder)
    with PowerVictim(folder, seed, image) as victim:
        for moment in moments:
            while not victim.live(moment):
                pass
        victim.finish()
    image.unmount()
    shutil.rmtree(folder)
    return victim.counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cuts", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=4, help="worlds at one time")
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if os.geteuid() != 0:
        sys.exit("power_cuts mounts an image, so it needs root")
    if not options.unshared:  # the mounts then end with the test, however it ends
        os.execvp("unshare", ["unshare", "--mount", *sys.orig_argv, "--unshared"])
    moments = random.Random(options.seed).choices(list(MOMENTS), list(MOMENTS.values()),
                                                  k=options.cuts)
    runs = [moments[first:first + CUTS_PER_RUN] for first in range(0, options.cuts, CUTS_PER_RUN)]
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        seeds = range(options.seed, options.seed + len(runs))
        for done, counted in enumerate(pool.map(survive, seeds, runs), 1):
            counts += counted
            print(f"{min(done * CUTS_PER_RUN, options.cuts)} of {options.cuts} cuts",
                  file=sys.stderr)
    print("cuts", sum(counts[f"kills_in_{moment}"] for moment in MOMENTS))
    for name, count in sorted(counts.items()):
        print(name.replace("kills", "cuts"), count)


if __name__ == "__main__":
    main()
