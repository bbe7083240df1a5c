#!/usr/bin/python3
"""A small voxeld client, written from docs/clients/protocol.md alone. It asks for no features.

It prints what it sees, and obeys lines on standard input until that ends:
  say TEXT    walk X Y Z    place X Y Z ID    remove X Y Z    block X Y Z    where    who
"""

import argparse
import io
import itertools
import math
import os
import select
import struct
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import enet
import zstandard
from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.keypair import KeyPair
from dissononce.dh.x25519.private import PrivateKey
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.exceptions.decrypt import DecryptFailedException
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.XX import XXHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState

VERSION, DEFAULT_PORT, PLAYER_LEFT = 1, 26800, 1
MAIN, STATE, CHANNELS = 0, 1, 3
LOGIN, INPUT, PLACE, REMOVE, SAY = 1, 2, 4, 5, 6
MAX_NAME_BYTES, MAX_SAY_BYTES, MAX_FRAME_BYTES = 32, 400, 24578
VIEW_DISTANCE = 2  # chunks
INPUT_LEAD = 4  # steps
PATIENCE = 10  # seconds

Cell = tuple[int, ...]  # x, y, z of a block or a chunk
Point = tuple[float, ...]  # x, y, z in metres


class Ended(Exception):
    """The visit cannot go on."""


def show(text: str) -> None:
    """Text from the network must not drive the terminal."""
    print("".join(c if c.isprintable() else "?" for c in text), flush=True)


def spell(point: Point) -> str:
    return " ".join(f"{n:.2f}" for n in point)


# Packets and types

def varint(n: int) -> bytes:
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def ivec3(cell: Cell) -> bytes:
    return b"".join(varint(2 * n if n >= 0 else -2 * n - 1) for n in cell)


def blob(data: bytes) -> bytes:
    return varint(len(data)) + data


def packet(kind: int, *fields: bytes) -> bytes:
    return varint(kind) + blob(b"".join(fields))


def string(text: str, limit: int) -> bytes:
    """The server would end the connection over a string that is too long or holds a NUL."""
    if len(text.encode()) > limit or "\0" in text:
        raise ValueError(f"the text must have at most {limit} bytes, and no NUL")
    return blob(text.encode())


