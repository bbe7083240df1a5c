"""The real window under Xvfb, driven by real keys and a real mouse."""

import os
import re
import signal
import subprocess

import pytest

from harness import PATIENCE, Process, wait_until


class Screen:
    """An X server of the test's own."""

    def __init__(self, folder):
        (folder / "leaks").write_text("leak:libdbus-1\n")  # SDL leaves its memory to the exit
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp",
             "-noreset"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self.server.stdout
        number = int(self.server.stdout.readline())
        self.environment = {**os.environ, "DISPLAY": f":{number}", "SDL_VIDEODRIVER": "x11",
                            "SDL_AUDIODRIVER": "dummy",
                            "LSAN_OPTIONS": f"suppressions={folder / 'leaks'}"}

    def do(self, *words):
        return subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True,
                              capture_output=True, text=True, timeout=PATIENCE).stdout.strip()

    def open(self, lab, *arguments):
        view = lab.start(Process, "voxel-view", "--user-dir", lab.folder / "view", "--name", "ann",
                         "--size", "320x200", "--view-distance", 2, *arguments,
                         env=self.environment)
        view.wait_log("playing as ann")
        self.window = self.do("search", "--sync", "--onlyvisible", "--name", "voxel-view")
        self.do("windowfocus", "--sync", self.window)
        return view

    def say(self, text):
        self.do("key", "t", "type", text)
        self.do("key", "Return")


@pytest.fixture
def screen(tmp_path):
    made = Screen(tmp_path)
    yield made
    made.server.terminate()
    made.server.communicate()


