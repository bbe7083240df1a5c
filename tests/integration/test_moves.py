"""Clients are moved between worlds by the real daemon."""

import pytest

from test_example_client import Example


@pytest.fixture
def worlds(lab, daemon):
    """`main` and `other` have different blocks at 2 0 2, and the bot `host` is in `other`."""
    daemon.ctl("world", "create", "other", "base:flat")
    daemon.ctl("setblock", 2, 0, 2, "base:stone")
    daemon.ctl("--world", "other", "setblock", 2, 0, 2, "base:dirt")
    host = lab.bot(daemon, "host")
    host.wait_event("ready")
    daemon.ctl("world", "send", "host", "other")
    host.wait_event("world", name="other")
    return daemon


def test_a_bot_goes_on_with_its_script(lab, worlds):
    bot = lab.bot(worlds, "ada", "--cache")
    bot.send("expect-world main", "expect-block 2 0 2 stone", "walk -1 0 0 10000",
             "expect-world OTH*", "expect-block 2 0 2 dirt", "expect-player host",
             "remove 2 0 2", "status")
    bot.wait_event("step", step="expect-block")
    worlds.ctl("world", "send", "ada", "other")
    bot.finish()
    assert [event["name"] for event in bot.events("world")] == ["main", "other"]
    assert bot.events("status", world="other")

    bot = lab.bot(worlds, "ada", "--cache")
    bot.send("expect-world other", "expect-block 2 0 2 air")
    bot.finish()


def test_a_client_without_features_is_carried_along(lab, worlds):
    ada = lab.start(Example, worlds, "ada", lab.folder / "ada")
    assert ada.block("2 0 2") == "base:stone"
    worlds.ctl("world", "send", "ada", "other")
    ada.expect("host is in view")
    assert ada.block("2 0 2") == "base:dirt"
    worlds.ctl("world", "send", "ada", "main")
    ada.expect("host is gone")
    ada.wait_for(lambda: ada.block("2 0 2") == "base:stone", "the block of main")
    ada.ask("who", "sees nobody")
    ada.leave()
