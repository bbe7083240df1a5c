"""Creatures, as a bot and an operator see them."""

import math

import pytest

STATE = "base:controller.state"


def join(lab, daemon):
    bot = lab.bot(daemon, "ada", "--timeout", 60)
    return bot, bot.wait_event("ready")["position"]


def place_of(daemon, actor):
    return next(entry["position"] for entry in daemon.json("actors") if entry["id"] == actor)


def gap(daemon, actor):
    return math.dist(place_of(daemon, actor), daemon.players()["ada"]["position"])


def states(bot, actor):
    return [event["value"] for event in bot.events("property", actor=actor, name=STATE)]


def expect_states(bot, actor, *wanted, since=0):
    """Waits until the bot has been told of these states in this order."""
    def told():
        seen = iter(states(bot, actor)[since:])
        return all(state in seen for state in wanted)
    bot.wait_for(told, f"the states {wanted}")


@pytest.mark.parametrize("kind, height", [("base:walker", 0), ("base:floater", 6)])
def test_a_creature_chases_halts_and_flees(lab, daemon, kind, height):
    bot, (x, _, z) = join(lab, daemon)
    creature = int(daemon.ctl("spawn", kind, x + 14, height, z))
    expect_states(bot, creature, "chase", "halt")
    assert 4 < gap(daemon, creature) <= 5
    bot.wait_event("property", actor=creature, name="base:controller.target",
                   value=bot.wait_event("joined")["actor"])

    since = len(states(bot, creature))
    x, _, z = place_of(daemon, creature)
    bot.send(f"walk-to {x} 0 {z}")
    bot.finish()
    assert "flee" in states(bot, creature)[since:]
    assert math.dist(place_of(daemon, creature), (x, 0, z)) > 2


def test_a_creature_ignores_a_player_behind_a_wall(lab, daemon):
    bot, position = join(lab, daemon)
    x, z = math.floor(position[0]), math.floor(position[2])
    wall = [(x + 5, y, z + dz) for y in range(3) for dz in (-1, 0, 1)]
    for block in wall:
        daemon.ctl("setblock", *block, "base:stone")
    creature = int(daemon.ctl("spawn", "base:walker", x + 10.5, 0, z + 0.5,
                              "controller.wander_speed=0"))
    daemon.wait_steps(200)
    assert states(bot, creature) == ["idle"]
    assert place_of(daemon, creature) == [x + 10.5, 0, z + 0.5]

    for block in wall:
        daemon.ctl("setblock", *block, "base:air")
    expect_states(bot, creature, "chase", "halt")


@pytest.mark.parametrize("kind", ["base:walker", "base:floater"])
def test_a_creature_keeps_its_distance_on_a_planetoid(lab, kind):
    daemon = lab.daemon(terrain="base:planetoids")
    bot, position = join(lab, daemon)
    creature = int(daemon.ctl("spawn", kind, *position))
    expect_states(bot, creature, "flee", "halt")
    since = len(states(bot, creature))
    away = " ".join(f"{a - b:.3f}" for a, b in zip(position, place_of(daemon, creature)))
    bot.send(f"walk {away} 6")
    expect_states(bot, creature, "chase", "halt", since=since)


def test_a_critter_keeps_further_off(lab, daemon):
    bot, (x, _, z) = join(lab, daemon)
    critter = int(daemon.ctl("spawn", "base:critter", x + 4, 0, z))
    expect_states(bot, critter, "flee", "halt")
    assert gap(daemon, critter) > 8


def test_creatures_in_a_heap_spread_out_and_leave_the_player_in_peace(lab, daemon):
    bot, position = join(lab, daemon)
    for _ in range(6):
        daemon.ctl("spawn", "base:walker", *position, "controller.ai=false")

    def spread_out():
        places = [entry["position"] for entry in daemon.json("actors")]
        return all(math.dist(a, b) > 0.6 for i, a in enumerate(places) for b in places[:i])
    daemon.wait_for(spread_out, "the heap to spread out")
    assert daemon.players()["ada"]["position"] == pytest.approx(position, abs=0.001)
    assert not bot.events("corrected")
