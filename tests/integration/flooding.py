"""Floods of a daemon on 127.0.0.1, and what its players see meanwhile."""

import os
import random
import socket
import threading
import time

import enet

from gauges import usage
from harness import wait_until
from test_docs import decode, encode
from test_metrics import port_of, samples
from test_noise import MAIN, Stranger
from test_query import INFO, PLAYERS, UNPROVEN

SETTINGS = ["--set", "metrics.enabled=true", "--set", "metrics.port=0",
            "--set", "server.view_distance=3"]
MAX_SECONDS = 120  # a flood ends by itself, whatever becomes of its test
BATCHES_PER_SECOND = 100
BLOCK_TYPE, VERIFY_CONNECT = 34, 3
# ENet's connect command, up to its random id, and the protocol version that follows that.
CONNECT = bytes.fromhex("8fff 0000 82ff0001 0000 ffff 00000578 00010000 00000003"
                        "00000000 00000000 00001388 00000002 00000002")
VERSION = bytes([0, 0, 0, 1])


class Flood:
    """Sends `rate` of something each second, from a thread, inside a `with`."""

    evidence: str  # a metric that rises when the flood is met

    def __init__(self, daemon, rate):
        self.daemon, self.rate = daemon, rate
        self.sent = 0
        self.random = random.Random(1)
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.run)
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.settimeout(MAX_SECONDS)
        self.socket.connect(("127.0.0.1", daemon.port))
        self.prepare()

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *failure):
        lasted = self.thread.is_alive()
        self.stopping.set()
        self.thread.join()
        self.socket.close()
        self.leave()
        assert lasted or failure[0], "the flood ended too soon"

    def prepare(self):
        pass

    def leave(self):
        pass

    def datagram(self):
        raise NotImplementedError

    def send(self, count):
        for _ in range(count):
            self.socket.send(self.datagram())
        self.sent += count

    def run(self):
        """Time lost to a busy machine is not made up."""
        due = time.monotonic()
        for _ in range(MAX_SECONDS * BATCHES_PER_SECOND):
            self.send(self.rate // BATCHES_PER_SECOND)
            due = max(due + 1 / BATCHES_PER_SECOND, time.monotonic())
            if self.stopping.wait(due - time.monotonic()):
                return


class Junk(Flood):
    evidence = 'voxeld_refusals_total{what="datagram",cause="junk"}'

    def prepare(self):
        self.stock = [self.random.randbytes(self.random.randint(1, 1400)) for _ in range(997)]

    def datagram(self):
        self.stock.append(self.stock.pop(0))
        return self.stock[0]


class Oversized(Junk):
    """The smallest are still read; the others are over ENet's buffer."""

    evidence = "voxeld_socket_errors_total"

    def prepare(self):
        self.stock = [self.random.randbytes(size) for size in (4000, 4097, 9000, 65507) * 4]


class HalfOpen(Flood):
    evidence = 'voxeld_refusals_total{what="connection",cause="half_open"}'

    def prepare(self):
        self.socket.send(self.datagram())
        assert self.socket.recv(2000)[4] & 15 == VERIFY_CONNECT

    def datagram(self):
        return CONNECT + self.random.randbytes(4) + VERSION


class Queries(Junk):
    evidence = 'voxeld_refusals_total{what="query",cause="limit"}'

    def prepare(self):
        self.socket.send(UNPROVEN)
        challenge = self.socket.recv(2000)[5:]
        self.stock = [INFO, UNPROVEN, INFO + challenge, PLAYERS + challenge]


class Handshakes(Flood):
    """Connects and goes silent, three times in four after a first handshake message."""

    evidence = 'voxeld_refusals_total{what="login",cause="busy"}'

    def prepare(self):
        self.host = enet.Host(None, 256, 3, 0, 0)
        self.address = enet.Address(b"127.0.0.1", self.daemon.port)
        self.peers = []

    def send(self, count):
        connected = []
        while (event := self.host.service(0)).type != enet.EVENT_TYPE_NONE:
            if event.type == enet.EVENT_TYPE_CONNECT:
                connected.append(event.peer)
                self.sent += 1
                if self.sent % 4:
                    event.peer.send(MAIN, enet.Packet(os.urandom(96), enet.PACKET_FLAG_RELIABLE))
        self.host.flush()
        for peer in connected:
            peer.reset()
        self.peers = [peer for peer in self.peers if peer.state == enet.PEER_STATE_CONNECTING]
        for _ in range(min(count, 200 - len(self.peers))):
            self.peers.append(self.host.connect(self.address, 3, 1))
        self.host.flush()


class Mob(Flood):
    """Players who each send as many requests as they can without being disconnected."""

    EACH = 100

    def prepare(self):
        self.members = []
        for number in range(self.rate // self.EACH):
            self.members.append(Stranger(self.daemon).join(f"mob-{number}".encode()))
            self.listen()

    def listen(self):
        for member in self.members:
            member.wait(lambda: True, "nothing")
            assert member.reason is None
            member.messages.clear()

    def send(self, count):
        for number, member in enumerate(self.members):
            member.send(MAIN, self.request(number, self.sent // count))
        self.listen()
        self.sent += count

    def request(self, member, turn):
        raise NotImplementedError

    def leave(self):
        for member in self.members:
            member.peer.disconnect_now(1)


class Chat(Mob):
    evidence = 'voxeld_refusals_total{what="chat",cause="limit"}'

    def request(self, member, turn):
        return encode("say", text=b"x" * 400)


class Edits(Mob):
    """Each places and removes one block overhead."""

    evidence = 'voxeld_refusals_total{what="edit",cause="limit"}'

    def prepare(self):
        super().prepare()
        types = [decode("block_type", body) for kind, body in self.members[0].packets
                 if kind == BLOCK_TYPE]
        self.stone = next(each["number"] for each in types
                          if each["description"].startswith(b"\x0abase:stone"))
        players = self.daemon.players()
        feet = [players[f"mob-{number}"]["position"] for number in range(len(self.members))]
        self.places = [(int(x // 1), 4, int(z // 1)) for x, _, z in feet]

    def request(self, member, turn):
        if turn % 2:
            return encode("remove", request=turn + 1, at=self.places[member])
        return encode("place", request=turn + 1, at=self.places[member], block=self.stone)


class Witnesses:
    """A player who was there before the floods, and newcomers."""

    def __init__(self, lab, daemon):
        self.lab, self.daemon = lab, daemon
        self.resident = self.join("resident")
        daemon.ctl("teleport", "resident", 20.5, 0, 0.5)
        self.resident.wait_event("warped")
        self.newcomers = 0

    def join(self, name):
        bot = self.lab.bot(self.daemon, name, "--timeout", 60)
        bot.wait_event("ready")
        return bot

    def build(self):
        goal = len(self.resident.events("step", ok=True)) + 3
        self.resident.send("place 22 0 0 stone", "remove 22 0 0", "wait-saved")
        self.resident.wait_for(lambda: len(self.resident.events("step", ok=True)) == goal,
                               "the resident's edits")

    def admit(self):
        self.newcomers += 1
        self.join(f"newcomer-{self.newcomers}").finish()


def readings(daemon):
    return {**samples(port_of(daemon)), **usage(daemon), "log": daemon.log_path.stat().st_size}


def wait_until_met(flood, before):
    def met():
        assert flood.thread.is_alive()
        return readings(flood.daemon).get(flood.evidence, 0) > before.get(flood.evidence, 0)
    wait_until(met, flood.evidence)


def log_allowance(before, after):
    """Bytes: a burst of 200 lines of chat, and 20 a second, outweighs every other kind of line."""
    return 500 * (200 + 20 * (after["voxeld_uptime_seconds"] - before["voxeld_uptime_seconds"]))
