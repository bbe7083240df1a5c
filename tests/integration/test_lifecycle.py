"""Starting and stopping the daemon: options, settings, directories, signals and clocks."""

import configparser
import glob
import os
import signal
import socket
import time
from pathlib import Path

import pytest

from harness import ROOT, Daemon, Process, run, wait_until


def start_and_fail(lab, *arguments, status=2):
    return run("voxeld", "--user-dir", lab.user_dir, "--bind", "127.0.0.1", "--port", 0,
               *arguments, status=status).stderr


def write_config(lab, content):
    lab.user_dir.mkdir(exist_ok=True)
    (lab.user_dir / "server.conf").write_bytes(content)


@pytest.mark.parametrize("program", ["voxeld", "voxelctl", "voxel-bot", "voxel-bench"])
def test_every_program_has_help_and_version_and_refuses_unknown_options(program):
    assert "--version" in run(program, "--help").stdout
    assert run(program, "--version").stdout.startswith(program + " ")
    assert "--hlep" in run(program, "--hlep", status=2).stderr


@pytest.mark.parametrize("arguments, message", [
    (["--port", 65536], "--port"),
    (["--threads", "many"], "--threads"),
    (["--seed", "x" * 2000], "--seed"),
    (["--bind", "[::1]:80"], "IPv4 or IPv6"),
    (["--set", "server.max_player=3"], "server.max_players"),
    (["--set", "server.max_players"], "SECTION.KEY=VALUE"),
    (["--set", "world.terrain=base:nowhere"], "nowhere"),
    (["--config", "missing.conf"], "missing.conf"),
    (["--data-dir", "missing-data"], "missing-data"),
])
def test_wrong_usage_is_named_and_exits_2(lab, arguments, message):
    assert message in start_and_fail(lab, *arguments)


def test_a_missing_config_is_created_and_an_existing_one_is_never_rewritten(lab):
    lab.daemon().stop()
    config = lab.user_dir / "server.conf"
    assert "max_players" in config.read_text() and "motd" in config.read_text()
    content = b"\xef\xbb\xbf[Server]\r\n  MAX_PLAYERS = 7\r\n"
    write_config(lab, content)
    assert lab.daemon().json("status")["max_players"] == 7
    assert config.read_bytes() == content


def test_the_manual_has_every_setting_with_its_default():
    defaults = configparser.ConfigParser(interpolation=None)
    defaults.read_string(run("voxeld", "--default-config").stdout)
    manual = (ROOT / "docs/reference/settings.md").read_text()
    assert "server" in defaults
    for section in defaults.sections():
        for key, value in defaults[section].items():
            assert f"| `{section}.{key}` | {f'`{value}`' if value else 'empty'} |" in manual


def test_the_command_line_overrides_a_named_config(lab):
    named = lab.folder / "named.conf"
    named.write_text("[server]\nmax_players = 7\nmotd = from the file\n")
    status = lab.daemon("--config", named, "--set", "server.max_players=9").json("status")
    assert (status["max_players"], status["motd"]) == (9, "from the file")
    assert not (lab.user_dir / "server.conf").exists()


def test_a_bad_config_names_file_line_and_the_nearest_key(lab):
    write_config(lab, b"[server]\nmotd = hello\nmax_plyers = 3\n")
    for extra in ["--threads=1", "--check-config"]:
        message = start_and_fail(lab, extra)
        assert "server.conf:3" in message and "max_players" in message


def test_check_config_writes_nothing_and_covers_mods(lab):
    run("voxeld", "--user-dir", lab.user_dir, "--check-config")
    assert not lab.user_dir.exists()
    assert "nowhere" in start_and_fail(lab, "--check-config", "--set", "world.terrain=nowhere:x")
    mod = lab.user_dir / "mods" / "broken"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("name = broken\nversion = 1.0.0\n")
    (mod / "voxels.json").write_text('{"format": 1,\n"blocks": {"a": {"light": 99}}}')
    for extra in ["--threads=1", "--check-config"]:
        assert "voxels.json:2" in start_and_fail(lab, extra)


