"""Somebody on the path replays, alters and reflects the messages of a real client."""

import collections
import re

import pytest

from relay import Relay
from test_docs import decode, encode
from test_noise import HANDSHAKE, JOIN, MAIN, STATE, Stranger, varint

RELIABLE, UNRELIABLE, FRAGMENT = 6, 7, 8
# ENet's commands. The two that hold a whole message end with its length.
COMMAND_SIZES = {1: 8, 2: 48, 3: 44, 4: 8, 5: 4, RELIABLE: 6, UNRELIABLE: 8, FRAGMENT: 24, 10: 12,
                 11: 16}
COMMAND_REPLY = 67


class Meddler(Relay):
    """Notes each whole message, and passes on what its route's entry in `edits` makes of it."""

    def __init__(self, daemon):
        super().__init__(daemon.port, delay=0, jitter=0, loss=0)
        self.seen = collections.defaultdict(list)
        self.edits = {}

    def rewrite(self, datagram, to_server):
        header_size = 4 if datagram[0] & 0x80 else 2
        result, rest = datagram[:header_size], datagram[header_size:]
        while rest:
            kind = rest[0] & 15
            command, rest = rest[:COMMAND_SIZES[kind]], rest[COMMAND_SIZES[kind]:]
            length = {RELIABLE: command[4:], UNRELIABLE: command[6:], FRAGMENT: command[6:8]}
            size = int.from_bytes(length.get(kind, b""), "big")
            message, rest = rest[:size], rest[size:]
            if kind in (RELIABLE, UNRELIABLE):
                message = self.meddle((to_server, command[1]), message)
                command = command[:-2] + len(message).to_bytes(2, "big")
            result += command + message
        return result

    def meddle(self, route, message):
        if route in self.edits:
            return self.edits[route](message)
        if message not in self.seen[route]:
            self.seen[route].append(message)
        return message


def flip(message):
    middle = len(message) // 2
    return message[:middle] + bytes([message[middle] ^ 1]) + message[middle + 1:]


def builder(lab, meddler):
    """A bot whose latest reliable message has placed a block."""
    bot = lab.bot(meddler, "ada", "--timeout", 60, "--view-distance", 2)
    bot.send("place 2 0 0 stone", "wait-saved")
    bot.wait_event("saved")
    return bot


@pytest.mark.parametrize("trick", ["replayed", "altered", "cut", "reflected", "moved"])
def test_the_server_refuses_a_message_that_is(lab, daemon, trick):
    with Meddler(daemon) as meddler:
        bot = builder(lab, meddler)
        daemon.ctl("setblock", 2, 0, 0, "air")
        seen = meddler.seen
        meddler.edits[True, MAIN] = {
            "replayed": lambda _: seen[True, MAIN][-1], "altered": flip,
            "cut": lambda message: message[:-1], "reflected": lambda _: seen[False, MAIN][-1],
            "moved": lambda _: seen[True, STATE][0][1:]}[trick]
        bot.send("place 3 0 0 stone")
        bot.wait(status=1)
    daemon.wait_log("ada left: channel 0: ")
    assert [daemon.ctl("getblock", x, 0, 0) for x in (2, 3)] == ["base:air"] * 2


@pytest.mark.parametrize("trick", ["replayed", "altered", "reflected"])
def test_a_client_refuses_a_message_that_is(lab, daemon, trick):
    with Meddler(daemon) as meddler:
        bot = builder(lab, meddler)
        seen = meddler.seen
        meddler.edits[False, MAIN] = {
            "replayed": lambda _: seen[False, MAIN][-1], "altered": flip,
            "reflected": lambda _: seen[True, MAIN][-1]}[trick]
        daemon.ctl("say", "hello")
        assert "channel 0: " in bot.wait_event("closed")["reason"]
    assert not bot.events("chat")


def test_replayed_inputs_move_nobody_and_altered_ones_end_the_visit(lab, daemon):
    with Meddler(daemon) as meddler:
        bot = builder(lab, meddler)
        bot.send("walk-to 0.5 0 3.5", "wait 500", "status")
        bot.wait_event("status")
        daemon.wait_steps(30)
        place = daemon.players()["ada"]["position"]
        walk = list(meddler.seen[True, STATE])
        meddler.edits[True, STATE] = lambda message: walk.pop(0) if walk else message
        daemon.wait_for(lambda: not walk, "the whole walk to be sent again")
        assert daemon.players()["ada"]["position"] == place
        meddler.edits[True, STATE] = flip
        daemon.wait_log("ada left: channel 1: ")


def test_a_recorded_visit_does_not_log_in_again(lab, daemon):
    with Meddler(daemon) as meddler:
        builder(lab, meddler).finish()
    first, *rest = meddler.seen[True, MAIN]
    thief = Stranger(daemon)
    thief.send_raw(MAIN, first)
    thief.wait(lambda: thief.messages, "the second handshake message")
    for message in rest:
        thief.send_raw(MAIN, message)
    assert thief.wait_closed() == HANDSHAKE
    assert daemon.log.count("ada joined") == 1


def test_not_even_an_admin_is_sent_the_seed(lab):
    seed = 0x1d5c_93a7_64e8_2fb1
    daemon = lab.daemon("--set", "players.commands_per_second=60", "--set", "spawner.enabled=true",
                        terrain="base:planetoids", seed=seed)
    admin = Stranger(daemon).shake_hands()
    admin.send(MAIN, encode("login", features=15, name=b"ada", view_distance=3, language=b""))
    admin.wait_packet(JOIN)
    daemon.ctl("role", "assign", "ada", "admin")
    lines = [each["name"] + " 0 0 0" * each["usage"].startswith("X Y Z")
             for each in daemon.json("help")]
    for number, line in enumerate(lines, 1):
        admin.send(MAIN, encode("command", number=number, line=line.encode()))
        admin.wait(lambda: admin.open_messages() or number == sum(
            kind == COMMAND_REPLY for kind, _ in admin.packets), line)
    replies = [decode("command_reply", body) for kind, body in admin.packets
               if kind == COMMAND_REPLY]
    assert sum(not reply["error"] for reply in replies) > 30
    heard = b"".join(body for _, body in admin.packets)
    for form in (seed.to_bytes(8, "little"), seed.to_bytes(8, "big"), varint(seed),
                 str(seed).encode()[:15], f"{seed:x}".encode()):
        assert not re.search(re.escape(form), heard, re.I)
