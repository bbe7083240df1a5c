"""`tools/dev cluster`: the example server's three parts on three servers."""

import json
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import BIN, PATIENCE, ROOT, SANITIZER_REPORT, run
from test_crystals import play
from test_example import TO_CRYSTALS, TO_SURVIVAL, complaints


class Example:
    def __init__(self, folder):
        self.folder = folder
        self.command = [sys.executable, "-B", ROOT / "tools/cluster/example.py", "--dir", folder,
                        "--programs", BIN, "--port", "0", "--set", "server.view_distance=2",
                        "--set", "scripts.budget_ms=250"]
        self.process = None

    def start(self):
        """Returns the lobby, by what it says about joining."""
        self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, text=True)
        said = ""
        while "Ctrl-C" not in said:
            said += (line := self.process.stdout.readline())
            assert line, said
        return SimpleNamespace(address=re.search(r"play --server (\S+)", said)[1])

    def ctl(self, server, *words):
        return run("voxelctl", "--user-dir", self.folder / server, *words).stdout

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0
        assert "database system is shut down" in (self.folder / "postgres.log").read_text()
        for server in ("lobby", "survival", "crystals"):
            log = (self.folder / f"{server}.log").read_text()
            assert not SANITIZER_REPORT.search(log) and not complaints(SimpleNamespace(log=log))


@pytest.fixture
def example():
    # The user postgres cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o711)
        example = Example(Path(folder))
        yield example
        if example.process and example.process.poll() is None:
            example.stop()


def test_a_bot_walks_through_the_portals_and_its_things_outlast_a_restart(lab, example):
    ada = lab.bot(example.start(), "ada", "--timeout", 60)
    second = subprocess.run(example.command, capture_output=True, text=True, timeout=PATIENCE)
    assert second.returncode == 1 and "is running in" in second.stderr

    play(ada, "expect-world lobby", "expect-name-tag Survival", TO_SURVIVAL,
         "expect-server survival", "expect-world survival", "expect-graphic survival:food",
         "expect-name-tag To the lobby")
    example.ctl("survival", "give", "ada", "base:dirt", 3)
    portals = example.ctl("survival", "--world", "survival", "portal", "list")
    way_back = re.search("at (.*) leads to the server lobby", portals)[1]
    play(ada, f"walk-to {way_back}", "expect-server lobby", "expect-hud lobby:hint")

    def position():
        return json.loads(example.ctl("lobby", "--json", "players"))[0]["position"]
    ada.wait_for(lambda: position()[2] < 0, "the spawn, and not the portal that she left by")
    play(ada, TO_CRYSTALS, "expect-server crystals", "expect-chat You are on team",
         "command lobby", "expect-server lobby")
    ada.finish()
    example.stop()

    ada = lab.bot(example.start(), "ada", "--timeout", 60)
    play(ada, "expect-world lobby")
    ada.wait_for(lambda: position()[2] < 0, "the spawn")
    play(ada, TO_SURVIVAL, "expect-server survival", "expect-item base:dirt 3")
    ada.finish()
