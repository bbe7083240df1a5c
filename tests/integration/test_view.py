"""voxel-view without a window: preferences, refusals and standalone play."""

import os
import signal
import socket
from pathlib import Path

import pytest

from harness import Process, run

SMALL = ["--size", "160x90", "--view-distance", 2]
ALONE = ["--standalone", "--set", "world.terrain=base:flat", "--set", "spawner.enabled=false"]


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)


def shoot(folder, *arguments, status=0):
    return run("voxel-view", "--user-dir", folder / "view", "--screenshot", folder / "shot.png",
               *arguments, status=status)


def shot_size(folder):
    header = (folder / "shot.png").read_bytes()
    return int.from_bytes(header[16:20], "big"), int.from_bytes(header[20:24], "big")


def test_prefs_are_created_then_read_and_the_command_line_wins(tmp_path):
    prefs = tmp_path / "view" / "prefs.conf"
    shoot(tmp_path, *ALONE, *SMALL)
    for word in "[keys]", "forward", "sensitivity", "fov", "name":
        assert word in prefs.read_text()

    written = b"\xef\xbb\xbf[Player]\r\nName = zed\r\n[video]\r\nsize = 96 X 64\r\nview_distance=2"
    written += b"\r\n[keys]\r\nforward = E\r\nleft = Q"  # which the keys for items give up
    prefs.write_bytes(written)
    assert "playing as zed" in shoot(tmp_path, *ALONE).stderr
    assert shot_size(tmp_path) == (96, 64)
    assert "playing as amy" in shoot(tmp_path, *ALONE, *SMALL, "--name", "amy").stderr
    assert shot_size(tmp_path) == (160, 90)
    assert prefs.read_bytes() == written


@pytest.mark.parametrize("text, message", [
    ("[keys]\njump = Spcae\n", "prefs.conf:2"),
    ("[keys]\njump = w\n", "keys.forward and keys.jump are both W"),
    ("[video]\n\nfov = 500\n", "prefs.conf:3"),
    ("[mouse]\nsensitivty = 2\n", "sensitivity"),
])
def test_bad_prefs_are_named_and_kept(tmp_path, text, message):
    prefs = tmp_path / "view" / "prefs.conf"
    prefs.parent.mkdir()
    prefs.write_text(text)
    assert message in shoot(tmp_path, *ALONE, status=2).stderr
    assert prefs.read_text() == text


@pytest.mark.parametrize("arguments, message", [
    ([], "either --server"),
    (["--standalone", "--server", "127.0.0.1"], "either --server"),
    (["--server", "127.0.0.1", "--seed", 1], "--seed is only for --standalone"),
    (["--standalone", "--size", "9x9"], "--size"),
    (["--standalone", "--look", "1,2"], "--look"),
    (["--standalone", "--look", "0,0,0"], "--look"),
    (["--standalone", "--name", "a b"], "--name"),
    (["--standalone", "--language", "German"], "such as de or pt-BR"),
    (["--standalone", "--set", "world.terain=x"], "world.terrain"),
])
def test_wrong_usage_exits_with_2(tmp_path, arguments, message):
    assert message in shoot(tmp_path, *arguments, status=2).stderr


def test_a_window_needs_a_display(tmp_path):
    result = run("voxel-view", "--standalone", "--user-dir", tmp_path, status=1)
    assert "no display" in result.stderr


def test_silence_is_reported(tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        result = shoot(tmp_path, "--server", address, "--timeout", 0.3, status=1)
    assert f"{address}: no answer" in result.stderr
    assert not (tmp_path / "shot.png").exists()


def test_a_refusal_is_reported(lab):
    daemon = lab.daemon("--set", "server.max_players=0")
    assert "full" in shoot(lab.folder, "--server", daemon.address, status=1).stderr


def linger(lab, *arguments):
    view = lab.start(Process, "voxel-view", "--user-dir", lab.folder / "view", *SMALL, "--seconds",
                     600, "--screenshot", lab.folder / "last.png", *arguments)
    view.wait_log("playing as")
    return view


def test_a_server_that_stops_is_reported(lab, daemon):
    view = linger(lab, "--server", daemon.address)
    daemon.stop()
    view.wait(1)
    assert "the server is stopping" in view.log


def test_standalone_opens_no_socket_and_holds_its_world(lab):
    view = linger(lab, *ALONE)
    descriptors = Path(f"/proc/{view.process.pid}/fd").iterdir()
    assert not [path for path in descriptors if os.readlink(path).startswith("socket:")]
    assert "in use" in shoot(lab.folder, *ALONE, status=1).stderr
    view.signal(signal.SIGTERM)
    view.wait()
    assert "saved the world" in view.log


def test_standalone_restores_the_player(lab):
    home = lab.folder / "view"
    daemon = lab.daemon(user_dir=home)
    linger(lab, "--server", daemon.address, "--name", "ann")
    x, y, z = (int(value // 1) for value in daemon.players()["ann"]["position"])
    daemon.ctl("teleport", "ann", x + 100, y, z)
    daemon.wait_for(lambda: daemon.players()["ann"]["position"][0] > x + 99, "the teleport")
    daemon.stop()

    shoot(lab.folder, *ALONE, *SMALL, "--name", "ann")
    daemon = lab.daemon(user_dir=home)
    linger(lab, "--server", daemon.address, "--name", "ann")
    assert daemon.players()["ann"]["position"][0] > x + 99


def test_frame_times_are_printed(tmp_path):
    output = run("voxel-view", "--user-dir", tmp_path, *ALONE, *SMALL, "--frames", 4).stdout
    figures = {name: float(value) for name, value in map(str.split, output.splitlines())}
    assert figures["frames"] == 4
    assert 0 < figures["frame_ms_p50"] <= figures["frame_ms_p99"]
