"""Actors and players' properties through unloads, restarts, crashes and missing mods."""

import json

import pytest

CRATE = {"format": 1, "components": {"body": {"weight": 0}}}


@pytest.fixture
def mods(lab):
    """The arguments that load a mod with the class depot:crate."""
    folder = lab.folder / "mods" / "depot"
    (folder / "classes").mkdir(parents=True)
    (folder / "mod.conf").write_text("name = depot\nversion = 1\n")
    (folder / "classes" / "crate.json").write_text(json.dumps(CRATE))
    return "--mods-dir", folder.parent


def crates(daemon):
    return next(row for row in daemon.json("class", "list") if row["class"] == "depot:crate")


def body(daemon, actor):
    return daemon.json("inspect", actor)["components"]["base:body"]


def end(daemon, how):
    daemon.kill() if how == "kill" else daemon.stop()


def test_an_actor_unloads_and_returns_when_a_player_comes(lab, mods):
    daemon = lab.daemon(*mods)
    crate = daemon.ctl("spawn", "depot:crate", 4000, 8, 4000, "body.width=0.25")
    daemon.wait_for(lambda: crates(daemon)["unloaded"] == 1, "the crate to unload")
    lab.bot(daemon, "ann")
    daemon.wait_for(lambda: "ann" in daemon.players(), "ann")
    daemon.ctl("teleport", "ann", 4004, 8, 4000)
    daemon.wait_for(lambda: crates(daemon)["loaded"] == 1, "the crate to return")
    assert crates(daemon)["unloaded"] == 0
    assert body(daemon, crate)["width"] == 0.25


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_spawns_changes_and_destructions_survive(lab, mods, how):
    daemon = lab.daemon(*mods)
    kept, gone = (daemon.ctl("spawn", "depot:crate", x, 8, 0) for x in (16, 15.999))
    daemon.ctl("teleport", kept, -900, 8, 0)
    daemon.ctl("set", kept, "body.height", 0.5)
    daemon.ctl("destroy", gone)
    end(daemon, how)

    daemon = lab.daemon(*mods)
    assert crates(daemon)["unloaded"] == 1
    assert body(daemon, kept)["height"] == 0.5
    assert daemon.json("inspect", kept)["position"][0] == -900
    assert gone in daemon.ctl("inspect", gone, status=1)
    assert int(daemon.ctl("spawn", "depot:crate", 0, 8, 0)) > int(gone)


def test_actors_wait_for_their_mod(lab, mods):
    daemon = lab.daemon(*mods)
    kept, gone = (daemon.ctl("spawn", "depot:crate", 2, 8, z, "body.width=0.25") for z in (2, 4))
    daemon.stop()

    daemon = lab.daemon()
    daemon.ctl("setblock", 9, 9, 9, "base:stone")
    assert "depot:crate is missing" in daemon.ctl("inspect", kept, status=1)
    daemon.ctl("destroy", gone)
    assert crates(daemon) == {"class": "depot:crate", "missing": True, "loaded": 0, "unloaded": 1}
    daemon.stop()
    assert body(lab.daemon(*mods), kept)["width"] == 0.25


def test_a_class_is_removed_edited_and_added_while_the_server_runs(lab, mods):
    daemon = lab.daemon(*mods)
    lab.bot(daemon, "ann")
    daemon.wait_for(lambda: "ann" in daemon.players(), "ann")
    x, y, z = daemon.players()["ann"]["position"]
    crate = daemon.ctl("spawn", "depot:crate", x + 3, y, z, "body.width=0.25")
    assert "exists already" in daemon.ctl("class", "add", "depot:crate", status=1)
    assert "players need" in daemon.ctl("class", "remove", "player", status=1)
    assert "no file" in daemon.ctl("class", "add", "depot:barrel", status=1)
    daemon.ctl("class", "remove", "depot:crate")
    assert crates(daemon)["loaded"] == 0

    file = mods[1] / "depot" / "classes" / "crate.json"
    file.write_text("{")
    assert "crate.json" in daemon.ctl("class", "add", "depot:crate", status=1)
    file.write_text(json.dumps({"format": 1, "components": {"body": {"height": 0.75}}}))
    assert daemon.json("class", "add", "depot:crate")["woken"] == 1
    assert {"width": 0.25, "height": 0.75}.items() <= body(daemon, crate).items()


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_players_properties_survive(lab, how):
    daemon = lab.daemon()
    lab.bot(daemon, "ann")
    daemon.wait_for(lambda: "ann" in daemon.players(), "ann")
    daemon.ctl("set", "ann", "body.weight", 99)
    end(daemon, how)

    daemon = lab.daemon()
    lab.bot(daemon, "ann")
    daemon.wait_for(lambda: "ann" in daemon.players(), "ann")
    assert body(daemon, "ann")["weight"] == 99