def test_a_player_chats_builds_turns_walks_and_quits(screen, lab, daemon):
    bot = lab.bot(daemon, "bob")
    bot.wait_event("ready")
    x, y, z = (int(value // 1) for value in daemon.players()["bob"]["position"])
    daemon.ctl("teleport", "bob", x + 9, y, z)
    view = screen.open(lab, "--server", daemon.address, "--look", "0,0,1",
                       "--pref", "keys.forward=Up")

    def block(*at):
        return daemon.ctl("getblock", *at)

    def click_until(button, condition, what):
        view.wait_for(lambda: condition() or screen.do("click", button, "sleep", 0.2), what)

    # A brick at eye level, with a wall behind it that players cannot remove.
    for depth, kind in (4, "base:brick"), (5, "base:anchor"):
        daemon.ctl("setblock", x, y + 1, z + depth, kind)
    click_until(1, lambda: block(x, y + 1, z + 4) == "base:air", "the brick to go")
    # Once this line is heard, the viewer has also learnt that the brick is gone.
    screen.do("key", "t", "type", "hello, wasd 123x")
    screen.do("key", "BackSpace", "Return")
    bot.wait_event("chat", sender="ann", text="hello, wasd 123")
    screen.do("key", "5")
    click_until(3, lambda: block(x, y + 1, z + 4) == "base:lamp", "a lamp in its place")

    daemon.ctl("teleport", "bob", x + 0.5, y, z + 2.5)
    click_until(1, lambda: bot.events("property", name="base:health.health", value=16), "a hit")

    # A quarter turn to the right of +z is -x.
    for _ in range(8):
        screen.do("mousemove_relative", 78, 0)
    screen.do("keydown", "Up")
    view.wait_for(lambda: daemon.players()["ann"]["position"][0] < x - 3, "a walk along -x")
    screen.do("keyup", "Up")
    now = daemon.players()["ann"]["position"]
    assert abs(now[2] - z - 0.5) < abs(now[0] - x) / 2

    screen.do("keydown", "space")
    view.wait_for(lambda: daemon.players()["ann"]["position"][1] > y + 0.3, "a jump")
    screen.do("keyup", "space")

    def resized_picture():
        screen.do("key", "F2", "sleep", 0.2)
        size = (400).to_bytes(4, "big") + (300).to_bytes(4, "big")
        return any(path.read_bytes()[16:24] == size
                   for path in (lab.folder / "view" / "screenshots").glob("*.png"))

    screen.do("windowsize", "--sync", screen.window, 400, 300)
    view.wait_for(resized_picture, "a screenshot of the new size")

    screen.do("key", "Escape", "q")
    view.wait()
    wait_until(lambda: "ann" not in daemon.players(), "the player to leave")


def test_a_player_types_greek_and_drags_a_stack(screen, lab, daemon):
    screen.environment["LC_ALL"] = "C.UTF-8"
    screen.do("key", "shift")  # X gives the layout to the keyboard that was used last
    subprocess.run(["setxkbmap", "gr"], env=screen.environment, check=True)
    view = screen.open(lab, "--server", daemon.address, "--size", "400x250")
    e, t, v, accent = 26, 28, 55, 47  # places on the keyboard
    screen.do("key", t, v, accent, e, "Return")
    daemon.wait_log("ann.*ωέ")
    daemon.ctl("give", "ann", "base:brick", 5)

    def drag():
        """From the hotbar's first slot to its second."""
        screen.do("key", e, "sleep", 0.3, "mousemove", "--window", screen.window, 40, 208,
                  "mousedown", 1, "mousemove", "--window", screen.window, 62, 208, "mouseup", 1,
                  "key", e)
        return [row["slot"] for row in daemon.json("inventory", "ann")] == [1]

    view.wait_for(drag, "the stack to move")


def test_sigterm_saves_what_was_built_alone(screen, lab):
    view = screen.open(lab, "--standalone", "--set", "world.terrain=base:flat", "--look", "0,-1,1",
                       "--set", "spawner.enabled=false", "--set", "storage.commit_ms=10000")
    screen.do("key", "7", "click", 3)
    screen.say("built")
    view.wait_log("ann.*built")
    view.signal(signal.SIGTERM)
    view.wait()

    daemon = lab.daemon(user_dir=lab.folder / "view", terrain=None, seed=None)
    lab.bot(daemon, "bob").wait_event("ready")
    x, y, z = (int(value // 1) for value in daemon.players()["bob"]["position"])
    assert daemon.ctl("getblock", x, y, z + 2) == "base:brick"


def test_a_builder_edits_a_paused_world_with_keys_and_mouse(screen, lab, daemon):
    view = screen.open(lab, "--server", daemon.address, "--look", "0,-1,2", "--size", "480x270")

    def press(command, *keys):
        """Presses the keys, and waits until the server has run the command that they stand for."""
        def runs():
            return len(re.findall(rf"ann used /{command}.*\(done\)", daemon.log))
        before = runs()
        screen.do(*keys)
        view.wait_for(lambda: runs() > before, command)

    def finish_line(command, key, text):
        screen.do("key", key, "type", text)
        press(command, "key", "Return")

    screen.do("key", "F4")
    daemon.wait_log(r"ann used /fly on \(refused\)")
    daemon.ctl("role", "assign", "ann", "builder")
    daemon.ctl("pause")
    press("editor", "key", "F4")
    screen.do("keydown", "space")
    view.wait_for(lambda: daemon.players()["ann"]["position"][1] > 0.5, "a flight")
    screen.do("keyup", "space")

    press("select", "click", 1)
    screen.do("mousemove_relative", 60, 30)
    press("select", "click", 3)
    corners = re.findall(r"used /select (.*) \(done", daemon.log)[-1].split()
    press("fill", "key", "5", "f")
    assert {daemon.ctl("getblock", *at) for at in (corners[:3], corners[3:])} == {"base:lamp"}
    press("copy", "key", "c")
    press("paste", "key", "v")
    corner = re.findall(r"used /paste (\S+) (\S+) (\S+)", daemon.log)[0]
    assert daemon.ctl("getblock", *corner) == "base:lamp"
    press("undo", "key", "z")
    assert daemon.ctl("getblock", *corner) == "base:air"

    finish_line("spawn", "n", "critter body.weight=7")
    finish_line("set", "p", "health.max_health 9")
    critter = daemon.json("inspect", daemon.json("actors", "critter")[0]["id"])["components"]
    assert (critter["base:body"]["weight"], critter["base:health"]["max_health"]) == (7, 9)
    screen.do("mousemove_relative", "--", -120, 0)
    press("teleport", "key", "m")
    finish_line("level save patch selection", "F5", "patch")
    screen.do("key", "F2")
    view.wait_for(lambda: list((lab.folder / "view").glob("screenshots/*.png")), "a screenshot")
    press("fly off", "key", "F4")
