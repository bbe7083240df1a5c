"""voxel-world on a server with several worlds."""

import shutil

import pytest

from harness import Lab
from test_damage import ORIGIN_CHUNK, PAGE, damage_record, overwrite, repair
from worlds import BOX, database, tool, tool_json

ARENA = b"\0\0\0\1"
META, CHUNKS, AREAS = (ARENA + bytes([table]) for table in (0, 3, 12))


def hashes(daemon, *worlds):
    return [daemon.ctl("--world", world, "hash", *BOX) for world in worlds]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A killed server with two worlds, and their hashes."""
    lab = Lab(tmp_path_factory.mktemp("original"))
    try:
        daemon = lab.daemon()
        daemon.ctl("world", "create", "arena", "base:flat", 7)
        daemon.ctl("fill", -4, 3, -4, 4, 3, 4, "base:planks")
        daemon.ctl("--world", "arena", "fill", -20, 3, -20, 19, 3, 19, "base:brick")
        daemon.ctl("--world", "arena", "area", "create", "pitch", 50, 0, 50, 60, 9, 60)
        daemon.ctl("save")
        daemon.ctl("--world", "arena", "setblock", 1, 4, 1, "base:lamp")
        expected = hashes(daemon, "main", "arena")
        daemon.kill()
        return lab.user_dir, expected
    finally:
        lab.close()


@pytest.fixture
def server(lab, original):
    shutil.copytree(original[0], lab.user_dir, ignore=shutil.ignore_patterns("*.sock"))
    return lab.user_dir


def test_info_and_map_take_a_world(lab, server):
    assert [world["name"] for world in tool_json(server, "info")["worlds"]] == ["main", "arena"]
    assert tool_json(server, "info", "--world", "arena")["seed"] == "7"
    assert "the nearest is arena" in tool(server, "info", "--world", "arema", status=1)
    for world in ("main", "arena"):
        tool(server, "map", lab.folder / f"{world}.png", "--size", 64, "--world", world)
    assert (lab.folder / "main.png").read_bytes() != (lab.folder / "arena.png").read_bytes()


def test_backup_compact_and_restore_keep_every_world(lab, server, original):
    tool(server, "compact")
    tool(server, "backup", lab.folder / "backup")
    shutil.rmtree(server)
    assert tool_json(server, "restore", lab.folder / "backup")["problems"] == []
    assert hashes(lab.daemon(), "main", "arena") == original[1]


def test_an_export_has_the_edits_that_only_the_journal_had(lab, server, original):
    exported = lab.folder / "arena.world"
    assert "name another" in tool(server, "export", database(server), status=1)
    tool(server, "export", exported, "--world", "arena")
    other = lab.daemon(user_dir=lab.folder / "other")
    other.ctl("world", "import", exported, "guest")
    assert hashes(other, "guest") == original[1][1:]
    other.stop()
    tool(lab.folder / "other", "check")


def test_repair_names_the_world_and_mends_only_that(lab, server, original):
    damage_record(server, CHUNKS + ORIGIN_CHUNK)
    damage_record(server, AREAS + b"pitch")
    problems = tool_json(server, "check", status=1)["problems"]
    assert [(each["world"], each["table"]) for each in problems] == [
        ("arena", "chunks"), ("arena", "areas")]
    assert "world arena: chunk 0 0 0 (from block 0 0 0): rebuilt" in repair(server)
    assert "world arena: the area pitch" in (server / "world" / "review.txt").read_text()
    daemon = lab.daemon()
    assert hashes(daemon, "main", "arena") == original[1]
    assert daemon.json("area", "list") == []


def test_repair_gives_a_world_whose_entry_is_lost_a_new_one(lab, server, original):
    damage_record(server, ARENA, holding=b"arena")
    assert "world number 1" in tool(server, "check", status=1)
    assert "it is now the world recovered-1" in repair(server)
    assert hashes(lab.daemon(), "main", "recovered-1") == original[1]


def test_repair_takes_a_worlds_lost_settings_from_its_entry(lab, server, original):
    damage_record(server, META + b"settings")
    assert "world arena: " in repair(server)
    assert tool_json(server, "info", "--world", "arena")["seed"] == "7"
    assert hashes(lab.daemon(), "main", "arena") == original[1]


def test_repair_finds_every_world_without_the_headers(lab, server, original):
    overwrite(server, 0, bytes(2 * PAGE))
    repair(server)
    assert hashes(lab.daemon(), "main", "arena") == original[1]


def test_new_map_replaces_several_worlds_only_by_force(server):
    before = database(server).read_bytes()
    assert "has 2 worlds" in tool(server, "new-map", status=1)
    assert database(server).read_bytes() == before
    tool(server, "new-map", "--force")
    assert [world["name"] for world in tool_json(server, "info")["worlds"]] == ["main"]


def test_a_temporary_world_does_not_come_back_from_a_backup(lab, server):
    daemon = lab.daemon()
    daemon.ctl("world", "temporary", "match", "arena")
    daemon.ctl("backup", lab.folder / "backup")
    tool(lab.folder / "other", "restore", lab.folder / "backup")
    other = lab.daemon(user_dir=lab.folder / "other")
    assert {world["name"] for world in other.json("world", "list")} == {"main", "arena"}
