"""The rules of the survival game's mods, on flat ground and with what is needed given."""

import json
import re

import pytest

from castaways import GAME, Castaway, above, serve, words

# Orientations that stand each way, with a turn, and the side that then faces whoever placed it.
STANDING = [(0, (0, 1, 0), 5), (5, (0, -1, 0), 1), (10, (0, 0, 1), 3),
            (15, (0, 0, -1), 0), (16, (1, 0, 0), 5), (21, (-1, 0, 0), 3)]
MEADOW = (-24, 0, -24)  # away from the camp


@pytest.fixture
def game(lab):
    daemon = serve(lab, "--set", "server.view_distance=2",
                   "--set", "mod.survival.seconds_per_food=0")
    yield daemon
    assert not re.search("error|warning", daemon.log, re.I)


def arrive(lab, daemon, name, at=MEADOW, **given):
    player = Castaway(lab, daemon, name)
    go(player, at)
    for item, count in given.items():
        daemon.ctl("give", name, item, count)
    return player


def warp(player, cause):
    before = len(player.bot.events("warped"))
    cause()
    player.bot.wait_for(lambda: len(player.bot.events("warped")) > before, "the teleport")


def go(player, at):
    """Returns when the bot has the ground there."""
    warp(player, lambda: player.daemon.ctl("teleport", player.name, at[0] + .5, at[1], at[2] + .5))
    player.do(f"expect-block {words(at)} {player.daemon.ctl('getblock', *at)}")


def near(x, y, z):
    return MEADOW[0] + x, MEADOW[1] + y, MEADOW[2] + z


def die(player):
    warp(player, lambda: player.do("command respawn"))


def test_doors_and_signs_stand_on_every_side(lab, game):
    ada = arrive(lab, game, "ada", door=1, sign=len(STANDING))
    at = near(3, 1, 0)
    for turn, (orientation, up, side) in enumerate(STANDING):
        halves = [words(at), words(a + b for a, b in zip(at, up))]
        ada.do(f"place {halves[0]} building:door {orientation}", f"use-block {halves[0]}",
               f"expect-block {halves[0]} building:open_door",
               f"expect-block {halves[1]} building:open_door_top")
        game.ctl("mode", "ada", "creative")  # which digs at once
        ada.do("expect-mode creative", f"dig {halves[turn % 2]}",
               *(f"expect-block {half} base:air" for half in halves),
               f"place {halves[0]} building:sign {orientation}", f"fill text {turn}", "press write",
               f"expect-text {halves[0]} {turn}", f"dig {halves[0]}")
        assert ada.bot.events("block_text", text=str(turn))[0]["side"] == side


def test_a_door_needs_room_and_is_dug_as_one(lab, game):
    ada, door = arrive(lab, game, "ada", door=1), near(2, 0, 0)
    game.ctl("setblock", *above(door), "base:stone")
    ada.refused(f"place {words(door)} building:door", "two blocks of room")
    # A door that was turned by pasting still knows its halves.
    game.ctl("setblock", *above(door), "base:air")
    ada.do(f"place {words(door)} building:door")
    game.ctl("copy", *door, *above(door))
    game.ctl("paste", *near(0, 0, 2), 1, "x")
    ada.do(f"dig {words(near(0, 0, 2))}", f"expect-block {words(near(0, 0, 3))} base:air",
           "expect-item building:door 1")


def test_graves_keep_slots_and_are_found_in_turn(lab, game):
    ada, bob = arrive(lab, game, "ada", coal=5, iron=2), arrive(lab, game, "bob", near(0, 0, 2))
    ada.do("expect-item tools:iron 2", "move-item main tools:iron main 7",
           "move-item main tools:coal craft 0 1")
    die(ada)
    go(ada, near(3, 0, 0))
    game.ctl("give", "ada", "gold")
    die(ada)
    bob.refused(f"use-block {words(MEADOW)}", "somebody else's")
    game.ctl("area", "create", "bobs", *near(-4, -4, -4), *near(4, 4, 4), "bob")
    go(ada, near(1, 0, -1))
    for grave in near(3, 0, 0), MEADOW:
        ada.do(f"expect-hud survival:grave {words(grave)}", "action beacon:way",
               f"use-block {words(grave)}", f"expect-block {words(grave)} base:air")
    ada.do("expect-no-hud survival:grave")
    slots = {stack["slot"]: stack["item"] for stack in game.json("inventory", "ada")}
    assert slots[7] == "tools:iron"
    assert [ada.count(f"tools:{item}") for item in ("coal", "iron", "gold")] == [5, 2, 1]

    die(ada)
    ada.do("expect-chat you keep your things", "expect-item tools:coal 5")
    assert game.ctl("count", "base:item") == "0"


def test_a_grave_keeps_what_does_not_fit_and_one_that_is_gone_is_forgotten(lab, game):
    ada = arrive(lab, game, "ada", coal=5)
    die(ada)
    game.ctl("give", "ada", "base:dirt", 36 * 99)
    go(ada, near(2, 0, 0))
    ada.do(f"use-block {words(MEADOW)}", "expect-chat cannot carry the rest")
    assert "tools:coal" in game.ctl("block-data", *MEADOW)
    game.ctl("setblock", *MEADOW, "base:air")
    ada.do("expect-hud survival:grave", "action beacon:way", "expect-no-hud survival:grave")


