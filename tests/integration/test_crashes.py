"""Players build, the daemon is killed, and what they were told is saved is still there."""

import itertools
import math
import random

import pytest


def status_of(bot):
    known = len(bot.events("status"))
    bot.send("status")
    return bot.wait_for(lambda: bot.events("status")[known:], "a status")[0]


def perform(bot, step):
    """Whether the step, which may be refused, worked."""
    known = len(bot.events("step"))
    bot.send(f"try {step}")
    return bot.wait_for(lambda: bot.events("step")[known:], step)[0]["ok"]


def words(numbers):
    return " ".join(map(str, numbers))


def walk_right_round(bot):
    """Circles the z axis, or x if it starts near a pole, until the pull has turned once."""
    status = status_of(bot)
    a, b = (1, 2) if status["up"][2] else (0, 1)
    turned = 0.0
    ups = set()
    for _ in range(100):
        pull = status["field"]
        heading = [0.0, 0.0, 0.0]
        heading[a], heading[b] = pull[b], -pull[a]
        bot.send(f"walk {words(f'{part:.4f}' for part in heading)} 12")
        status = status_of(bot)
        ups.add(tuple(status["up"]))
        turn = math.atan2(status["field"][b], status["field"][a]) - math.atan2(pull[b], pull[a])
        turned += math.remainder(turn, math.tau)
        if turned >= math.tau:
            return ups
    pytest.fail(f"it turned only {math.degrees(turned)} degrees")


def build_nearby(bot, block, count):
    status = status_of(bot)
    above = [math.floor(p) + 3 * up for p, up in zip(status["position"], status["up"])]
    spots = ([p + d for p, d in zip(above, offset)]
             for offset in itertools.product([-2, 0, 2], repeat=3))
    built = (at for at in spots if perform(bot, f"place {words(at)} {block}"))
    placed = {tuple(at): block for at in itertools.islice(built, count)}
    assert len(placed) == count
    return placed


def test_bots_walk_round_a_planetoid_build_see_each_other_and_outlive_sigkill(lab):
    daemon = lab.daemon("--set", "server.view_distance=4", terrain="base:planetoids")
    ann, bob = lab.bot(daemon, "ann"), lab.bot(daemon, "bob")
    bob.send("wander 100")
    assert len(walk_right_round(ann)) >= 4

    built = build_nearby(ann, "base:brick", 4) | build_nearby(bob, "base:glass", 4)
    for bot, other in [(ann, "bob"), (bob, "ann")]:
        assert perform(bot, f"expect-player {other}")
        for at, block in built.items():
            assert perform(bot, f"expect-block {words(at)} {block}")
        assert perform(bot, "wait-saved")
    daemon.kill()

    daemon = lab.daemon(terrain=None)
    assert {at: daemon.ctl("getblock", *at) for at in built} == built


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_in_the_midst_of_building_keeps_every_edit_reported_saved(lab, seed):
    daemon = lab.daemon()
    # One layer above the head, so that no block hides another; it lies in four chunks.
    spots = [(x, 3, z) for x in range(-4, 5) for z in range(-4, 5)]
    spots.sort(key=lambda at: -math.hypot(at[0], at[2]))
    bot = lab.bot(daemon, "ann")
    bot.send(*(f"place {words(at)} base:brick" for at in spots), "wait 600000")
    enough = random.Random(seed).randrange(1, 60)
    bot.wait_for(lambda: any(e["request"] >= enough for e in bot.events("saved")), "saved edits")
    daemon.kill()
    daemon = lab.daemon()
    saved = max(event["request"] for event in bot.events("saved"))

    there = [daemon.ctl("getblock", *at) == "base:brick" for at in spots]
    assert sum(there) >= saved
    assert there == sorted(there, reverse=True), "the world is not one cut through the edits"


@pytest.mark.parametrize("ending", ["stop", "save and kill"])
def test_a_player_who_was_online_returns_to_the_same_place(lab, daemon, ending):
    bot = lab.bot(daemon, "ann")
    assert perform(bot, "walk-to 4 0 -3")
    left_at = daemon.players()["ann"]["position"]
    assert left_at == pytest.approx([4, 0, -3], abs=1)
    if ending == "stop":
        daemon.ctl("stop")
    else:
        daemon.ctl("save")
        daemon.kill()
    assert status_of(lab.bot(lab.daemon(), "ann"))["position"] == pytest.approx(left_at, abs=0.05)
