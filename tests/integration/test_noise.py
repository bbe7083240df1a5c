"""The daemon against another implementation of Noise, over plain ENet."""

import enet
import pytest
from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.exceptions.decrypt import DecryptFailedException
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.XX import XXHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState

from harness import wait_until

MAIN, STATE, BULK = range(3)
VERSION, MALFORMED, OVERSIZED, HANDSHAKE = 2, 7, 8, 9
LOGIN, SAY, JOIN, CHAT, SNAPSHOT = 1, 6, 33, 43, 47


def read_varint(data):
    """Returns the number and the bytes after it."""
    size = next(index for index, byte in enumerate(data) if byte < 0x80) + 1
    return sum((byte & 0x7f) << 7 * index for index, byte in enumerate(data[:size])), data[size:]


def varint(number):
    if number < 0x80:
        return bytes([number])
    return bytes([number & 0x7f | 0x80]) + varint(number >> 7)


def blob(data):
    assert len(data) < 0x80
    return bytes([len(data)]) + data


class Stranger:
    """A client that shares no code with the server."""

    def __init__(self, daemon, version=1):
        self.host = enet.Host(None, 1, 3, 0, 0)
        self.peer = self.host.connect(enet.Address(b"127.0.0.1", daemon.port), 3, version)
        self.connected = False
        self.reason = None
        self.messages = []
        self.packets = []
        self.sent = [0, 0, 0]
        self.received = [0, 0, 0]
        self.wait(lambda: self.connected, "the connection")

    def wait(self, condition, what):
        def check():
            while (event := self.host.service(0)).type != enet.EVENT_TYPE_NONE:
                if event.type == enet.EVENT_TYPE_CONNECT:
                    self.connected = True
                elif event.type == enet.EVENT_TYPE_DISCONNECT:
                    self.reason = event.data
                else:
                    self.messages.append((event.channelID, event.packet.data))
            return condition()
        return wait_until(check, what)

    def wait_closed(self):
        self.wait(lambda: self.reason is not None, "the disconnect")
        return self.reason

    def send_raw(self, channel, data):
        flags = 0 if channel == STATE else enet.PACKET_FLAG_RELIABLE
        self.peer.send(channel, enet.Packet(bytes(data), flags))

    def exchange_keys(self, prologue=b"voxeld/1"):
        """Sends the first message, and returns the answer."""
        curve = X25519DH()
        symmetric = SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash())
        self.noise = HandshakeState(symmetric, curve)
        self.noise.initialize(XXHandshakePattern(), True, prologue, s=curve.generate_keypair())
        first = bytearray()
        self.noise.write_message(bytes(64), first)
        self.send_raw(MAIN, first)
        self.wait(lambda: self.messages, "the second handshake message")
        _, answer = self.messages.pop()
        assert len(answer) <= len(first)
        return answer

    def shake_hands(self):
        answer = self.exchange_keys()
        self.noise.read_message(answer, bytearray())
        last = bytearray()
        self.sealer, self.opener = self.noise.write_message(b"", last)
        self.send_raw(MAIN, last)
        return self

    def send(self, channel, plaintext):
        counter = self.sent[channel]
        self.sent[channel] += 1
        self.sealer.set_nonce(channel << 56 | counter)
        prefix = varint(counter) if channel == STATE else b""
        message = prefix + self.sealer.encrypt_with_ad(b"", plaintext)
        self.send_raw(channel, message)
        return message

    def open_messages(self):
        while self.messages:
            channel, message = self.messages.pop(0)
            counter = self.received[channel]
            self.received[channel] += 1
            if channel == STATE:
                counter, message = read_varint(message)
            self.opener.set_nonce(channel << 56 | counter)
            plaintext = self.opener.decrypt_with_ad(b"", message)
            while plaintext:
                kind, plaintext = read_varint(plaintext)
                size, plaintext = read_varint(plaintext)
                self.packets.append((kind, plaintext[:size]))
                plaintext = plaintext[size:]

    def wait_packet(self, wanted, containing=b""):
        def found():
            self.open_messages()
            assert self.reason is None
            return any(kind == wanted and containing in body for kind, body in self.packets)
        self.wait(found, f"packet {wanted}")

    def join(self, name):
        self.shake_hands()
        self.send(MAIN, bytes([LOGIN]) + blob(b"\0" + blob(name) + b"\2"))
        self.wait_packet(JOIN, name)
        return self

    def say(self, text):
        message = self.send(MAIN, bytes([SAY]) + blob(blob(text)))
        self.wait_packet(CHAT, text)
        return message


def test_another_noise_implementation_joins_and_talks_both_ways(daemon):
    stranger = Stranger(daemon).join(b"ada")
    stranger.wait_packet(SNAPSHOT)
    state_message = stranger.send(STATE, b"")
    stranger.send_raw(STATE, state_message)
    stranger.say(b"a repeated state message costs nothing")
    assert "ada" in daemon.players()


def test_the_server_keeps_its_key_over_a_restart(lab):
    first = lab.daemon()
    key = Stranger(first).shake_hands().noise.rs.data
    first.stop()
    assert Stranger(lab.daemon()).shake_hands().noise.rs.data == key


def test_the_prologue_is_part_of_the_handshake(daemon):
    stranger = Stranger(daemon)
    answer = stranger.exchange_keys(prologue=b"voxeld/2")
    with pytest.raises(DecryptFailedException):
        stranger.noise.read_message(answer, bytearray())


def test_offenders_are_told_why_and_nobody_else_notices(daemon):
    bystander = Stranger(daemon).join(b"bystander")
    assert Stranger(daemon, version=2).wait_closed() == VERSION | 1 << 8

    for size, reason in (32, HANDSHAKE), (100_000, OVERSIZED):
        rude = Stranger(daemon)
        rude.send_raw(MAIN, bytes(size))
        assert rude.wait_closed() == reason

    repeater = Stranger(daemon).join(b"repeater")
    repeater.send_raw(MAIN, repeater.say(b"once"))
    assert repeater.wait_closed() == MALFORMED
    bystander.say(b"still here")