class Reader:
    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, size: int) -> bytes:
        if size > len(self.rest):
            raise Ended("a packet from the server is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def varint(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self.take(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise Ended("a varint from the server is too long")

    def svarint(self) -> int:
        n = self.varint()
        return (n >> 1) ^ -(n & 1)

    def ivec3(self) -> Cell:
        return self.svarint(), self.svarint(), self.svarint()

    def blob(self) -> "Reader":
        return Reader(self.take(self.varint()))

    def string(self) -> str:
        return self.blob().rest.decode(errors="replace")


def read_voxels(r: Reader) -> list[int]:
    """A chunk's 4,096 blocks."""
    if r.take(1)[0] == 0:
        return list(struct.unpack("<I", r.take(4))) * 4096
    if not 0 < zstandard.frame_content_size(r.rest) <= MAX_FRAME_BYTES:
        raise Ended("a chunk from the server has a wrong size")
    frame = Reader(zstandard.decompress(r.rest))
    count, = struct.unpack("<H", frame.take(2))
    palette = struct.unpack(f"<{count}I", frame.take(4 * count))
    bits = next(bits for bits in (1, 2, 4, 8, 16) if 2**bits >= count)
    indices = int.from_bytes(frame.take(512 * bits), "little")
    return [palette[(indices >> n * bits) & (2**bits - 1)] for n in range(4096)]


def read_entry(r: Reader) -> tuple[int, Point]:
    """An actor's handle and feet. Without deltas, an absent coordinate is 0."""
    handle, mask = r.varint(), r.varint()
    feet = tuple(r.svarint() / 128 if mask & bit else 0 for bit in (1, 2, 4))
    r.take(sum(size for bit, size in ((8, 3), (16, 1), (32, 1)) if mask & bit))  # look, stance, age
    for _ in range((mask >> 6).bit_count()):  # animation and later parts
        r.blob()
    return handle, feet


# Keys

def read_key_file(path: Path, header: str, first_lines: str = "") -> dict[str, str]:
    """The pairs of words in a file, which is made if it is missing."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(f"{header} 1\n{first_lines}")
    lines = map(str.split, path.read_text("utf-8-sig", "replace").lower().splitlines())
    rows = [words for words in lines if words and not words[0].startswith("#")]
    if rows[:1] != [[header, "1"]] or any(len(words) != 2 for words in rows):
        raise Ended(f"{path} is damaged")
    return {name: value for name, value in rows[1:]}


def load_key(path: Path) -> KeyPair:
    new = X25519DH().generate_keypair()
    kept = read_key_file(path, "voxeld-key",
                         f"public {new.public.data.hex()}\nsecret {new.private.data.hex()}\n")
    try:
        key = X25519DH().generate_keypair(PrivateKey(bytes.fromhex(kept["secret"])))
        if key.public.data.hex() == kept["public"]:
            return key
    except (KeyError, ValueError):
        pass
    raise Ended(f"{path} is damaged")


def check_server_key(path: Path, server: str, key: str) -> None:
    known = read_key_file(path, "voxeld-known-servers").get(server)
    if known is None:
        path.write_bytes(path.read_bytes().rstrip() + f"\n{server} {key}\n".encode())
    elif known != key:
        raise Ended(f"the key of {server} has changed; to accept it, delete its line in {path}")


# Transport, handshake and sealed messages

class Connection:
    def __init__(self, host: str, port: int, user_dir: Path) -> None:
        noise = HandshakeState(SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash()),
                               X25519DH())
        noise.initialize(XXHandshakePattern(), True, b"voxeld/1", load_key(user_dir / "player.key"))
        self.host = enet.Host(None, 1, CHANNELS, 0, 0)
        self.peer = self.host.connect(enet.Address(host.encode(), port), CHANNELS, VERSION)
        self.await_event()  # connected
        first, third = bytearray(), bytearray()
        noise.write_message(bytes(64), first)
        self.transmit(MAIN, bytes(first))
        noise.read_message(self.await_event().packet.data, bytearray())
        check_server_key(user_dir / "known_servers", f"{host}:{port}".lower(), noise.rs.data.hex())
        self.sealer, self.opener = noise.write_message(b"", third)
        self.transmit(MAIN, bytes(third))
        self.sent, self.received = [0] * CHANNELS, [0] * CHANNELS

    def next_event(self, milliseconds: int) -> enet.Event | None:
        event = self.host.service(milliseconds)
        if event.type == enet.EVENT_TYPE_DISCONNECT:
            raise Ended(f"disconnected with reason {event.data & 255}")
        return None if event.type == enet.EVENT_TYPE_NONE else event

    def await_event(self) -> enet.Event:
        for _ in range(PATIENCE * 10):  # ENet resends only at the start of a call
            if event := self.next_event(100):
                return event
        raise Ended("the server does not answer")

    def transmit(self, channel: int, message: bytes) -> None:
        flags = 0 if channel == STATE else enet.PACKET_FLAG_RELIABLE
        self.peer.send(channel, enet.Packet(message, flags))

    def send(self, channel: int, plaintext: bytes) -> None:
        self.sealer.set_nonce(channel << 56 | self.sent[channel])
        prefix = varint(self.sent[channel]) if channel == STATE else b""
        self.transmit(channel, prefix + self.sealer.encrypt_with_ad(b"", plaintext))
        self.sent[channel] += 1

    def receive(self) -> bytes:
        """The next plaintext, or nothing after a short wait."""
        if not (event := self.next_event(10)):
            return b""
        channel, message = event.channelID, Reader(event.packet.data)
        counter = message.varint() if channel == STATE else self.received[channel]
        if counter < self.received[channel]:  # late or repeated
            return b""
        self.opener.set_nonce(channel << 56 | counter)
        self.received[channel] = counter + 1
        return self.opener.decrypt_with_ad(b"", message.rest)

    def close(self) -> None:
        self.peer.disconnect_later(PLAYER_LEFT)  # disconnect() would drop what is still queued
        for _ in range(PATIENCE * 100):
            if self.peer.state == enet.PEER_STATE_DISCONNECTED:
                break
            self.host.service(10)


# The game

@dataclass
class Actor:
    name: str
    entered: int  # tick
    feet: Point


def locate(at: Cell) -> tuple[Cell, int]:
    """A block's chunk, and its index there."""
    x, y, z = at
    return (x // 16, y // 16, z // 16), x % 16 + 16 * (y % 16) + 256 * (z % 16)


class Client:
    def __init__(self, connection: Connection, name: bytes) -> None:
        self.connection = connection
        self.joined = False
        self.types: dict[int, str] = {}
        self.chunks: dict[Cell, list[int]] = {}
        self.actors: dict[int, Actor] = {}
        self.feet: Point = ()
        self.goal: Point = ()
        self.last_input = self.last_request = self.last_verdict = 0
        self.handlers = {
            32: self.on_goodbye, 33: self.on_join, 34: self.on_block_type, 36: self.on_view,
            37: self.on_chunk, 38: self.on_uniform_chunks, 39: self.on_block_change,
            41: self.on_verdict, 43: self.on_chat, 44: self.on_actor_enter,
            45: self.on_actor_leave, 46: self.on_self, 47: self.on_snapshot}
        connection.send(MAIN, packet(LOGIN, varint(0), name, bytes([VIEW_DISTANCE])))

    def play_until(self, done: Callable[[], object], seconds: float = PATIENCE) -> None:
        deadline = time.monotonic() + seconds
        while not done():
            if time.monotonic() > deadline:
                raise TimeoutError(f"gave up after {seconds} s")
            message = Reader(self.connection.receive())
            while message.rest:
                kind, fields = message.varint(), message.blob()
                if kind in self.handlers:
                    self.handlers[kind](fields)

    def on_goodbye(self, r: Reader) -> None:
        cause, reason = r.string(), r.string()
        raise Ended(f"{reason} ({cause})")

    def on_join(self, r: Reader) -> None:
        for _ in range(4):  # revision, features, actor, tick
            r.varint()
        self.joined = True
        show(f"joined as {r.string()}: {r.string()}")

    def on_block_type(self, r: Reader) -> None:
        number = r.varint()
        self.types[number] = r.blob().string()

    def on_view(self, r: Reader) -> None:
        centre, distance = r.ivec3(), r.take(1)[0]
        self.chunks = {at: blocks for at, blocks in self.chunks.items()
                       if math.dist(at, centre) <= distance + 1}

    def on_chunk(self, r: Reader) -> None:
        at = r.ivec3()
        r.varint()  # after_step
        self.chunks[at] = read_voxels(r.blob())

    def on_uniform_chunks(self, r: Reader) -> None:
        first, which, block = r.ivec3(), int.from_bytes(r.take(8), "little"), r.varint()
        for bit, (z, y, x) in enumerate(itertools.product(range(4), repeat=3)):
            if which >> bit & 1:
                self.chunks[first[0] + x, first[1] + y, first[2] + z] = [block] * 4096

    def on_block_change(self, r: Reader) -> None:
        chunk, index = locate(r.ivec3())
        self.chunks[chunk][index] = r.varint()

    def on_verdict(self, r: Reader) -> None:
        self.last_verdict = r.varint()
        show("accepted" if r.take(1)[0] else f"refused: {r.string()}")

    def on_chat(self, r: Reader) -> None:
        show(f"<{r.string()}> {r.string()}")

    def on_actor_enter(self, r: Reader) -> None:
        handle = r.varint()
        r.varint()  # id
        class_id, name = r.string(), r.string()
        r.take(8)  # width and height
        self.actors[handle] = Actor(name or class_id, r.varint(), read_entry(r.blob())[1])
        show(f"{name or class_id} is in view")

    def on_actor_leave(self, r: Reader) -> None:
        show(f"{self.actors.pop(r.varint()).name} is gone")

    def on_self(self, r: Reader) -> None:
        r.varint()  # step
        r.svarint()  # lead
        chunk, offset = r.ivec3(), r.ivec3()
        self.feet = tuple(16 * c + o / 65536 for c, o in zip(chunk, offset))

    def on_snapshot(self, r: Reader) -> None:
        r.varint()  # number; receive() has dropped late messages
        tick, entries = r.varint(), r.blob()
        while entries.rest:
            handle, feet = read_entry(entries)
            if handle in self.actors and tick > self.actors[handle].entered:
                self.actors[handle].feet = feet
        if self.joined:
            self.send_inputs(range(max(self.last_input, tick) + 1, tick + INPUT_LEAD + 1))

    def send_inputs(self, steps: range) -> None:
        """Heads for the goal, slowing within a metre of it, as `feet` is a few steps old."""
        way = [goal - feet for goal, feet in zip(self.goal, self.feet)] or [0, 0, 0]
        move = struct.pack("3b", *(round(127 * n / max(1, math.hypot(*way))) for n in way))
        if steps:
            self.connection.send(STATE, b"".join(
                packet(INPUT, varint(step), move, move, b"\0") for step in steps))
            self.last_input = steps[-1]

    def walk(self, goal: Point) -> None:
        self.goal = goal
        try:
            self.play_until(lambda: math.dist(self.feet, goal) < 0.1)
        finally:
            self.goal = ()

    def block(self, at: Cell) -> str:
        chunk, index = locate(at)
        self.play_until(lambda: chunk in self.chunks)
        return self.types[self.chunks[chunk][index] % 65536]

    def request(self, kind: int, *fields: bytes) -> None:
        self.last_request += 1
        self.connection.send(MAIN, packet(kind, varint(self.last_request), *fields))
        self.play_until(lambda: self.last_verdict == self.last_request)


# Commands

def numbers(words: Iterable[str]) -> Point:
    point = tuple(map(float, words))
    if not all(abs(n) < 1_024_000_000 for n in point):
        raise ValueError("that is outside the world")
    return point


def cell(*words: str) -> Cell:
    return tuple(map(math.floor, numbers(words)))


def obey(client: Client, line: str) -> None:
    match line.split():
        case ["say", *words]:
            client.connection.send(MAIN, packet(SAY, string(" ".join(words), MAX_SAY_BYTES)))
        case ["walk", x, y, z]:
            client.walk(numbers((x, y, z)))
            show("arrived")
        case ["place", x, y, z, name]:
            by_name = {name: number for number, name in client.types.items()}
            if name not in by_name:
                raise ValueError("no such block type")
            client.request(PLACE, ivec3(cell(x, y, z)), varint(by_name[name]))
        case ["remove", x, y, z]:
            client.request(REMOVE, ivec3(cell(x, y, z)))
        case ["block", x, y, z]:
            show(f"{x} {y} {z} is {client.block(cell(x, y, z))}")
        case ["where"]:
            show(f"at {spell(client.feet)}")
        case ["who"]:
            show("sees " + (", ".join(f"{actor.name} at {spell(actor.feet)}"
                                      for actor in client.actors.values()) or "nobody"))
        case [_, *_]:
            raise ValueError("not a command; see --help")


def play(client: Client) -> None:
    # `self` can overtake the block types, but a chunk cannot.
    client.play_until(lambda: client.feet and client.chunks, 6 * PATIENCE)
    keyboard = io.FileIO(sys.stdin.fileno())  # unbuffered, or select would miss lines
    while True:
        client.play_until(lambda: select.select([keyboard], [], [], 0)[0], math.inf)
        if not (line := keyboard.readline().decode("utf-8-sig", "replace")):
            return
        try:
            obey(client, line)
        except (ValueError, TimeoutError) as error:
            show(f"cannot {line.strip()}: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("server", metavar="HOST[:PORT]")
    parser.add_argument("name", help="the player's name")
    parser.add_argument("user_dir", type=Path, help="holds the player's key and the servers' keys")
    options = parser.parse_args()
    host, _, port = options.server.partition(":")
    if port and not (port.isdecimal() and 0 < int(port) < 65536):
        parser.error("the port must be 1 to 65535")
    try:
        name = string(options.name, MAX_NAME_BYTES)
        connection = Connection(host, int(port or DEFAULT_PORT), options.user_dir)
        try:
            play(Client(connection, name))
        finally:
            connection.close()
    except KeyboardInterrupt:
        pass
    except DecryptFailedException:
        sys.exit("a message from the server does not open")
    except (Ended, OSError, ValueError) as error:
        show(f"ended: {error}")
        sys.exit(1)


if __name__ == "__main__":
    main()
