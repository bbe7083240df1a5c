"""The Python client, which shares no code with the server, plays with the daemon and a bot."""

import math
import re
import sys

import pytest

from harness import ROOT, Process


class Example(Process):
    def __init__(self, stem, daemon, name, user_dir):
        super().__init__(stem, sys.executable, ROOT / "tools" / "example_client.py",
                         daemon.address, name, user_dir)

    def expect(self, pattern, start=0):
        return self.wait_for(lambda: re.search(f"^{pattern}\n", self.output[start:], re.M), pattern)

    def ask(self, command, answer):
        start = len(self.output)
        assert self.process.stdin
        self.process.stdin.write(f"{command}\n")
        self.process.stdin.flush()
        return self.expect(answer, start)

    def block(self, at):
        return self.ask(f"block {at}", f"{at} is (.*)")[1]

    def place_of(self, command, prefix):
        return [float(n) for n in self.ask(command, f"{prefix} (.*)")[1].split()]

    def leave(self):
        self.process.communicate(timeout=30)
        self.process.stdin = None
        self.wait()


@pytest.fixture
def visit(lab, daemon):
    return lambda name="ada", home="ada": lab.start(Example, daemon, name, lab.folder / home)


@pytest.fixture
def ada(visit):
    client = visit()
    client.expect("joined as ada: Welcome to voxeld")
    return client


@pytest.fixture
def bo(lab, daemon):
    bot = lab.bot(daemon, "bo")
    bot.wait_event("ready")
    return bot


def test_it_reads_the_chunks_that_the_server_has(daemon, visit):
    daemon.ctl("setblock", -3, 2, -14, "base:stone")
    ada = visit()
    places = ["0 -1 0", "0 -2 0", "6 -1 6", "-3 2 -14", "-14 2 -3", "1 -20 1", "1 20 1"]
    seen = [ada.block(at) for at in places]
    assert seen == [daemon.ctl("getblock", *at.split()) for at in places]
    assert len(set(seen)) == 5


def test_it_walks_and_returns_to_where_it_left(daemon, ada, visit):
    ada.ask("walk -3.5 0 2.5", "arrived")
    assert math.dist(ada.place_of("where", "at"), (-3.5, 0, 2.5)) < 0.5
    assert math.dist(daemon.players()["ada"]["position"], (-3.5, 0, 2.5)) < 0.5
    ada.leave()
    daemon.wait_log("ada left")
    assert math.dist(visit().place_of("where", "at"), (-3.5, 0, 2.5)) < 0.5


def test_it_and_a_bot_see_each_other_build_and_chat(daemon, ada, bo):
    ada.ask("place -2 0 1 base:stone", "accepted")
    ada.ask("remove 2 -1 0", "accepted")
    ada.ask("place 20 0 0 base:stone", "refused: .+")
    assert ada.block("-2 0 1") == daemon.ctl("getblock", -2, 0, 1) == "base:stone"
    assert ada.block("2 -1 0") == daemon.ctl("getblock", 2, -1, 0) != ada.block("3 -1 0")
    ada.ask("say héllo there", "<ada> héllo there")
    bo.wait_event("chat", sender="ada", text="héllo there")
    bo.send("expect-block -2 0 1 base:stone", "place 0 1 -3 base:dirt", "say built")
    ada.expect("<bo> built")
    assert ada.block("0 1 -3") == "base:dirt"
    bo.finish()


def test_it_follows_a_bot_until_that_leaves(daemon, ada, bo):
    ada.expect("bo is in view")
    bo.send("expect-player ada", "walk-to 3.5 0 -2.5")
    bo.wait_event("step", step="walk-to", ok=True)
    ada.wait_for(lambda: math.dist(ada.place_of("who", "sees bo at"),
                                   daemon.players()["bo"]["position"]) < 0.02, "bo's new place")
    bo.finish()
    ada.expect("bo is gone")
    ada.ask("who", "sees nobody")


def test_its_last_words_arrive(daemon, ada):
    ada.process.stdin.write("say farewell\n")
    ada.leave()
    daemon.wait_log("<ada> farewell")


def test_its_name_belongs_to_its_key(lab, daemon, ada, visit):
    key_file = lab.folder / "ada" / "player.key"
    assert f"public {daemon.players()['ada']['key']}\n" in key_file.read_text()
    assert key_file.stat().st_mode & 0o777 == 0o600
    other = visit(home="other")
    other.wait(1)
    assert "(name_taken)" in other.output


def test_it_refuses_a_changed_server_key_and_a_damaged_key_file(lab, daemon, ada, visit):
    ada.leave()
    known, key = lab.folder / "ada" / "known_servers", daemon.json("status")["key"]
    assert known.read_text() == f"voxeld-known-servers 1\n{daemon.address} {key}\n"
    for path, old, complaint in ((known, key, "has changed"),
                                 (known.with_name("player.key"), "secret", "is damaged")):
        changed = path.read_text().replace(old, old[::-1])
        path.write_text(changed)
        client = visit()
        client.wait(1)
        assert complaint in client.output and str(path) in client.output
        assert path.read_text() == changed


def test_bad_commands_are_explained_and_the_visit_goes_on(ada):
    ada.ask("dance", "cannot dance: not a command.*")
    ada.ask("walk nan 0 0", "cannot .*outside the world")
    ada.ask("place 1 0 1 base:nothing", "cannot .*no such block type")
    ada.ask("say " + "é" * 201, "cannot .*at most 400 bytes.*")
    ada.ask("say still here", "<ada> still here")
