"""Real bots on the real daemon."""

import json
import math
import os
import signal

import pytest

from harness import Process, run, wait_until

PLANETOIDS = "base:planetoids"


def join(lab, daemon, name, *arguments):
    bot = lab.bot(daemon, name, "--view-distance", 3, "--timeout", 60, *arguments)
    bot.wait_event("ready")
    return bot


def perform(bot, *steps):
    """Waits for the steps to end, and returns the bot's status after them."""
    known = len(bot.events("status"))
    bot.send(*steps, "status")
    return bot.wait_for(lambda: bot.events("status")[known:], f"the end of {steps}")[0]


def words(numbers):
    return " ".join(map(str, numbers))


def bot_arguments(lab, daemon):
    return "--server", daemon.address, "--user-dir", lab.folder / "bots", "--view-distance", 3


def run_script(lab, daemon, text, *arguments, status):
    script = lab.folder / "steps.txt"
    script.write_bytes(text if isinstance(text, bytes) else text.encode())
    return run("voxel-bot", *bot_arguments(lab, daemon), "--script", script, *arguments,
               status=status)


def run_swarm(lab, daemon, scenario, count, seconds, status=0):
    result = run("voxel-bot", *bot_arguments(lab, daemon), "--timeout", 60, "--count", count,
                 "--scenario", scenario, "--seconds", seconds, "--json", status=status)
    return json.loads(result.stdout), result.stderr


def direction(vector):
    return [part / math.hypot(*vector) for part in vector]


def test_bots_see_each_other_move_build_and_talk(lab, daemon):
    ada, bob = join(lab, daemon, "ada"), join(lab, daemon, "bob")
    perform(ada, "walk-to -3.25 0 -2.5", "place -5 0 -3 base:stone", "remove -4 -1 -5",
            "wait-saved", 'say it is "done" \\ é')
    position = daemon.players()["ada"]["position"]
    assert math.dist(position, [-3.25, 0, -2.5]) < 0.2

    perform(bob, "expect-player ada", "expect-block -5 0 -3 base:stone",
            "expect-block -4 -1 -5 base:air", "expect-chat done")
    assert bob.events("chat", sender="ada", text='it is "done" \\ é')
    wait_until(lambda: math.dist(perform(bob)["actors"][0]["position"], position) < 0.02,
               "bob to see ada where she is")

    perform(bob, "walk-to -4.5 0 -0.5", "remove -5 0 -3")
    perform(ada, "expect-block -5 0 -3 base:air")
    ada.finish()
    bob.wait_event("actor_leave", name="ada")
    bob.finish()


def test_a_lone_bot_that_walks_and_jumps_needs_no_correction(lab):
    daemon = lab.daemon(terrain=PLANETOIDS)
    stats = perform(join(lab, daemon, "ada"), "wander 2000")["stats"]
    assert stats["steps_checked"] >= 2000
    assert stats["distance_moved"] > 100
    assert stats["corrections"] == 0


def test_a_bot_walks_round_a_planetoid_and_builds_on_it(lab):
    daemon = lab.daemon(terrain=PLANETOIDS)
    ada, bob = join(lab, daemon, "ada"), join(lab, daemon, "bob")
    start = status = perform(ada)
    down = direction(start["field"])
    heading = direction([down[1] - down[2], down[2] - down[0], down[0] - down[1]])
    turned = 0.0
    while turned < 1.9 * math.pi:
        status = perform(ada, f"walk {words(heading)} 20")
        assert status["grounded"]
        below = direction(status["field"])
        # The angle within the plane of the great circle, so that sidesteps count for nothing.
        turned += math.atan2(-dot(below, heading), dot(below, down))
        heading = direction([h - b * dot(heading, below) for h, b in zip(heading, below)])
        down = below
    status = perform(ada, f"walk-to {words(start['position'])}")
    assert math.dist(daemon.players()["ada"]["position"], start["position"]) < 2

    overhead = words(math.floor(at + 3.5 * up) for at, up in zip(status["position"], status["up"]))
    perform(ada, f"place {overhead} base:stone")
    perform(bob, f"expect-block {overhead} base:stone", f"remove {overhead}")
    perform(ada, f"expect-block {overhead} base:air")


def dot(first, second):
    return sum(a * b for a, b in zip(first, second))


def test_walk_to_gets_round_a_wall_and_gives_up_on_the_sky(lab, daemon):
    for y in range(4):
        for z in range(-1, 2):
            daemon.ctl("setblock", 3, y, z, "base:stone")
    ada = join(lab, daemon, "ada")
    assert math.dist(perform(ada, "walk-to 6.5 0 0.5")["position"], [6.5, 0, 0.5]) < 0.2
    ada.send("walk-to 6.5 30 0.5")
    ada.finish(status=1)
    assert "standard input:3: walk-to: it gets nowhere; the bot is at" in ada.log


def test_a_stalled_bot_carries_on_without_a_jolt(lab, daemon):
    ada = join(lab, daemon, "ada")
    ada.signal(signal.SIGSTOP)
    daemon.wait_steps(150)
    ada.signal(signal.SIGCONT)
    assert perform(ada, "walk-to 4.5 0 0.5", "jump")["stats"]["corrections"] == 0
    assert math.dist(daemon.players()["ada"]["position"], [4.5, 0, 0.5]) < 0.2


