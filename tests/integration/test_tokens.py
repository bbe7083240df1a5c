"""Tokens, logins, events and samples, on the daemon's socket for voxel-web."""

import json
import re
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

from harness import wait_until
from recordings import replay
from test_mods import write_mod
from test_noise import varint
from worlds import tool

SECRET = r"vxt_[0-9a-f]{48}"
URL = ("--set", "web.url=https://example.org/")
MOD = {"mod.conf": "version = 1.0.0\n", "main.js": """
import { registerCommand } from "voxeld";
registerCommand("caller", { usage: "[WORD]", help: "Names you",
  run: (player) => player ? `${player.name} ${player.may("moderate")}` : "operator" });
"""}


def take_varint(data):
    shift = number = 0
    for used, byte in enumerate(data, 1):
        number |= (byte & 0x7f) << shift
        shift += 7
        if byte < 0x80:
            return number, data[used:]
    raise AssertionError("a cut number")


def ask(daemon, token, *words):
    """The JSON of the answer, whatever the outcome."""
    parts = [str(word).encode() for word in (*(("--token", token) if token else ()), *words)]
    frame = b"\1\0" + varint(len(parts)) + b"".join(varint(len(part)) + part for part in parts)
    with socket.socket(socket.AF_UNIX) as peer:
        peer.settimeout(60)
        peer.connect(str(daemon.user_dir / "web" / "control.sock"))
        peer.sendall(struct.pack("<I", len(frame)) + frame)
        with peer.makefile("rb") as stream:
            while (frame := stream.read(struct.unpack("<I", stream.read(4))[0]))[1] != 2:
                pass
    size, rest = take_varint(frame[3:])
    size, rest = take_varint(rest[size:])
    return json.loads(rest[:size])


def error(daemon, token, *words):
    answer = ask(daemon, token, *words)
    return answer.get("error") if isinstance(answer, dict) else None


def make(daemon, role, name=None):
    return daemon.ctl("token", "create", name or role, role)


def log_in(daemon, *player):
    link = daemon.ctl("login", *player).partition("#")[2]
    return ask(daemon, link, "login", "redeem")["token"]


def join(lab, daemon, name):
    bot = lab.bot(daemon, name)
    daemon.wait_log(f"{name} joined")
    return bot


def test_a_token_has_its_role_lasts_over_a_restart_and_ends(lab):
    daemon = lab.daemon()
    admin, builder = make(daemon, "admin"), make(daemon, "builder")
    brief = daemon.ctl("token", "create", "brief", "admin", "1s")
    assert re.fullmatch(SECRET, admin)
    assert "exists" in daemon.ctl("token", "create", "Admin", "admin", status=1)
    for token in None, "vxt_" + "0" * 48, "x":
        assert error(daemon, token, "help") == "unauthenticated"
    assert error(daemon, builder, "status") == error(daemon, admin, "stop") == "refused"
    daemon.ctl("world", "create", "other", "base:flat")
    assert error(daemon, builder, "--world", "other", "getblock", 0, 0, 0) is None
    guest = make(daemon, "player")
    for world in "other", "none":
        assert error(daemon, guest, "--world", world, "whoami") == "refused"
        assert error(daemon, None, "--world", world, "map", "info") == "unauthenticated"
    ask(daemon, guest, "logout")
    assert error(daemon, admin, "level", "save", "a") == "refused"
    assert error(daemon, builder, "setblock", 1, 30, 1, "base:stone") is None
    assert daemon.json("history", 1, 30, 1)[0]["who"] == "token:builder"
    assert ("token:builder", "[web] setblock 1 30 1 base:stone") in [
        (entry["who"], entry["action"]) for entry in daemon.json("audit")]
    child = ask(daemon, admin, "token", "create", "child", "moderator", "1y")
    assert child["until"] == daemon.json("token", "list")[0]["until"]
    daemon.ctl("token", "revoke", builder, status=1)
    wait_until(lambda: error(daemon, brief, "whoami") == "unauthenticated", "the token's end")
    daemon.stop()
    assert builder not in daemon.log
    assert all(builder.encode() not in file.read_bytes()
               for file in (lab.user_dir / "world").iterdir())
    tool(lab.user_dir, "check")

    daemon = lab.daemon()
    assert ask(daemon, child["token"], "whoami")["role"] == "moderator"
    assert daemon.json("token", "revoke", "admin") == {"revoked": 2}
    assert error(daemon, child["token"], "whoami") == "unauthenticated"
    assert ask(daemon, builder, "logout") == {}
    assert daemon.json("token", "list") == []


