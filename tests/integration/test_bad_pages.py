"""Damage in a world that is too large to be checked whole at the start."""

import os
import shutil
import struct

import pytest

from harness import Lab
from test_damage import (ORIGIN_CHUNK, PAGE, damage_record, latest_header, overwrite,
                         page_of_table, refusal, repair)
from test_metrics import get, port_of, samples
from worlds import database

WATCHED = ("--set", "metrics.enabled=true", "--set", "metrics.port=0")
SIDE = 16  # chunks


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """One layer of chunks is edited. The file is padded, since only its size counts as large."""
    lab = Lab(tmp_path_factory.mktemp("original"))
    try:
        daemon = lab.daemon()
        for z in range(0, 16 * SIDE, 16):
            daemon.ctl("fill", 0, 3, z, 16 * SIDE - 1, 3, z, "base:brick")
        for x in range(80):
            daemon.ctl("setblock", x, 4, 0, "base:planks")
    finally:
        lab.close()
    os.truncate(database(lab.user_dir), 27 << 20)
    return lab.user_dir


@pytest.fixture
def world(lab, original):
    shutil.copytree(original, lab.user_dir)
    return lab.user_dir


def zero_leaf(world, table, index):
    data = database(world).read_bytes()
    root = page_of_table(world, table.encode()) * PAGE
    kind, end = struct.unpack_from("=HH", data, root + 10)
    assert kind == 1, "the root is a branch"
    offsets = struct.unpack_from(f"={(end - 16) // 2}H", data, root + 16)
    overwrite(world, struct.unpack_from("=I", data, root + offsets[index])[0] * PAGE, bytes(PAGE))


def checked(daemon):
    daemon.wait_for(lambda: daemon.json("status")["damage_checks"], "the background check")
    return daemon


def expect_reported(daemon, words):
    status = daemon.json("status")
    assert status["storage"] == "damaged" and words in status["damage"] and words in daemon.log
    assert get(port_of(daemon), "/healthz") == (503, "the world is damaged\n")
    assert samples(port_of(daemon))["voxeld_storage_damaged"] == status["damage_found"] == 1


def test_a_record_that_nobody_reads_is_found_in_the_background(lab, world):
    daemon = checked(lab.daemon(*WATCHED))
    assert get(port_of(daemon), "/healthz") == (200, "ok\n")
    daemon.stop()
    damage_record(world, ORIGIN_CHUNK[:12] + b"\0\7")
    expect_reported(checked(lab.daemon(*WATCHED)), '"chunks" cannot be read')


def test_a_damaged_record_no_longer_counts_once_it_is_replaced(lab, world):
    daemon = lab.daemon()
    daemon.ctl("ban", "mallory")
    daemon.ctl("area", "create", "plot", 50, 0, 50, 60, 9, 60)
    daemon.stop()
    damage_record(world, b"bmallory")
    damage_record(world, b"plot")
    daemon = checked(lab.daemon(*WATCHED))
    assert get(port_of(daemon), "/healthz")[0] == 503
    daemon.ctl("unban", "mallory")
    daemon.ctl("area", "delete", "plot")
    assert get(port_of(daemon), "/healthz") == (200, "ok\n")


@pytest.mark.parametrize("table, command", [
    ("journal", "history 0 3 0"), ("audit", "audit 1d"), ("chunks", "getblock 0 3 0")])
def test_damage_that_a_command_meets_is_reported(lab, world, table, command):
    daemon = checked(lab.daemon(*WATCHED))
    zero_leaf(world, table, 0)
    daemon.ctl(*command.split(), status=1)
    expect_reported(daemon, "is overwritten")


@pytest.mark.parametrize("table", ["journal", "audit"])
def test_edits_are_saved_although_the_oldest_page_of_history_is_lost(lab, world, table):
    zero_leaf(world, table, 0)
    daemon = lab.daemon(*WATCHED)
    lab.bot(daemon, "ann").send("place 2 0 2 base:brick", "wait-saved", "wait 600000")
    lab.processes[-1].wait_event("saved")
    daemon.ctl("setblock", 1, 9, 1, "base:lamp")
    expect_reported(checked(daemon), "is overwritten")
    daemon.kill()
    daemon = lab.daemon()
    assert daemon.ctl("getblock", 1, 9, 1) == "base:lamp"
    assert daemon.ctl("getblock", 2, 0, 2) == "base:brick"


@pytest.mark.parametrize("part", ["journal", "audit", "recipes", "authors", "free list"])
def test_a_world_in_which_nothing_could_be_saved_does_not_start(lab, world, part):
    if part == "authors":
        daemon = lab.daemon()
        lab.bot(daemon, "ann").finish()
        daemon.stop()
    data = database(world).read_bytes()
    if part in ("journal", "audit"):
        zero_leaf(world, part, -1)
    elif part == "free list":
        root = struct.unpack_from("=Q", data, latest_header(data) + 80)[0]
        overwrite(world, root * PAGE, bytes(PAGE))
    else:
        overwrite(world, page_of_table(world, part.encode()) * PAGE, bytes(PAGE))
    assert "voxel-world repair" in refusal(lab)


def test_edits_are_refused_as_soon_as_a_bad_page_stops_a_commit(lab, world):
    daemon = checked(lab.daemon())
    bot = lab.bot(daemon, "ann")
    bot.wait_event("ready")
    daemon.ctl("save")
    zero_leaf(world, "journal", -1)
    assert "voxel-world repair" in daemon.ctl("setblock", 1, 9, 1, "base:lamp", status=1)
    assert "damaged" in daemon.ctl("setblock", 1, 9, 2, "base:lamp", status=1)
    assert daemon.ctl("getblock", 1, 9, 2) == "base:air"
    bot.send("try place 2 0 2 base:brick", "wait 600000")
    assert "damaged" in bot.wait_event("refused")["reason"]
    daemon.kill()


def test_a_lost_page_of_chunks_costs_only_the_chunks_that_were_in_it(lab, world):
    zero_leaf(world, "chunks", 0)
    daemon = lab.daemon()
    assert "damaged" in daemon.ctl("getblock", 0, 3, 0, status=1)
    assert daemon.ctl("getblock", 0, 19, 0) == "base:air"
    assert daemon.ctl("getblock", -1, 3, 0) == "base:air"
    assert "cannot be saved" in daemon.ctl("setblock", 0, 19, 0, "base:lamp", status=1)
    assert daemon.ctl("getblock", 255, 3, 240) == "base:brick"
    daemon.ctl("setblock", 255, 19, 240, "base:lamp")
    daemon.stop()
    repair(world)
    daemon = lab.daemon()
    daemon.ctl("setblock", 0, 19, 0, "base:lamp")
    assert daemon.ctl("getblock", 0, 3, 0) == "base:brick"
    assert daemon.ctl("getblock", 255, 19, 240) == "base:lamp"