def test_daemon_and_voxelctl_meet_in_the_default_directory(lab):
    daemon = lab.start(Daemon, Path(os.environ["HOME"], ".local/share/voxeld"), cwd="/").ready()
    assert "terrain base:planetoids" in run("voxelctl", "status").stdout
    assert f"voxel-bot --server {daemon.address}" in daemon.log


def test_a_second_daemon_on_the_world_is_refused_and_disturbs_nothing(lab, daemon):
    assert str(lab.user_dir) in start_and_fail(lab, status=1)
    assert daemon.json("players") == []


def test_a_port_in_use_is_named_and_fixes_no_seed(lab):
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        assert str(port) in start_and_fail(lab, "--port", port, status=1)
    assert lab.daemon().json("status")["terrain"] == "base:flat"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_tells_players_why_and_exits_0(lab, daemon, number):
    bot = lab.bot(daemon, "ann")
    bot.send("wait 600000")
    daemon.wait_for(daemon.players, "the bot to join")
    daemon.signal(number)
    daemon.wait()
    bot.wait(1)
    assert "stopping" in bot.log


def catches(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (number - 1) & 1


def test_signals_during_start_up_and_shutdown_leave_a_whole_world(lab):
    daemon = lab.start(Daemon, lab.user_dir, "--seed", 1)
    wait_until(lambda: catches(daemon.process, signal.SIGTERM), "the signal handler")
    wait_until(lambda: daemon.signal(signal.SIGTERM) or not daemon.running, "the exit")
    daemon.wait()
    assert lab.daemon(terrain=None).json("status")["terrain"] == "base:planetoids"


def test_a_signal_does_not_wait_for_a_full_generation_queue(lab):
    daemon = lab.daemon("--threads", 1, "--set", "server.view_distance=14",
                        "--set", "world.spawn_spots=100", terrain="base:planetoids")
    daemon.ctl("setblock", 5, 5, 5, "base:brick")
    lab.start(Process, "voxel-bot", "--server", daemon.address, "--user-dir", lab.folder / "bots",
              "--count", 20, "--seconds", 600)
    daemon.wait_for(lambda: daemon.json("status")["chunks_waiting"] > 5000, "a full queue")
    daemon.stop()
    run("voxel-world", "--user-dir", lab.user_dir, "check")
    assert lab.daemon(terrain=None).ctl("getblock", 5, 5, 5) == "base:brick"


def test_a_long_stall_is_not_made_up(daemon):
    stall = 3
    started = time.monotonic()
    before = daemon.json("status")["tick"]
    daemon.signal(signal.SIGSTOP)
    time.sleep(stall)
    daemon.signal(signal.SIGCONT)
    daemon.wait_steps(10)
    steps = daemon.json("status")["tick"] - before
    assert steps * 0.016 < time.monotonic() - started - stall + 0.5


def test_jumps_of_the_wall_clock_change_no_step_and_drop_nobody(lab):
    offset = lab.folder / "clock"
    offset.write_text("+0")
    daemon = lab.daemon(env=os.environ | {
        "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
        "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1",
        "NO_FAKE_STAT": "1",  # its stat() aborts in a worker that runs on during the exit
        "FAKETIME_DONT_FAKE_MONOTONIC": "1", "ASAN_OPTIONS": "verify_asan_link_order=0"})
    lab.bot(daemon, "ann").send("wait 600000")
    daemon.wait_for(daemon.players, "the bot to join")
    started = time.monotonic()
    before = daemon.json("status")["tick"]
    for jump in ["+1h", "-1h", "+0"]:
        (lab.folder / "next").write_text(jump)
        (lab.folder / "next").replace(offset)
        daemon.wait_steps(30)
    assert (daemon.json("status")["tick"] - before) * 0.016 < time.monotonic() - started + 0.5
    assert list(daemon.players()) == ["ann"]
