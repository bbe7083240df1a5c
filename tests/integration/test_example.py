"""The example server in config/example: a lobby, the survival game and Crystals, toured by bots."""

import re
import subprocess
import sys

from harness import BIN, ROOT
from test_crystals import (CRATE, RED_HOME, RED_MINE, SEAM, arenas, play, refused, set_rules,
                           start_round)

EXAMPLE = ROOT / "config/example"
TO_SURVIVAL, TO_CRYSTALS = "walk-to 5.5 0 7.5", "walk-to -4.5 0 7.5"


def serve(lab, mods=EXAMPLE, ready="the lobby is open"):
    # Sanitizers make scripts several times as slow.
    slow = b"__asan_init" in (BIN / "voxeld").read_bytes()
    budget = ["--set", "scripts.budget_ms=250"] if slow else []
    daemon = lab.daemon("--mods-dir", mods, "--set", "server.view_distance=2", *budget)
    daemon.wait_log(ready)
    return daemon


def join(lab, daemon, name, world="lobby"):
    bot = lab.bot(daemon, name, "--timeout", 60)
    play(bot, f"expect-world {world}")
    return bot


def enter_hall(bot):
    play(bot, TO_CRYSTALS, "expect-world crystals", "expect-chat You are on team")


def shown(bot):
    """The texts and bars that are on its HUD now."""
    latest = {event["id"]: event.get("text") or "value" in event
              for kind in ("hud", "graphic") for event in bot.events(kind)}
    return {name for name, there in latest.items() if there}


def expect_lobby(daemon, bot, name):
    """With nothing of either game."""
    play(bot, "expect-world lobby", "expect-property self base:animator.model base:player")
    bot.wait_for(lambda: shown(bot) == {"lobby:hint"}, "the lobby's HUD")
    assert daemon.json("inventory", name) == []


def carried(daemon, name):
    return {stack["item"]: stack["count"] for stack in daemon.json("inventory", name)}


def complaints(daemon):
    """Errors and warnings, but for those that come from a slow machine or its settings."""
    return [line for line in daemon.log.splitlines() if re.search("error|warning", line, re.I)
            and not re.search("runs less often|rmem_max", line)]


