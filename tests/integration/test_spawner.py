"""Creatures come and go with the players."""

import pytest

from harness import run
from test_mods import write_mod

SPAWNING = ("--set", "spawner.enabled=true", "--set", "spawner.max_per_player=3")


@pytest.mark.parametrize("terrain", ["base:flat", "base:planetoids"])
def test_creatures_appear_near_a_player_and_go_when_they_leave(lab, terrain):
    daemon = lab.daemon(*SPAWNING, terrain=terrain)
    assert daemon.json("status")["actors"] == 0
    bot = lab.bot(daemon, "ada", "--view-distance", 4)
    daemon.wait_for(lambda: daemon.json("status")["creatures_spawned"] == 3, "three creatures")
    assert {actor["class"] for actor in daemon.json("actors")} - {"base:player"}
    bot.finish()
    daemon.wait_for(lambda: daemon.json("status")["actors"] == 0, "an empty world")


def test_a_mod_with_a_bad_rule_is_refused_at_the_start(lab):
    mod = lab.folder / "mods" / "wild"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("name = wild\n")
    (mod / "spawns.json").write_text('{"spawns": [\n{"class": "base:wakler"}]}')
    result = run("voxeld", "--user-dir", lab.user_dir, "--mods-dir", mod.parent,
                 "--bind", "127.0.0.1", "--port", 0, status=None)
    assert result.returncode != 0
    assert "wild/spawns.json:2" in result.stderr and "base:walker" in result.stderr


@pytest.mark.parametrize("first", ["base:void", "wild:pen"])
def test_each_world_has_the_rules_of_its_own_terrain_and_light(lab, first):
    def creatures(world):
        return [actor for actor in daemon.json("--world", world, "actors")
                if actor["class"] != "base:player"]

    land = {"layout": "plane", "richness": {"base": -1}, "sky": {"light": 12}, "field": [0, -20, 0]}
    body = {"components": {"body": {}}}
    write_mod(lab, "wild", {
        "mod.conf": "name = wild\n",
        "terrains/pen.json": land, "terrains/moor.json": land,
        **{f"classes/{name}.json": body for name in ("sheep", "grouse", "owl")},
        "spawns.json": {"spawns": [
            {"class": "sheep", "terrains": ["pen"], "weight": 10000},
            {"class": "grouse", "terrains": ["moor"], "weight": 10000, "light": 12},
            {"class": "owl", "weight": 10000, "light": [0, 11]}]}})
    daemon = lab.daemon(*SPAWNING, terrain=first)
    daemon.ctl("setblock", 0, -1, 0, "stone")
    daemon.ctl("world", "create", "moor", "wild:moor")
    lab.bot(daemon, "ada", "--view-distance", 4).wait_event("ready")
    daemon.ctl("world", "send", "ada", "moor")
    daemon.wait_for(lambda: len(creatures("moor")) == 3, "three creatures")
    found = {actor["class"] for actor in creatures("moor")}
    assert "wild:grouse" in found and not found & {"wild:sheep", "wild:owl"}
