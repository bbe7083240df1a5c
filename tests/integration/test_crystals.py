"""The example game in config/mods, played by bots."""

import json
import subprocess
import sys

import pytest

from harness import ROOT, run
from test_sound import samples
from test_textures import header_and_pixels

MODS = ROOT / "config/mods"
GAME = MODS / "crystals"
# Places in the arena, where the game puts it.
SEAM = ["104 311 100", "104 311 101", "104 311 102"]
RED_HOME, RED_MINE, BLUE_MINE = "90 310 101.5", "100.5 310 101.5", "106 310 103.5"
CRATE = "92 310 104"


def serve(lab, **options):
    daemon = lab.daemon("--mods-dir", MODS, **options)
    daemon.wait_log("the arena is open")
    return daemon


def set_rules(daemon, **rules):
    for name, value in {"countdown": 1, "beetles": 0, "wisps": 0, "regrow": 3600, **rules}.items():
        assert daemon.ctl("rules", name, value) == f"{name} {value}"


def play(bot, *steps):
    """Returns when the bot has taken these steps. It exits if one fails."""
    done = len(bot.events("step")) + len(steps)
    bot.send(*steps)
    bot.wait_for(lambda: len(bot.events("step")) >= done, steps)


def refused(step, reason):
    return f"try {step}", f"expect-refusal {reason}"


def join(lab, daemon, name, team):
    bot = lab.bot(daemon, name, "--timeout", 60, "--view-distance", 3)
    play(bot, f"expect-chat You are on team {team}")
    return bot


def start_round(*bots):
    for bot in bots:
        play(bot, "say /ready")
    for bot in bots:
        play(bot, "expect-world crystals-*", "expect-chat Go!")


def arenas(daemon):
    return [world["name"] for world in daemon.json("world", "list") if world["temporary"]]


def spawn_beside(daemon, name, creature):
    """One that stays where it is, since bots do not chase."""
    player = daemon.players()[name]
    x, y, z = player["position"]
    return daemon.json("--world", player["world"], "spawn", f"crystals:{creature}", x, y, z + 1,
                       "controller.ai=false", "health.health=1")["id"]


def test_bots_play_a_round_and_the_leaderboard_survives_a_restart(lab):
    daemon = serve(lab)
    set_rules(daemon, goal=4)
    ada, bob = join(lab, daemon, "ada", "red"), join(lab, daemon, "bob", "blue")
    play(ada, "expect-hud crystals:clock Say /ready to play (0 of 2)",
         *refused("hit bob", "Wait for the round"))
    play(bob, *refused("command rules goal 1", "crystals.rules"))
    assert "from 1 to 1000" in daemon.ctl("rules", "goal", "many", status=1)
    start_round(ada, bob)
    [arena] = arenas(daemon)

    # Each mines, and Ada steals what Bob has.
    bob.send(f"walk-to {BLUE_MINE}")
    play(ada, f"walk-to {RED_MINE}", f"remove {SEAM[0]}", "expect-hud crystals:bag Crystals 1/5",
         *refused("remove 100 309 101", "Only ore and crates"))
    play(bob, f"remove {SEAM[2]}", "expect-hud crystals:bag Crystals 1/5")
    play(ada, "walk-to 102.5 310 103.5", "hit bob", "expect-hud crystals:bag Crystals 2/5")
    play(bob, "expect-chat ada stole a crystal", "expect-hud crystals:bag Crystals 0/5")

    # A wisp takes one, and gives back two.
    wisp = spawn_beside(daemon, "ada", "wisp")
    play(ada, "expect-chat A wisp took a crystal", f"hit {wisp}",
         "expect-hud crystals:bag Crystals 3/5",
         f"walk-to {RED_HOME}", "expect-chat ada banks 3", "expect-hud crystals:bag crates 4",
         f"place {CRATE} crystals:crate", "expect-hud crystals:bag crates 3")

    # The score outlives a reload, and then Bob robs the vault.
    daemon.ctl("reload-mod", "crystals")
    daemon.ctl("--world", arena, "teleport", "bob", 87.5, 310, 99.5)
    daemon.wait_for(lambda: daemon.log.count("the arena is open") == 2, "the reload")
    bob.wait_for(lambda: bob.events("warped")[-1]["position"][0] == 87.5, "the teleport")
    play(bob, "expect-hud crystals:red Red 3", "use crystals:red_vault",
         "expect-hud crystals:red Red 2")

    # A beetle's two crystals win, and they return to the hall, whose arena is untouched.
    play(ada, f"hit {spawn_beside(daemon, 'ada', 'beetle')}",
         "expect-hud crystals:result Red wins, 4 to 0")
    play(bob, "expect-chat Red wins, 4 to 0", "expect-sound crystals:fanfare", "expect-world main",
         "expect-hud crystals:blue Blue team: 1 (you)", "expect-hud crystals:result Red wins",
         f"expect-block {SEAM[0]} crystals:ore", f"expect-block {CRATE} base:air")
    daemon.wait_for(lambda: not arenas(daemon), "the end of the arena")
    board = "1. ada: wins 1, crystals 5, rounds 1\n2. bob: wins 0, crystals 0, rounds 1"
    assert daemon.ctl("top") == board
    ada.finish()
    bob.finish()
    daemon.stop()
    assert "error" not in daemon.log.lower()

    daemon = serve(lab)
    assert daemon.ctl("top") == board
    assert daemon.ctl("count", "crystals:red_vault") == "1"
    play(join(lab, daemon, "ada", "red"), "expect-hud crystals:bag crates 4", "say /top",
         "expect-chat 1. ada: wins 1")