def test_bots_tour_the_lobby_and_both_games_through_a_kill(lab):
    daemon = serve(lab)
    daemon.wait_log("the camp is ready")
    daemon.ctl("world", "reset", "survival", "base:planetoids", 1)  # for a known landscape
    set_rules(daemon, goal=1, seconds=3600)
    ada, bob, cy = (join(lab, daemon, name) for name in ("ada", "bob", "cy"))
    expect_lobby(daemon, ada, "ada")
    play(ada, "expect-name-tag Survival", "expect-name-tag Crystals",
         *refused("dig 0 -1 -5", "lobby is protected"),
         *refused("command respawn", "only in the survival"),
         *refused("command ready", "in the hall"))

    # What Ada has in the lobby stays there, and what she digs in the survival world stays there.
    daemon.ctl("give", "ada", "tools:iron_pick")
    play(ada, TO_SURVIVAL, "expect-world survival", "expect-mode survival",
         "expect-hud beacon:hint get a log", "expect-graphic survival:food",
         "expect-no-hud lobby:hint", "expect-name-tag To the lobby")
    daemon.wait_log("(?s)world reset.*the camp is ready")
    assert carried(daemon, "ada") == {}
    x, y, z = daemon.players()["ada"]["position"]
    play(ada, f"dig {int(x // 1) - 1} {round(y) - 1} {int(z // 1)}", "expect-item base:dirt 1")
    portals = daemon.ctl("--world", "survival", "portal", "list")
    way_back = re.search("at (.*) leads to lobby", portals)
    play(ada, f"walk-to {way_back[1]}", "expect-world lobby", "expect-item tools:iron_pick 1")
    daemon.ctl("take", "ada", "tools:iron_pick", 1)
    expect_lobby(daemon, ada, "ada")

    # Cy practises, and meanwhile Ada and Bob play a match to its end.
    enter_hall(cy)
    start_round(cy)
    play(cy, f"place {CRATE} crystals:crate", "expect-item crystals:crate 2")
    enter_hall(ada)
    enter_hall(bob)
    start_round(ada, bob)
    assert len(arenas(daemon)) == 2
    assert "survival:food" not in shown(ada)
    play(ada, f"expect-block {CRATE} base:air", f"walk-to {RED_MINE}", f"remove {SEAM[0]}",
         f"walk-to {RED_HOME}", "expect-chat Red wins, 1 to 0")
    expect_lobby(daemon, ada, "ada")
    expect_lobby(daemon, bob, "bob")
    daemon.wait_for(lambda: arenas(daemon) == [daemon.players()["cy"]["world"]], "one arena")
    assert not any("banks" in line["text"] for line in cy.events("chat"))

    play(ada, TO_SURVIVAL, "expect-world survival", "expect-item base:dirt 1")
    play(cy, f"expect-block {SEAM[0]} crystals:ore", f"walk-to {RED_MINE}", f"remove {SEAM[0]}",
         "expect-item crystals:crystal 1", "wait-saved")
    assert not complaints(daemon)
    daemon.kill()

    daemon = serve(lab)
    assert {world["name"] for world in daemon.json("world", "list")} == {
        "crystals", "lobby", "main", "survival"}
    assert daemon.ctl("top").startswith("1. ada: wins 1, crystals 1, rounds 1\n2. bob")
    ada, cy = join(lab, daemon, "ada", "survival"), join(lab, daemon, "cy", "crystals")
    play(cy, "expect-chat You are on team")
    assert carried(daemon, "ada") == {"base:dirt": 1}
    assert carried(daemon, "cy") == {"crystals:crate": 2}
    assert daemon.ctl("--world", "lobby", "count", "base:portal") == "2"
    play(ada, "expect-actor trading:trader")
    assert daemon.ctl("--world", "survival", "count", "trading:trader") == "1"

    # The three ways back.
    play(cy, "walk-to 104.5 314 85.5", "walk-to 104.5 314 83.5")
    expect_lobby(daemon, cy, "cy")
    play(ada, "action lobby:back", "expect-world lobby")
    enter_hall(cy)
    play(cy, "command lobby")
    expect_lobby(daemon, cy, "cy")
    assert not complaints(daemon)


def test_a_survival_world_that_has_been_played_stays_the_game_behind_a_new_lobby(lab):
    daemon = serve(lab, ROOT / "config/mods/survival", "the camp is ready")
    ada = join(lab, daemon, "ada", "main")
    daemon.ctl("give", "ada", "tools:coal", 5)
    ada.finish()
    daemon.stop()

    daemon = serve(lab)
    play(join(lab, daemon, "ada"), TO_SURVIVAL, "expect-world main", "expect-item tools:coal 5",
         "expect-graphic survival:food", "expect-actor trading:trader")
    assert daemon.ctl("count", "trading:trader") == "1"


def test_a_newcomer_finds_the_lobby_and_the_hall_after_a_reset_and_reloads(lab):
    daemon = serve(lab)
    daemon.wait_log("the arena is open")
    for mod in ("crystals", "lobby"):
        daemon.ctl("reload-mod", mod)
    for world in ("lobby", "crystals"):
        daemon.ctl("world", "reset", world)
    ada = join(lab, daemon, "ada")
    enter_hall(ada)
    play(ada, "expect-name-tag To the lobby")


def test_it_has_every_mod_of_both_games():
    games = {path.parent for path in (ROOT / "config/mods").rglob("mod.conf")}
    assert {path.resolve() for path in EXAMPLE.iterdir()} == games | {EXAMPLE / "lobby"}


def test_the_level_is_what_its_script_makes(tmp_path):
    made = tmp_path / "lobby.json"
    subprocess.run([sys.executable, "-B", ROOT / "tools/assets/lobby.py", made], check=True)
    assert made.read_text() == (EXAMPLE / "lobby/levels/lobby.json").read_text()
