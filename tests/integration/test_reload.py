"""Changing server.conf under a running daemon, and the console."""

import json
import os
import pty
import signal
import subprocess

import pytest

from harness import BIN, ROOT, run, wait_until


def write_config(lab, text):
    lab.user_dir.mkdir(exist_ok=True)
    (lab.user_dir / "server.conf").write_text(text)


def test_the_shipped_config_is_the_settings_table():
    assert (ROOT / "config/server.conf").read_text() == run("voxeld", "--default-config").stdout


def test_a_reload_applies_live_settings_and_names_the_rest(lab):
    write_config(lab, "[server]\nmax_players = 1\nmotd = old\n[players]\npvp = yes\n")
    daemon = lab.daemon()
    ada = lab.bot(daemon, "ada")
    ada.wait_event("ready")
    lab.bot(daemon, "bo").wait_log("full")
    write_config(lab, "[server]\nmax_players = 300\nthreads = 9\n"
                      "[players]\nreach = 5\npvp = TRUE\n")
    assert daemon.json("reload") == {"changed": ["server.motd", "server.max_players"],
                                     "needs_restart": ["players.reach"],
                                     "overridden": ["server.threads"]}
    assert daemon.json("status")["motd"] == "Welcome to voxeld"
    assert "players.reach needs a restart" in daemon.ctl("reload")
    # More than the port was opened for.
    swarm = run("voxel-bot", "--server", daemon.address, "--count", 180, "--seconds", 0.1, "--json",
                "--view-distance", 2, "--timeout", 60, "--user-dir", lab.folder / "swarm")
    assert json.loads(swarm.stdout)["joined"] == 180
    ada.finish()


def test_a_bad_or_missing_file_changes_nothing(lab, daemon):
    write_config(lab, "[server]\nmotd = new\nview_distance = 99\n")
    assert "server.conf:3: server.view_distance" in daemon.ctl("reload", status=1)
    (lab.user_dir / "server.conf").unlink()
    assert "nothing was changed" in daemon.ctl("reload", status=1)
    assert daemon.json("status")["motd"] == "Welcome to voxeld"


def test_sighup_reloads_the_named_file(lab):
    config = lab.folder / "other.conf"
    config.write_text("")
    daemon = lab.daemon("--config", config)
    config.write_text("[server]\nmotd = 1\nmtod = 2\n")
    daemon.signal(signal.SIGHUP)
    daemon.wait_log(r"error: .*other\.conf:3: unknown setting")
    config.write_bytes(b'\xef\xbb\xbf[Server]\r\n  MOTD = "by signal" ; note\r\n')
    daemon.signal(signal.SIGHUP)
    daemon.wait_log("reloaded")
    assert daemon.json("status")["motd"] == "by signal"
    assert [(entry["who"], entry["outcome"]) for entry in daemon.json("audit")] == [
        ("[SIGHUP]", "invalid"), ("[SIGHUP]", "done")]


@pytest.fixture
def console(lab):
    """A daemon on a terminal: its process, and a function that types and awaits an answer."""
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    process = subprocess.Popen([BIN / "voxeld", "--user-dir", lab.user_dir, "--port", "0", "--bind",
                                "127.0.0.1", "--set", "world.terrain=base:flat"],
                               stdin=theirs, stdout=theirs, stderr=theirs, cwd=lab.folder)

    def ask(keys, words):
        seen = bytearray()

        def answered():
            try:
                seen.extend(os.read(ours, 65536))
            except BlockingIOError:
                pass
            return words.encode() in seen
        os.write(ours, keys.encode())
        wait_until(answered, words)

    ask("", "type commands here")
    yield process, ask
    process.kill()
    process.wait()
    os.close(ours)
    os.close(theirs)


def test_the_console_runs_commands(lab, console):
    process, ask = console
    ask("help\n", "List the players who are online")
    ask("\n/setblock 0 9 0 stone\n", "set 0 9 0 to base:stone")
    ask("--json getblock 0 9 0\n", '"id": "base:stone"')
    ask("statsu\n", 'the nearest is "status"')
    ask('level save "my level.json"\naudit\n', '[console]: level save "my level.json" (done)')
    assert (lab.folder / "my level.json").exists()
    ask("stop\n", "saved and stopped")
    assert process.wait(60) == 0


def test_closing_the_console_leaves_the_server_running(lab, console):
    process, ask = console
    ask("\x04", "the console is closed")
    run("voxelctl", "--user-dir", lab.user_dir, "stop")
    assert process.wait(60) == 0
