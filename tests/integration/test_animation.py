"""Animation as bots and operators see it."""

import json

import pytest

from harness import Daemon

DOOR = {
    "unit": 1,
    "parts": {"leaf": {"boxes": [{"min": [0, 0, 0], "max": [1, 2, 0.1]}]}},
    "clips": {
        "shut": {"duration": 1},
        "wide": {"duration": 0.2, "tracks": {"leaf": {"rotation": [[0, 0, 90, 0]]}},
                 "events": [{"time": 0.1, "name": "creak", "sound": "base:hurt"}]},
    },
    "animation": "hinge",
}
HINGE = {
    "parameters": {"open": 0},
    "states": {"swing": {"blend": ["open"],
                         "samples": [{"clip": "shut", "at": [0]}, {"clip": "wide", "at": [1]}]}},
}


def install_door(lab, model=DOOR, machine=HINGE):
    mod = lab.user_dir / "mods" / "house"
    files = {"models/door.json": model, "animations/hinge.json": machine,
             "classes/door.json": {"components": {"animator": {"model": "door"}}}}
    for name, content in files.items():
        (mod / name).parent.mkdir(parents=True, exist_ok=True)
        (mod / name).write_text(json.dumps(content))
    (mod / "mod.conf").write_text("")


def arrive(lab, daemon):
    bot = lab.bot(daemon, "ann", "--view-distance", 2, "--timeout", 60)
    return bot, bot.wait_event("ready")["position"]


def test_a_walking_creatures_state_and_footsteps_arrive(lab, daemon):
    bot, (x, y, z) = arrive(lab, daemon)
    walker = int(daemon.ctl("spawn", "walker", x + 14, y, z))
    bot.wait_event("animation", actor=walker, model="base:walker", state="walk")
    bot.wait_for(lambda: [sound for sound in bot.events("sound", actor=walker)
                          if sound["id"].endswith("_step")], "a footstep")
    bot.wait_for(lambda: bot.events("animation", actor=walker)[-1]["state"] == "idle", "the halt")
    daemon.ctl("set", walker, "health.health", 3)
    bot.wait_event("animation", actor=walker, state="hurt")
    daemon.ctl("teleport", walker, x + 5, y + 12, z)
    bot.wait_event("animation", actor=walker, state="fall")


def test_a_parameter_poses_a_mods_model_and_survives_a_restart(lab):
    install_door(lab)
    daemon = lab.daemon()
    bot, (x, y, z) = arrive(lab, daemon)
    door = int(daemon.ctl("spawn", "house:door", x + 3, y, z))
    bot.wait_event("animation", actor=door, model="house:door", state="swing")
    daemon.ctl("animate", "set", door, "open", 0.8)
    bot.wait_event("sound", id="base:hurt", actor=door)
    assert "the nearest is open" in daemon.ctl("animate", "set", door, "opne", 1, status=1)
    assert "follows the body" in daemon.ctl("animate", "set", door, "speed", 1, status=1)
    daemon.stop()

    daemon = lab.daemon()
    bot, _ = arrive(lab, daemon)
    bot.wait_event("animation", actor=door)
    assert daemon.json("animation", door)["parameters"]["open"] == pytest.approx(0.8)
    assert daemon.json("pose", door)["leaf"]["axes"][2] == pytest.approx([0.95, 0, 0.3], abs=0.02)


def test_a_pause_holds_the_pose_and_commands_choose_the_state(lab, daemon):
    bot, (x, y, z) = arrive(lab, daemon)
    floater = int(daemon.ctl("spawn", "floater", x + 3, y + 2, z, "controller.ai=false"))
    bot.wait_event("animation", actor=floater, state="idle")
    daemon.ctl("pause")
    daemon.wait_steps(2)
    held = daemon.json("pose", floater)
    daemon.wait_steps(5)
    assert daemon.json("pose", floater) == held
    daemon.ctl("animate", "play", floater, "fly")
    bot.wait_event("animation", actor=floater, state="fly")
    daemon.ctl("resume")
    daemon.ctl("animate", "trigger", floater, "hurt")
    bot.wait_event("animation", actor=floater, state="hurt")


@pytest.mark.parametrize("files, words", [
    ({"model": dict(DOOR, parts={"leaf": {"parent": "frame"}})}, ["door.json:1", "frame"]),
    ({"model": dict(DOOR, clips={"shut": {"duration": 1}})}, ["door.json", 'no clip "wide"']),
    ({"machine": dict(HINGE, start="slam")}, ["hinge.json:1", 'no state "slam"']),
])
def test_a_bad_model_or_animation_is_refused_with_its_file_and_cause(lab, files, words):
    install_door(lab, **files)
    daemon = lab.start(Daemon, lab.user_dir, "--set", "world.terrain=base:flat")
    assert daemon.wait(None) != 0
    assert all(word in daemon.log for word in words), daemon.log
