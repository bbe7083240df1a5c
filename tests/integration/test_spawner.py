"""Creatures come and go with the players."""

import pytest

from harness import run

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