def test_a_bed_counts_until_it_is_gone_or_claimed(lab, game):
    ada, bed = arrive(lab, game, "ada", bed=1), near(2, 0, 0)
    ada.do(f"place {words(bed)} building:bed", f"use-block {words(bed)}")
    die(ada)
    assert ada.feet[::2] == bed[::2]
    go(ada, MEADOW)
    ada.do(f"dig {words(bed)}", "expect-chat bed is gone", f"place {words(bed)} building:bed",
           f"use-block {words(bed)}")
    game.ctl("area", "create", "taken", *bed, *bed)
    die(ada)
    ada.do("expect-chat bed is gone")
    assert ada.feet[::2] == (0, 0)


def test_food_runs_down_and_is_eaten_from_the_hand(lab):
    daemon = serve(lab, "--set", "mod.survival.seconds_per_food=0.1")
    ada = arrive(lab, daemon, "ada", steak=100)
    ada.do("hold 1")
    ada.bot.wait_event("graphic", id="survival:food", value=0)
    ada.do("use-item", "expect-item monsters:steak 99")
    assert [stack["slot"] for stack in daemon.json("inventory", "ada")] == [0]


def test_tools_in_the_hand(lab, game):
    ada = arrive(lab, game, "ada", sling=1, hoe=1, sapling=1, seeds=1, berry=1, wooden_pick=1)
    soil, rock = near(6, -1, 0), near(0, 0, 2)
    ada.do("hold trees:berry")
    ada.refused("use-item", "not hungry")
    ada.do("hold monsters:sling")
    ada.refused("use-item", "no pebbles")
    game.ctl("give", "ada", "pebble", 2)
    ada.do("use-item", "expect-item monsters:pebble 1")

    ada.refused(f"place {words(above(soil))} farming:wheat_0", "need a field")
    ada.do("hold farming:hoe", f"use-item {words(soil)} +y", "expect-item farming:seeds 2",
           f"place {words(above(soil))} farming:wheat_0", f"dig {words(soil)}",
           f"expect-block {words(above(soil))} base:air", "expect-actor base:item",
           "expect-property base:item base:item.item farming:seeds")

    game.ctl("setblock", *rock, "base:crystal")
    ada.refused(f"place {words(above(rock))} trees:sapling", "needs soil")
    ada.do("hold tools:wooden_pick", f"dig {words(rock)}", "expect-item base:crystal 0")
    assert "Stone pick" in ada.bot.events("hud", id="tools:weak")[0]["text"]


def test_a_furnace_works_on_while_every_mod_is_reloaded(lab, game):
    ada, furnace = arrive(lab, game, "ada", furnace=1, sand=1, stick=2), near(2, 0, 0)
    ada.do(f"place {words(furnace)} smelting:furnace", f"use-block {words(furnace)}",
           "move-item main base:sand input", "move-item main trees:stick fuel")
    for mod in sorted(GAME.iterdir()):
        game.ctl("reload-mod", mod.name)
    ada.do("expect-no-form", f"use-block {words(furnace)}", "expect-item base:glass 1 output",
           "expect-item base:sand 0 input", "expect-item trees:stick 1 fuel")
    assert game.ctl("count", "trading:trader") == "1"


def test_a_crawler_that_appears_near_the_camp_is_removed(lab, game):
    arrive(lab, game, "ada", (0, 0, -12))
    far = game.json("spawn", "monsters:crawler", 0, 0, 60)["id"]
    game.ctl("spawn", "monsters:crawler", 0, 0, 10)
    game.wait_for(lambda: [row["id"] for row in game.json("actors", "monsters:crawler")] == [far],
                  "it to go")


def test_a_camp_that_is_interrupted_is_built_once(lab):
    first = lab.daemon("--mods-dir", GAME)
    first.wait_for(lambda: first.ctl("count", "trading:trader") == "1", "the trader")
    first.stop()
    daemon = serve(lab)
    assert daemon.ctl("count", "trading:trader") == "1"
    assert daemon.ctl("getblock", 60, 0, 0) == "beacon:beacon"


def test_the_crossing_is_clear_and_the_hint_changes_beyond_it(lab):
    daemon = serve(lab, terrain=None, seed=8)  # whose terrain has some there
    x, y, z = map(int, daemon.wait_log("crossing is at (.*), and")[1].split())
    ada = Castaway(lab, daemon, "ada")
    daemon.ctl("give", "ada", "cell")
    go(ada, (x + 1, y, z))
    ada.do("expect-hud beacon:hint Jump")
    assert ada.find("trees:leaves", (x + 5, y, z), 5) == []
    daemon.ctl("teleport", "ada", x + 8, y - 4, z - 4)
    ada.do("expect-hud beacon:hint Use the beacon")


@pytest.mark.parametrize("mod", sorted(GAME.iterdir()), ids=lambda mod: mod.name)
def test_german_has_every_text_and_no_other(mod):
    texts = {text for script in mod.glob("*.js")
             for text in re.findall(r'\bt\("([^"]+)"', script.read_text())}
    for name in "items.json", "hints.json":
        if (mod / name).exists():
            data = (mod / name).read_text()
            texts |= set(re.findall(r'"(?:name|description|text)": "([^"]+)"', data))
    assert set(json.loads((mod / "locale/de.json").read_text())) == texts