@pytest.mark.parametrize("script, status, message", [
    ("\ufeffPlace 2 0 0 Stone\r\nexpect-block 2 0 0 base:stone\r\nwait 50\r\n", 0, "joined"),
    ("try remove 2 0 0\nsay still here", 0, "> still here"),
    ("say hi\nplace 40 0 0 base:stone\nsay unreached", 1, "steps.txt:2: place: refused"),
    ("place 2 0 0 base:stnoe", 1, "base:stone"),
    ("expect-block 2 0 0 base:stone", 1, "block 2 0 0 is base:air, not base:stone"),
    ("say spam\n" * 40, 1, "too fast"),
    ("say unreached\nfly 1 2 3", 2, "steps.txt:2: unknown step"),
    ("say héllo\r\n".encode("utf-16"), 0, "> héllo"),
    (b"say unreached\nsay caf\xe9", 2, "steps.txt:2: this is not UTF-8"),
], ids=["saved-oddly", "try", "refused", "no-such-type", "not-met", "chat", "bad-step", "utf-16",
        "latin-1"])
def test_the_exit_status_tells_how_a_script_went(lab, daemon, script, status, message):
    result = run_script(lab, daemon, script, "--timeout", 5, status=status)
    assert message in result.stderr
    assert "unreached" not in daemon.log


def test_a_mistake_at_a_terminal_only_earns_a_warning(lab, daemon):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"fly\nremove 2 0 0\nsay still here\n\x04")
    result = run("voxel-bot", *bot_arguments(lab, daemon), "--script", os.ttyname(terminal))
    os.close(keyboard)
    os.close(terminal)
    assert "unknown step" in result.stderr and "refused" in result.stderr
    assert "still here" in daemon.log


def test_a_bot_says_why_it_cannot_play(lab, daemon):
    ada = join(lab, daemon, "ada")
    assert "ada" in run_script(lab, daemon, "", "--name", "ada", status=1).stderr
    daemon.stop()
    ada.wait(status=1)
    assert ada.events("closed")[0]["reason"] in ada.log
    assert "no answer" in run_script(lab, daemon, "", "--timeout", 0.2, status=1).stderr


@pytest.mark.parametrize("arguments", [
    [], ["--server", "127.0.0.1:1", "--count", 0], ["--server", "127.0.0.1:1", "--scenario", "x"],
    ["--server", "127.0.0.1:1", "--count", 2, "--script", "-"],
])
def test_wrong_usage_is_status_2(arguments):
    assert run("voxel-bot", *arguments, status=2).stderr


def test_swarms_play_every_scenario_under_the_same_names(lab):
    daemon = lab.daemon(terrain=PLANETOIDS)
    for scenario in ("roam", "gather", "explore", "build"):
        report, _ = run_swarm(lab, daemon, scenario, count=18, seconds=3)
        assert report["ok"] and report["joined"] == report["moved"] == 18
        assert report["chunks_received"] > 18 * 27 and report["snapshot_entries"] > 0
    assert report["edits_accepted"] > 0 and report["block_changes"] > 0
    wait_until(lambda: not daemon.players(), "the bots to leave")


def test_a_swarm_fails_when_some_are_left_out(lab):
    daemon = lab.daemon("--set", "server.max_players=2")
    report, errors = run_swarm(lab, daemon, "roam", count=3, seconds=0, status=1)
    assert not report["ok"] and report["joined"] == 2
    assert "1 of 3 bots" in errors and "full" in errors


def test_a_swarm_can_rejoin(lab, daemon):
    swarm = lab.start(Process, "voxel-bot", *bot_arguments(lab, daemon), "--name", "bot",
                      "--seconds", 1000, "--rejoin", 60)
    swarm.wait_for(daemon.players, "the bot")
    daemon.ctl("kick", "bot-1")
    swarm.wait_for(lambda: daemon.log.count("bot-1 joined") == 2, "its return")


def test_an_interrupted_swarm_reports_and_leaves(lab, daemon):
    swarm = lab.start(Process, "voxel-bot", *bot_arguments(lab, daemon), "--count", 2,
                      "--seconds", 1000)
    swarm.wait_for(lambda: len(daemon.players()) == 2, "two players")
    swarm.signal(signal.SIGINT)
    swarm.wait(status=None)
    assert "count 2\n" in swarm.output
    wait_until(lambda: not daemon.players(), "the bots to leave")


def test_players_who_join_on_one_spot_start_side_by_side(lab):
    daemon = lab.daemon()
    join(lab, daemon, "away").finish()
    daemon.wait_for(lambda: not daemon.players(), "the first to leave")
    bots = [join(lab, daemon, name) for name in ("ann", "bob", "away")]
    daemon.wait_steps(10)
    places = {name: player["position"] for name, player in daemon.players().items()}
    assert places == {"ann": [0.5, 0, 0.5], "bob": [-0.5, 0, 0.5], "away": [0.5, 0, -0.5]}
    assert not [event for bot in bots for event in bot.events("corrected")]
