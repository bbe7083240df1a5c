"""Files that earlier builds wrote, from tests/samples, open with all that was in them."""

import json
import shutil

import pytest
import zstandard

from harness import ROOT, run
from worlds import database, tool, tool_json

SAMPLES = ROOT / "tests" / "samples"


def each_version(kind):
    folders = sorted((SAMPLES / kind).iterdir())
    assert folders
    return pytest.mark.parametrize("sample", folders, ids=lambda folder: folder.name)


def expected_of(sample):
    return json.loads((sample / "expected.json").read_text())


def like(answer, expected):
    """The answer without the keys that have been added since."""
    if isinstance(expected, dict):
        return {key: like(answer[key], value) for key, value in expected.items()}
    if isinstance(expected, list) and len(answer) == len(expected):
        return list(map(like, answer, expected))
    return answer


def serve(lab, *arguments, **options):
    """The samples' history is older than a server keeps by default."""
    return lab.daemon("--mods-dir", SAMPLES / "mods", "--set", "server.view_distance=2",
                      "--set", "storage.history_days=0", "--set", "storage.audit_days=0",
                      *arguments, **options)


def give_keys(lab, sample=SAMPLES / "keys" / "1"):
    for name, folder in (("server.key", lab.user_dir), ("bot.key", lab.folder / "bot-ann")):
        folder.mkdir(exist_ok=True)
        if not (folder / name).exists():
            shutil.copy(sample / name, folder)


def expect_answers(daemon, sample):
    for line, expected in expected_of(sample).items():
        answer = daemon.json(*line.split())
        if line.startswith("audit"):  # it goes on growing
            answer = [entry for entry in answer if like(entry, expected[0]) in expected]
        assert like(answer, expected) == expected, line


def expect_whole_world(lab, sample):
    info = tool_json(lab.user_dir, "info")
    assert (info["terrain"], info["seed"]) == ("base:planetoids", "1")
    assert all(info["tables"][table] for table in (
        "meta", "recipes", "regions", "chunks", "journal", "players", "names", "actors", "mod_data",
        "roles", "access", "authors", "areas", "audit"))
    tool(lab.user_dir, "check")
    give_keys(lab)
    daemon = serve(lab, terrain=None, seed=None)
    assert daemon.json("status")["key"] == expected_of(SAMPLES / "keys" / "1")["server"]
    lab.bot(daemon, "ann", identity="impostor").finish(status=1)
    lab.bot(daemon, "ann", "--timeout", 90).wait_event("ready")
    expect_answers(daemon, sample)
    urn, = daemon.json("actors", "relic:urn")
    for actor, health in (("ann", 11), (urn["id"], 3)):
        assert daemon.json("inspect", actor)["components"]["base:health"]["health"] == health
    worlds = [world["name"] for world in daemon.json("world", "list")]
    assert worlds == (["main", "annex"] if info["tables"]["world_data"] else ["main"])
    if "annex" in worlds:
        daemon.ctl("world", "send", "ann", "annex")
        assert [(each["item"], each["count"]) for each in daemon.json("inventory", "ann")] == [
            ("base:planks", 9)]
    daemon.stop()
    assert "error:" not in daemon.log
    tool(lab.user_dir, "check")


@each_version("world")
def test_a_world(lab, sample):
    shutil.copytree(sample, lab.user_dir / "world", ignore=shutil.ignore_patterns("*.*"))
    database(lab.user_dir).write_bytes(zstandard.decompress((sample / "data.mdb.zst").read_bytes()))
    expect_whole_world(lab, sample)


@each_version("backup")
def test_a_backup(lab, sample):
    tool(lab.user_dir, "restore", sample / "world.backup")
    assert (lab.user_dir / "server.key").exists()
    expect_whole_world(lab, sample)


@each_version("recording")
def test_the_backup_that_a_recording_begins_with(lab, sample):
    recording = sample / "run.vxrec"
    assert tool_json(lab.user_dir, "check", recording)["recorded_steps"] > 100
    tool(lab.user_dir, "restore", recording)
    restored, recorded = tool_json(lab.user_dir, "info"), tool_json(lab.user_dir, "info", recording)
    assert restored["tables"]["meta"] >= recorded["tables"]["meta"] > 0
    daemon = serve(lab)
    daemon.ctl("setblock", 1, 5, 1, "base:brick")
    daemon.stop()
    assert "error:" not in daemon.log
    tool(lab.user_dir, "check")


@each_version("export")
def test_an_exported_world(lab, sample):
    daemon = serve(lab)
    daemon.ctl("world", "import", sample / "annex.world", "annex")
    expect_answers(daemon, sample)
    assert len(daemon.json("--world", "annex", "actors", "relic:urn")) == 1
    daemon.stop()
    tool(lab.user_dir, "check")


@each_version("level")
def test_a_level(lab, sample):
    daemon = serve(lab)
    daemon.ctl("level", "load", sample / "level.json")
    expect_answers(daemon, sample)
    urn, = daemon.json("actors", "relic:urn")
    assert urn["position"] == [1001.5, 1001, 1002.25]
    assert daemon.json("inspect", urn["id"])["components"]["base:health"]["health"] == 3


@each_version("keys")
def test_key_files(lab, sample):
    give_keys(lab, sample)
    daemon = serve(lab)
    lab.bot(daemon, "ann").wait_event("joined")
    assert expected_of(sample) == {"server": daemon.json("status")["key"],
                                   "ann": daemon.players()["ann"]["key"]}


@each_version("cache")
def test_a_clients_cache_and_known_servers(lab, sample):
    expected, user_dir = expected_of(sample), lab.folder / "bot-ann"
    shutil.copytree(sample, user_dir)
    tool(lab.user_dir, "restore", SAMPLES / "backup" / "1" / "world.backup")
    give_keys(lab)

    def visit(daemon, status):
        known = (sample / "known_servers").read_text().replace(expected["server"], daemon.address)
        (user_dir / "known_servers").write_text(known)
        return run("voxel-bot", "--server", daemon.address, "--name", "ann", "--user-dir", user_dir,
                   "--cache", "--content", "--timeout", 90, "--script", script, status=status)

    script = lab.folder / "script"
    script.write_text(f"wait-content\nexpect-block {expected['amber']} relic:amber\nstatus\n")
    assert "known_servers" in visit(serve(lab, user_dir=lab.folder / "another"), 1).stderr
    # The sample has its chunks' buried ores, and a server that conceals them confirms no such copy.
    daemon = serve(lab, "--set", "world.conceal=false", terrain=None)
    stats = json.loads(visit(daemon, 0).stdout)["stats"]
    assert stats["chunks_from_cache"] > 0 and stats["chunks_received"] == 0
    texture = SAMPLES / "mods" / "relic" / "textures" / "amber.png"
    assert stats["content_bytes"] - stats["content_downloaded"] >= texture.stat().st_size
