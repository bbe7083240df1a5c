"""The editor, history, inventories, reloads, figures and replay on a server of several worlds."""

import json

import pytest

from harness import Process
from recordings import replay
from test_mods import write_mod


def block(daemon, world, *at):
    return daemon.ctl("--world", world, "getblock", *at)


def items(daemon, *world):
    return {slot["item"]: slot["count"] for slot in daemon.json(*world, "inventory", "ann")}


def wait_unloaded(daemon):
    daemon.wait_for(lambda: daemon.json("status")["worlds_loaded"] == 1, "the world to unload")


@pytest.fixture
def daemon(lab):
    made = lab.daemon("--record", lab.folder / "run.vxrec")
    made.ctl("world", "create", "other", "base:flat")
    return made


def test_undo_stays_in_its_world_and_the_clipboard_goes_along(daemon):
    daemon.ctl("fill", 0, 1, 0, 1, 1, 1, "base:brick")
    daemon.ctl("select", 0, 1, 0, 1, 1, 1)
    daemon.ctl("copy")
    assert "nothing is selected" in daemon.ctl("--world", "other", "fill", "base:stone", status=2)
    assert "nothing to undo" in daemon.ctl("--world", "other", "undo", status=1)
    daemon.ctl("--world", "other", "paste", 0, 1, 0)
    speaker = daemon.ctl("--world", "other", "spawn", "base:speaker", 300, 1, 0)
    assert block(daemon, "other", 1, 1, 1) == "base:brick"
    wait_unloaded(daemon)
    assert daemon.json("--world", "other", "undo")["actors"] == 1
    assert "no actor" in daemon.ctl("--world", "other", "inspect", speaker, status=1)
    assert daemon.json("--world", "other", "undo")["blocks"] == 4
    assert block(daemon, "other", 1, 1, 1) == "base:air"
    assert block(daemon, "main", 1, 1, 1) == "base:brick"


def test_a_griefer_is_rolled_back_in_every_world_and_the_run_replays(lab, daemon):
    ann = lab.bot(daemon, "ann")
    ann.send("place 2 1 2 brick")
    ann.wait_event("accepted")
    daemon.ctl("world", "send", "ann", "other")
    ann.wait_event("world", name="other")
    ann.send("expect-block 2 1 2 air", "place 2 1 2 stone")
    ann.finish()
    assert daemon.json("history", 2, 1, 2)[0]["after"] == "base:brick"
    assert [row["after"] for row in daemon.json("--world", "other", "history", 2, 1, 2)] == [
        "base:stone"]
    wait_unloaded(daemon)

    assert len(daemon.json("rollback-all", "ann", "1h", "dry-run")) == 2
    done = {row["world"]: row for row in daemon.json("rollback-all", "ann", "1h")}
    assert done["main"]["blocks"] == done["other"]["blocks"] == 1
    assert block(daemon, "main", 2, 1, 2) == block(daemon, "other", 2, 1, 2) == "base:air"
    number = done["other"]["rollback"]
    assert "in the world other" in daemon.ctl("undo-rollback", number, status=1)
    daemon.ctl("--world", "other", "undo-rollback", number)
    assert block(daemon, "other", 2, 1, 2) == "base:stone"
    assert block(daemon, "main", 2, 1, 2) == "base:air"
    daemon.ctl("world", "delete", "other")
    wait_unloaded(daemon)
    daemon.stop()
    assert replay(lab.folder / "run.vxrec")["complete"]


def test_commands_find_a_player_in_any_world_and_their_inventory_in_any_group(lab, daemon):
    daemon.ctl("world", "set", "other", "group", "games")
    daemon.ctl("world", "set", "other", "mode", "survival")
    ann = lab.bot(daemon, "ann")
    ann.wait_event("ready")
    daemon.ctl("give", "ann", "dirt", 3)
    daemon.ctl("--world", "other", "give", "ann", "stone", 2)
    assert items(daemon) == {"base:dirt": 3}
    daemon.ctl("world", "send", "ann", "other")
    assert items(daemon) == {"base:stone": 2}
    assert daemon.players()["ann"]["world"] == "other"
    assert daemon.json("--world", "main", "players") == []
    daemon.ctl("teleport", "ann", 40.5, 0, 0.5)
    assert daemon.json("inspect", "ann")["position"][0] == 40.5
    assert "is in the world other" in daemon.ctl("--world", "main", "hurt", "ann", 1, status=1)
    actors = [daemon.json(*world, "status")["actors"]
              for world in ([], ["--world", "main"], ["--world", "other"])]
    assert actors == [1, 0, 1]

    ann.finish()
    daemon.wait_for(lambda: not daemon.players(), "ann to leave")
    daemon.ctl("--world", "main", "take", "ann", "dirt", 1)
    assert daemon.json("mode", "ann")["mode"] == "survival"
    assert daemon.json("--world", "main", "mode", "ann")["mode"] == "creative"
    lab.bot(daemon, "ann").wait_event("ready")
    assert items(daemon) == {"base:stone": 2}
    daemon.ctl("world", "send", "ann", "main")
    assert items(daemon) == {"base:dirt": 2}


