"""A wrong wall clock deletes nothing."""

import glob
import os
import shutil

import pytest
import zstandard

from harness import ROOT
from worlds import database


class Clock:
    def __init__(self, lab):
        self.file = lab.folder / "clock"
        self.env = os.environ | {
            "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
            "FAKETIME_TIMESTAMP_FILE": str(self.file), "FAKETIME_NO_CACHE": "1",
            "NO_FAKE_STAT": "1",  # its stat() aborts in a worker that runs on during the exit
            "FAKETIME_DONT_FAKE_MONOTONIC": "1", "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.set(0)

    def set(self, days):
        self.file.with_suffix(".next").write_text(f"{days:+}d")
        self.file.with_suffix(".next").replace(self.file)


def act(daemon, name, x):
    daemon.ctl("setblock", x, 9, 0, "base:brick")
    for command in ("ban", "mute"):
        daemon.ctl(command, name, "7d")
    daemon.ctl("invite")
    daemon.ctl("save")
    for command in ("bans", "mutes", "invites"):  # a listing drops what has run out
        daemon.ctl(command)
    daemon.ctl("setblock", x, 10, 0, "base:brick")


def audited(daemon):
    return [entry["action"] for entry in daemon.json("audit", "36000d")]


@pytest.mark.parametrize("days, restarts", [(400, True), (400, False), (-4000, True)])
def test_history_the_audit_log_and_bans_outlast_a_wrong_clock(lab, days, restarts):
    clock = Clock(lab)
    daemon = lab.daemon(env=clock.env)

    def move_clock(daemon, to):
        if restarts:
            daemon.stop()
        clock.set(to)
        daemon = lab.daemon(env=clock.env) if restarts else daemon
        daemon.wait_steps(2)
        return daemon

    act(daemon, "before", 1)
    daemon = move_clock(daemon, days)
    act(daemon, "during", 2)
    assert "the clock says" in daemon.log
    daemon = move_clock(daemon, 0)
    act(daemon, "after", 3)
    names = {"before", "during", "after"}
    for command in ("bans", "mutes"):
        assert {entry["target"] for entry in daemon.json(command)} == names
    assert len(daemon.json("invites")) == 3
    assert {f"ban {name} 7d" for name in names} <= set(audited(daemon))
    for x in (1, 2, 3):
        assert "base:brick" in daemon.ctl("history", x, 9, 0)


def test_what_is_old_still_goes_as_the_days_pass(lab):
    clock = Clock(lab)
    daemon = lab.daemon("--set", "storage.history_days=3", "--set", "storage.audit_days=3",
                        env=clock.env)
    act(daemon, "before", 1)
    for day in range(1, 5):
        clock.set(day)
        daemon.wait_steps(2)
    act(daemon, "after", 2)
    assert "base:brick" not in daemon.ctl("history", 1, 9, 0)
    assert "ban before 7d" not in audited(daemon) and "ban after 7d" in audited(daemon)
    assert "the clock says" not in daemon.log


def test_a_world_of_the_first_release_is_safe_from_its_first_start(lab):
    samples = ROOT / "tests" / "samples"
    shutil.copytree(samples / "world" / "1", lab.user_dir / "world")
    packed = lab.user_dir / "world" / "data.mdb.zst"
    database(lab.user_dir).write_bytes(zstandard.decompress(packed.read_bytes()))
    shutil.copy(samples / "keys" / "1" / "server.key", lab.user_dir)
    clock = Clock(lab)
    clock.set(4000)
    daemon = lab.daemon("--mods-dir", samples / "mods", env=clock.env)
    before = audited(daemon)
    act(daemon, "during", 1)
    assert before and audited(daemon)[:len(before)] == before
