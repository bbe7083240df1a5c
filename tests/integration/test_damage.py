"""A damaged world: what the server says, what check finds and what repair saves."""

import ctypes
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
        for line in ("ban mallory 7d", "area create plot 50 0 50 60 9 60",
                     "role revoke builder edit", "role assign ann builder"):
            daemon.ctl(*line.split())
        daemon.ctl("save")
        daemon.ctl("setblock", 1, 4, 1, "base:lamp")
        return lab.user_dir, daemon.ctl("hash", *BOX)
    finally:
        lab.close()


@pytest.fixture
def world(lab, original):
    shutil.copytree(original[0], lab.user_dir)
    return lab.user_dir


def damage_record(user_dir, key, holding=b""):
    """Changes a byte of the value in every copy of the record that is `holding` those bytes."""
    data = bytearray(database(user_dir).read_bytes())
    entry, at = struct.pack("=HH", 0, len(key)) + key, 0
    assert entry in data
    while (at := data.find(entry, at + 1)) > 0:
        value, size = at + len(entry), struct.unpack_from("=I", data, at - 4)[0]
        # A leftover in a page's unused part may run into a record that is in use.
        in_use = at % PAGE >= struct.unpack_from("=H", data, at - at % PAGE + 14)[0]
        if in_use and holding in data[value:value + size]:
            data[value + 3] ^= 0x40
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


def test_a_bot_walks_to_a_damaged_chunk_which_is_named_and_kept(lab, world):
    damage_record(world, ORIGIN_REGION + b"\0\1")
    daemon = lab.daemon("--set", "server.view_distance=2")
    bot = lab.bot(daemon, "bob", "--timeout", 90)
    bot.send("walk-to 14.5 0 2.5", "expect-block 16 1 2 base:damaged", "try remove 16 1 2",
             "expect-refusal", "place 13 1 4 base:brick", "wait-saved")
    bot.finish()
    daemon.wait_log("chunk 1 0 0")
    assert daemon.json("status")["chunks_damaged"] == 1
    daemon.stop()
    problem, = tool_json(world, "check", status=1)["problems"]
    assert "chunk 1 0 0" in problem["text"] and "checksum" in problem["text"]


def test_repair_lifts_no_ban_widens_no_role_and_lets_no_lost_area_pass(lab, world):
    for key in (b"bmallory", b"r\7builder", b"m\1\0\0\0", b"plot"):
        damage_record(world, key)
    names = ["the ban of mallory", "the role builder", "the role of player 1", "the area plot"]
    found = tool(world, "check", status=1)
    report = repair(world)
    review = world / "world" / "review.txt"
    for name in names:
        assert name in found and name in report and name in review.read_text()

    daemon = lab.daemon()
    assert str(review) in daemon.log
    assert daemon.json("bans")[0]["until"] is None
    lab.bot(daemon, "mallory").finish(status=1)
    assert daemon.json("role", "show", "builder")["permissions"] == []
    assert daemon.json("role", "of", "ann")["permissions"] == []
    assert [(area["area"], area["damaged"]) for area in daemon.json("area", "list")] == [
        ("plot", True)]
    assert "edit" in daemon.json("role", "grant", "builder", "edit")["permissions"]
    daemon.stop()
    review.unlink()
    assert "review" not in lab.daemon().log.replace(str(lab.folder), "")


def test_repair_takes_an_earlier_copy_of_a_damaged_area_but_not_of_a_deleted_one(lab, world):
    daemon = lab.daemon()
    daemon.ctl("area", "create", "gone", 70, 0, 70, 80, 9, 80)
    daemon.ctl("area", "delete", "gone")
    daemon.ctl("area", "trust", "plot", "ann")
    daemon.kill()
    damage_record(world, b"plot", holding=b"ann")
    assert "the area plot: taken from a copy that may be out of date" in repair(world)
    area, = lab.daemon().json("area", "list")
    assert (area["area"], area["high"], area["trusted"]) == ("plot", [60, 9, 60], [])


@pytest.mark.parametrize("table", ["access", "areas"])
def test_a_lost_page_of_bans_or_areas_closes_the_world_until_it_is_reviewed(lab, world, table):
    overwrite(world, page_of_table(world, table.encode()) * PAGE, bytes(PAGE))
    assert "review.txt" in tool(world, "repair")
    assert f'"{table}" cannot be read' in (world / "world" / "review.txt").read_text()
    daemon = lab.daemon()
    mend = {"access": ["unban", "0.0.0.0/0"], "areas": ["area", "delete", "lost-areas"]}[table]
    for status in (1, 0):
        bot = lab.bot(daemon, "bo")
        bot.send("place -3 1 -3 base:stone")
        bot.finish(status=status)
        if status:
            daemon.ctl(*mend)


def checksum(data, seed):
    function = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
    function.restype = ctypes.c_uint64
    return function(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(seed))


@pytest.mark.parametrize("table, number", [("authors", 11), ("audit", 13)])
def test_a_record_with_a_good_checksum_must_also_make_sense(world, table, number):
    data = bytearray(database(world).read_bytes())
    page = page_of_table(world, table.encode()) * PAGE
    entry = page + struct.unpack_from("=H", data, page + 16)[0]
    size, _, key_size = struct.unpack_from("=IHH", data, entry)
    start = entry + 8 + key_size
    nonsense = b"\1" + b"\xff" * (size - 9)
    seal = checksum(nonsense, checksum(bytes(data[entry + 8:start]), number))
    overwrite(world, start, nonsense + struct.pack("<Q", seal))
    problem, = tool_json(world, "check", status=1)["problems"]
    assert problem["table"] == table and "checksum" not in problem["text"]
    assert "set aside" in repair(world)


def latest_header(data):
    return max((0, PAGE), key=lambda start: struct.unpack_from("=Q", data, start + 144))


def page_of_directory(user_dir):
    data = database(user_dir).read_bytes()
    return struct.unpack_from("=Q", data, latest_header(data) + 128)[0]


def page_of_table(user_dir, name):
    data = database(user_dir).read_bytes()  # once, since a running server may commit
    directory = struct.unpack_from("=Q", data, latest_header(data) + 128)[0]
    entry = data.index(struct.pack("=HH", 2, len(name)) + name, directory * PAGE)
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


def test_a_repair_without_the_index_says_that_it_cannot_name_its_losses(world):
    overwrite(world, 0, bytes(2 * PAGE))
    said = tool(world, "repair")
    chunks = tool_json(world, "info")["tables"]["chunks"]
    assert "losses cannot be named" in said and f"(chunks {chunks}, " in said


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
    daemon.wait_log(("" if how == "emptied" else "cannot save.*") + "voxel-world repair")
    daemon.signal(15)
    daemon.wait(status=1)


def test_an_emptied_database_is_no_new_world_even_without_its_marker(lab, world):
    (world / "world" / "format").unlink()
    os.truncate(database(world), 0)
    assert "voxel-world restore" in refusal(lab)


def test_a_world_from_a_newer_release_is_refused_untouched(lab, world):
    daemon = lab.daemon()
    daemon.ctl("backup", lab.folder / "backup")
    daemon.stop()
    (world / "world" / "format").write_text("voxeld world 2\n")
    before = {path: path.read_bytes() for path in world.rglob("*") if path.is_file()}
    for words in (["info"], ["check"], ["repair"], ["compact"], ["map", lab.folder / "map.png"],
                  ["restore", lab.folder / "backup", "--force"]):
        assert "newer release" in tool(world, *words, status=1)
    assert "newer release" in refusal(lab)
    assert before == {path: path.read_bytes() for path in world.rglob("*") if path.is_file()}