def test_logins_follow_the_player_and_a_recording_holds_no_secret(lab):
    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording)
    assert "no voxel-web" in daemon.ctl("login", status=1)
    assert error(daemon, None, "web", "announce", "javascript:1") == "invalid"
    assert ask(daemon, None, "web", "announce", "http://127.0.0.1:4080") == {}
    ann = join(lab, daemon, "ann")
    ann.send("command login")
    url = ann.wait_event("command")["result"]["url"]
    link = re.fullmatch(f"http://127.0.0.1:4080/login#({SECRET})", url)[1]
    ann.finish()
    assert error(daemon, link, "whoami") == "refused"
    session = ask(daemon, link, "login", "redeem")["token"]
    assert error(daemon, link, "login", "redeem") == "unauthenticated"
    assert error(daemon, session, "players") == error(daemon, session, "login") == "refused"

    daemon.ctl("role", "grant", "moderator", "server.tokens")
    daemon.ctl("role", "assign", "ann", "moderator")
    assert error(daemon, session, "setblock", 1, 30, 1, "base:stone") is None
    assert error(daemon, session, "token", "create", "high", "admin") == "refused"
    own = ask(daemon, session, "token", "create", "own", "builder")["token"]
    assert error(daemon, own, "setblock", 2, 30, 1, "base:stone") is None
    daemon.ctl("role", "assign", "ann", "builder")
    assert error(daemon, own, "whoami") == "unauthenticated"
    last = ask(daemon, session, "events", "now")["last"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(error, daemon, session, "events", last, "chat")
        daemon.ctl("ban", "ann")
        assert waiting.result() == "unauthenticated"
    daemon.wait_steps(70)
    daemon.ctl("unban", "ann")
    assert error(daemon, session, "whoami") == "unauthenticated"
    operator = log_in(daemon)
    assert ask(daemon, operator, "whoami")["role"] == "admin"
    for words in ("backups", "create"), ("backups",), ("samples",), ("events",):
        assert error(daemon, operator, *words) is None
    daemon.stop()
    assert not re.search(SECRET, daemon.log)
    assert not re.search(SECRET.encode(), recording.read_bytes())
    assert replay(recording)["complete"]


def test_every_command_answers_a_caller_who_is_not_in_the_game(lab):
    write_mod(lab, "callers", MOD)
    daemon = lab.daemon(*URL)
    join(lab, daemon, "ann").finish()
    join(lab, daemon, "bob")
    daemon.ctl("role", "assign", "ann", "moderator")
    callers = [make(daemon, "admin"), make(daemon, "player"), log_in(daemon, "ann")]
    assert [ask(daemon, token, "caller")["text"] for token in callers] == [
        "operator", "token:player false", "ann true"]
    values = {"PLAYER": "bob", "ACTOR": "bob", "TARGET": "cy", "ID": "base:stone",
              "ROLE": "builder",
              "SPAN": "1h", "NAME": "main", "ITEM": "base:stone", "CLASS": "base:critter"}
    for token in callers:
        commands = ask(daemon, token, "commands")
        assert ("caller", "[WORD]") in [(each["name"], each["usage"]) for each in commands]
        for command in commands:
            assert command["permission"] != "operator" and "FILE" not in command["usage"]
            if command["name"] not in ("logout", "profile", "restart", "shutdown"):
                usage = command["usage"].partition("[")[0].split()
                words = [*command["name"].split(), *(values.get(word, 1) for word in usage)]
                assert error(daemon, token, *words) != "unauthenticated", words
    wait_until(lambda: error(daemon, callers[1], "whoami") == "rate_limited", "the limit")
    assert error(daemon, make(daemon, "player", "other"), "whoami") is None


def test_events_are_filtered_and_resume(lab):
    write_mod(lab, "callers", MOD)
    daemon = lab.daemon()
    tokens = {role: make(daemon, role) for role in ("admin", "moderator", "player")}
    start = ask(daemon, tokens["admin"], "events", "now")["last"]
    ann = join(lab, daemon, "ann")
    ann.send("say hello <b>", "command msg ann a private word")
    ann.finish()
    daemon.wait_log("ann left")
    ask(daemon, tokens["admin"], "events", "now")
    daemon.ctl("setblock", -1, 30, 17, "base:stone")
    daemon.ctl("reload-mod", "callers")
    daemon.wait_steps(20)
    seen = {role: ask(daemon, token, "events", start) for role, token in tokens.items()}
    kinds = {role: {event["kind"] for event in batch["events"]} for role, batch in seen.items()}
    assert kinds["player"] == {"chat"}
    assert kinds["moderator"] == {"chat", "join", "leave", "chunks"}
    assert kinds["admin"] == kinds["moderator"] | {"log", "audit", "mods"}
    assert not seen["admin"]["missed"] and "private" not in json.dumps(seen)
    assert "127.0.0.1" not in json.dumps(seen["moderator"])
    assert [[-1, 1, 1]] in [event.get("chunks") for event in seen["moderator"]["events"]]
    assert ("ann", "hello <b>") in [(each["name"], each["text"])
                                    for each in ask(daemon, tokens["player"], "events")["events"]]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ask, daemon, tokens["player"], "events", seen["player"]["last"])
        daemon.ctl("say", "news")
        assert [event["text"] for event in waiting.result()["events"]] == ["news"]
    assert error(daemon, tokens["player"], "events", "12") == "usage"
    samples = wait_until(
        lambda: (got := ask(daemon, tokens["moderator"], "samples"))["time"] and got,
        "a sample")
    assert len(samples["mods"]["callers"]) == len(samples["step_ms"]) == len(samples["time"])
    assert 0 < samples["step_ms"][0] <= samples["step_max_ms"][0]
    daemon.stop()
    assert ask(lab.daemon(), tokens["player"], "events", start)["missed"]


def test_the_newest_backups_are_kept(lab):
    daemon = lab.daemon("--set", "backup.keep=2")
    admin, folder = make(daemon, "admin"), lab.user_dir / "backups"
    assert ask(daemon, admin, "backups") == []
    assert error(daemon, make(daemon, "moderator"), "backups", "create") == "refused"
    folder.mkdir()
    old = ["server-20200101T000000Z.backup", "server-20200102T000000Z.backup"]
    for name in (*old, "mine.backup"):
        (folder / name).write_text("old")
    made = ask(daemon, admin, "backups", "create")["file"]
    assert [each["name"] for each in ask(daemon, admin, "backups")] == [made, old[1]]
    assert {file.name for file in folder.iterdir()} == {made, old[1], "mine.backup"}
    tool(lab.folder / "restored", "restore", folder / made)
