"""A damaged world: what the server says, what check finds and what repair saves."""

import os
import random
import shutil
import struct
from pathlib import Path

import pytest

from harness import Daemon, Lab
from worlds import BOX, build, database, tool, tool_json

PAGE = os.sysconf("SC_PAGESIZE")
ORIGIN_REGION = b"\x80\0\0\0" * 3
ORIGIN_CHUNK = ORIGIN_REGION + b"\0\0"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stopped world with buildings and a player, and the hash of its BOX."""
    lab = Lab(tmp_path_factory.mktemp("original"))
    try:
        daemon = lab.daemon()
        lab.bot(daemon, "ann").finish()
        build(daemon)
        daemon.ctl("save")
        daemon.ctl("setblock", 1, 4, 1, "base:lamp")
        return lab.user_dir, daemon.ctl("hash", *BOX)
    finally:
        lab.close()


@pytest.fixture
def world(lab, original):
    shutil.copytree(original[0], lab.user_dir)
    return lab.user_dir


def damage_record(user_dir, key):
    """Changes a byte of the value in every copy of the record."""
    data = bytearray(database(user_dir).read_bytes())
    entry, at = struct.pack("=HH", 0, len(key)) + key, 0
    assert entry in data
    while (at := data.find(entry, at + 1)) > 0:
        data[at + len(entry) + 3] ^= 0x40
    database(user_dir).write_bytes(data)


def overwrite(user_dir, offset, content):
    with database(user_dir).open("r+b") as file:
        file.seek(offset)
        file.write(content)


def refusal(lab):
    """What the server says instead of starting. It must leave the file alone."""
    before = database(lab.user_dir).read_bytes()
    daemon = lab.start(Daemon, lab.user_dir)
    daemon.wait(status=1)
    assert database(lab.user_dir).read_bytes() == before
    return daemon.log


def repair(user_dir):
    before = database(user_dir).read_bytes()
    result = tool_json(user_dir, "repair")
    kept = Path(result["set_aside"])
    assert (kept / "data.mdb").read_bytes() == before
    report = (kept / "report.txt").read_text()
    assert report.splitlines() == [note["text"] for note in result["notes"]]
    return report


def test_a_damaged_chunk_is_named_backed_up_as_it_is_and_rebuilt_only_by_repair(lab, world,
                                                                                original):
    damage_record(world, ORIGIN_CHUNK)
    assert "chunk 0 0 0 (from block 0 0 0)" in tool(world, "check", status=1)
    assert tool_json(world, "map", lab.folder / "map.png", "--size", 64)["damaged_chunks"] == 1
    daemon = lab.daemon()
    assert "damaged" in daemon.ctl("getblock", 1, 4, 1, status=1)
    assert daemon.json("backup", lab.folder / "backup")["damaged"] == 1
    daemon.stop()
    assert "chunk 0 0 0" in tool(world, "check", lab.folder / "backup", status=1)
    assert "voxel-world repair" in tool(lab.folder / "other", "restore", lab.folder / "backup")
    assert "chunk 0 0 0 (from block 0 0 0): rebuilt from fresh terrain" in repair(world)
    assert "nothing to repair" in tool(world, "repair")
    assert lab.daemon().ctl("hash", *BOX) == original[1]


def test_repair_mends_what_other_records_depend_on(lab, world, original):
    for key in (ORIGIN_REGION, ORIGIN_CHUNK, b"ann", b"checkpoint"):
        damage_record(world, key)
    assert {problem["table"] for problem in tool_json(world, "check", status=1)["problems"]} == {
        "regions", "chunks", "names", "meta"}
    report = repair(world)
    assert "region 0 0 0" in report and "given back" in report
    daemon = lab.daemon()
    assert daemon.ctl("hash", *BOX) == original[1]
    lab.bot(daemon, "ann", identity="impostor").finish(status=1)


def latest_header(data):
    return max((0, PAGE), key=lambda start: struct.unpack_from("=Q", data, start + 144))


def page_of_directory(user_dir):
    data = database(user_dir).read_bytes()
    return struct.unpack_from("=Q", data, latest_header(data) + 128)[0]


def page_of_table(user_dir, name):
    data = database(user_dir).read_bytes()
    entry = data.index(struct.pack("=HH", 2, len(name)) + name, page_of_directory(user_dir) * PAGE)
    return struct.unpack_from("=Q", data, entry + 4 + len(name) + 40)[0]


@pytest.mark.parametrize("part", ["headers", "directory", "meta", "chunks", "regions"])
def test_an_overwritten_page_is_refused_and_then_salvaged(lab, world, original, part):
    if part == "headers":
        overwrite(world, 0, bytes(2 * PAGE))
    else:
        page = page_of_directory(world) if part == "directory" else page_of_table(world,
                                                                                  part.encode())
        overwrite(world, page * PAGE, random.Random(1).randbytes(PAGE))
    assert "voxel-world repair" in refusal(lab)
    assert "voxel-world repair" in tool(world, "check", status=1)
    repair(world)
    assert lab.daemon().ctl("hash", *BOX) == original[1]


def test_a_world_outlives_every_copy_of_its_settings_and_block_table(lab, world, original):
    tool(world, "compact")
    overwrite(world, page_of_table(world, b"meta") * PAGE, bytes(PAGE))
    spare = world / "world" / "spare"
    spare.rename(lab.folder / "spare")
    assert "cannot be repaired" in tool(world, "repair", status=1)
    (lab.folder / "spare").rename(spare)
    repair(world)
    assert lab.daemon().ctl("hash", *BOX) == original[1]


def test_a_file_that_is_cut_short_is_salvaged(lab, world):
    os.truncate(database(world), database(world).stat().st_size // 2 + 100)
    assert "voxel-world repair" in refusal(lab)
    assert "voxel-world repair" in tool(world, "compact", status=1)
    repair(world)
    assert tool_json(world, "info")["seed"] == "1"


@pytest.mark.parametrize("size", [0, 50000])
def test_a_lost_database_never_becomes_a_new_world(lab, world, size):
    content = random.Random(1).randbytes(size)
    database(world).write_bytes(content)
    assert "voxel-world restore" in refusal(lab)
    for command in ("check", "repair"):
        assert "voxel-world restore" in tool(world, command, status=1)
    assert database(world).read_bytes() == content


@pytest.mark.parametrize("how", ["emptied", "overwritten"])
def test_damage_under_a_running_server_is_explained_and_no_signal(lab, world, how):
    daemon = lab.daemon()
    if how == "emptied":
        os.truncate(database(world), 0)
    else:
        size = database(world).stat().st_size
        overwrite(world, 2 * PAGE, random.Random(1).randbytes(size - 2 * PAGE))
    daemon.ctl("setblock", 1000, 0, 0, "base:brick", status=1)
    daemon.wait_log("voxel-world repair")
    daemon.signal(15)
    daemon.wait(status=1)


def test_a_world_from_a_newer_release_is_refused_untouched(lab, world):
    daemon = lab.daemon()
    daemon.ctl("backup", lab.folder / "backup")
    daemon.stop()
    (world / "world" / "format").write_text("voxeld world 2\n")
    before = {path: path.read_bytes() for path in world.rglob("*") if path.is_file()}
    for words in (["info"], ["check"], ["repair"], ["compact"], ["map", lab.folder / "map.png"],
                  ["restore", lab.folder / "backup", "--force"]):
        assert "newer release" in tool(world, *words, status=1)
    assert before == {path: path.read_bytes() for path in world.rglob("*") if path.is_file()}