def test_a_crash_ends_the_round_and_a_practice_round_ends_on_time(lab):
    daemon = serve(lab, terrain="base:planetoids")
    set_rules(daemon, beetles=1)
    ada = join(lab, daemon, "ada", "red")
    start_round(ada)
    play(ada, "expect-actor crystals:beetle",
         *refused(f"place {CRATE} base:stone", "base:stone"), "expect-item crystals:crate 3",
         *refused("drop-item crystals:crate", "Keep it"),
         f"place {CRATE} crystals:crate", "wait-saved")
    daemon.kill()

    daemon = serve(lab, terrain="base:planetoids")
    assert not arenas(daemon)
    assert daemon.ctl("getblock", *CRATE.split()) == "base:air"
    set_rules(daemon, seconds=1)
    ada = join(lab, daemon, "ada", "red")
    play(ada, "expect-hud crystals:bag crates 2")
    play(ada, "action crystals:menu", "fill team Blue", "press ready", "expect-chat Go!",
         "expect-hud crystals:blue (you)")
    play(ada, "expect-chat A draw, 0 to 0 (practice)")
    assert daemon.ctl("top") == "No round has been played yet."


def without_ids(path):
    level = json.loads(path.read_text())
    for actor in level["actors"]:
        del actor["id"]
    return level


def test_the_editors_commands_give_the_level_file(lab):
    daemon = serve(lab)
    for line in (GAME / "levels/arena.commands").read_text().splitlines():
        if line[:1].isalpha():
            run("voxelctl", "--user-dir", daemon.user_dir, *line.split(), cwd=lab.folder)
    assert without_ids(lab.folder / "arena.json") == without_ids(GAME / "levels/arena.json")


def test_a_plain_server_does_not_run_the_game(daemon):
    assert "crystals" not in daemon.ctl("class", "list")


@pytest.mark.parametrize("game", ["crystals", "survival"])
def test_the_assets_are_what_their_script_makes(tmp_path, game):
    subprocess.run([sys.executable, "-B", ROOT / f"tools/assets/{game}.py", tmp_path], check=True)
    made = {path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")}
    assert made == {path.relative_to(MODS / game)
                    for pattern in ("*.png", "*.wav", "*_player.json", "trader.json")
                    for path in (MODS / game).rglob(pattern)}
    for name in made:
        new, kept = tmp_path / name, MODS / game / name
        if name.suffix == ".png":
            assert header_and_pixels(new) == header_and_pixels(kept), name
        elif name.suffix == ".wav":
            assert list(samples(new)) == pytest.approx(list(samples(kept)), abs=1), name
        else:
            assert new.read_text() == kept.read_text(), name