def test_a_reload_gives_each_world_its_own_terrain_anew(lab):
    def write(fixture):
        terrain = {"format": 1, "layout": "plane", "field": [0, -20, 0],
                   "fixtures": [{"block": fixture, "at": [0, -1, 0], "spacing": [4, 0, 4]}]}
        write_mod(lab, "dots", {"mod.conf": "name = dots\nversion = 1\n",
                                "terrains/dots.json": json.dumps(terrain)})

    write("base:brick")
    daemon = lab.daemon()
    daemon.ctl("world", "create", "dotted", "dots:dots")
    lab.bot(daemon, "ann").wait_event("ready")
    daemon.ctl("world", "send", "ann", "dotted")
    write("base:glass")
    daemon.ctl("reload-mod", "dots")
    assert block(daemon, "dotted", 4, -1, 4) == "base:brick"
    assert block(daemon, "dotted", 4000, -1, 4) == "base:glass"
    assert block(daemon, "main", 4000, -1, 4) == "base:grass"
    assert "the world dotted" in daemon.ctl("unload-mod", "dots", status=1)


def test_a_gift_to_one_who_left_in_a_match_that_has_ended_is_not_lost(lab, daemon):
    ann = lab.bot(daemon, "ann")
    ann.wait_event("ready")
    daemon.ctl("give", "ann", "dirt", 3)
    daemon.ctl("world", "temporary", "match", "other")
    daemon.ctl("world", "send", "ann", "match")
    daemon.ctl("give", "ann", "lamp")
    ann.finish()
    daemon.wait_for(lambda: not daemon.players(), "ann to leave")
    assert items(daemon) == {"base:lamp": 1}
    daemon.ctl("world", "delete", "match")
    daemon.ctl("give", "ann", "stone", 2)
    assert items(daemon) == {"base:dirt": 3, "base:stone": 2}
    lab.bot(daemon, "ann").wait_event("ready")
    assert items(daemon) == {"base:dirt": 3, "base:stone": 2}


def test_gifts_during_a_login_to_an_unloaded_world_all_arrive(lab, daemon):
    daemon.ctl("world", "set", "other", "group", "own")
    lab.bot(daemon, "ann").finish()
    daemon.ctl("world", "send", "ann", "other")
    wait_unloaded(daemon)
    ann, given = lab.bot(daemon, "ann"), 0
    while given < 3 or given < 200 and not ann.events("ready"):
        daemon.ctl("give", "ann", "dirt")
        daemon.ctl("--world", "main", "give", "ann", "stone")
        given += 1
    ann.wait_event("ready")
    totals = [sum(slot["count"] for slot in daemon.json("--world", world, "inventory", "ann"))
              for world in ("main", "other")]
    assert totals == [given, given]


def test_a_command_ends_when_its_world_is_deleted(lab, daemon):
    box = (0, 2, 0, 16 * 64 - 1, 2, 16 * 64 - 1)
    fill = lab.start(Process, "voxelctl", "--user-dir", lab.user_dir, "--world", "other", "fill",
                     *box, "brick")
    daemon.wait_for(lambda: daemon.json("status")["worlds_loaded"] == 2, "the world to load")
    daemon.ctl("world", "purge", daemon.json("world", "delete", "other")["set_aside"])
    assert fill.wait(status=None) == 0 or "deleted or reset meanwhile" in fill.log
    wait_unloaded(daemon)
    assert block(daemon, "main", 0, 2, 0) == "base:air"
    daemon.stop()
    assert replay(lab.folder / "run.vxrec")["complete"]
