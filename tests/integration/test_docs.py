"""The manual against the code, and the protocol's pages against a reader that has only those."""

import ctypes
import ctypes.util
import hashlib
import itertools
import re
import struct

import pytest
import zstandard
from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.private import PrivateKey
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.extras.dh.dangerous.dh_nogen import NoGenDH
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.XX import XXHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState

from harness import ROOT, run
from page_physics import Body, Box, f32, sample
from test_noise import MAIN, STATE, Stranger, read_varint, varint

DOCS = ROOT / "docs"
PAGE = "".join((DOCS / "reference" / name).read_text() for name in ["packets.md", "vectors.md"])
FIXED_TYPES = {"u8": "<B", "bool": "<B", "u64": "<Q", "f32": "<f", "vec3": "<3f",
               "direction": "<3b"}


def rows(text):
    """The cells of each row of a table, without its heading."""
    lines = [line for line in text.splitlines() if line.startswith("|")][2:]
    return [[cell.strip(" `") for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def region(name):
    return PAGE.split(f"<!-- generated: {name} -->")[1].split("<!-- end -->")[0]


def vector(start):
    return next(bytes.fromhex(data) for label, data in rows(region("encodings"))
                if label.startswith(start))


PACKETS = {name: (int(kind), rows(text), bytes.fromhex(example)) for kind, name, text, example
           in re.findall(r"### (\d+) `(\w+)`(.*?)\nExample: `(.*?)`", region("packets"), re.S)}


def read_value(kind, data):
    """Returns the value and the bytes after it."""
    if kind in FIXED_TYPES:
        values = struct.unpack_from(FIXED_TYPES[kind], data)
        return values if len(values) > 1 else values[0], data[struct.calcsize(FIXED_TYPES[kind]):]
    if kind == "ivec3":
        x, data = read_value("svarint", data)
        y, data = read_value("svarint", data)
        z, data = read_value("svarint", data)
        return (x, y, z), data
    number, data = read_varint(data)
    if kind in ("blob", "string"):
        return data[:number], data[number:]
    return {"varint": number, "svarint": number >> 1 ^ -(number & 1)}[kind], data


def write_value(kind, value):
    if kind in FIXED_TYPES:
        return struct.pack(FIXED_TYPES[kind], *(value if isinstance(value, tuple) else [value]))
    if kind == "ivec3":
        return b"".join(varint(2 * n if n >= 0 else -2 * n - 1) for n in value)
    if kind in ("blob", "string"):
        return varint(len(value)) + value
    return varint(value)


def decode(name, body):
    fields = {}
    for field, kind, *_ in PACKETS[name][1]:
        fields[field], body = read_value(kind, body)
    assert not body
    return fields


def encode(packet, **fields):
    number, table, _ = PACKETS[packet]
    body = b"".join(write_value(kind, fields[field]) for field, kind, *_ in table)
    return varint(number) + write_value("blob", body)


def shown(kind, value):
    if kind == "string":
        return f'"{value.decode()}"'
    if kind == "blob":
        return value.hex(" ") or "empty"
    if kind == "u64":
        return hex(value)
    numbers = value if isinstance(value, tuple) else [value]
    return ", ".join(f"{n:g}" if isinstance(n, float) else str(n) for n in numbers)


def siphash(key, data):
    result = ctypes.create_string_buffer(8)
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
    sodium.crypto_shorthash_siphash24(result, data, ctypes.c_ulonglong(len(data)), key[:16])
    return result.raw


def test_the_generated_regions_match_the_code():
    run("voxel-docs", "--check", *DOCS.rglob("*.md"))


@pytest.mark.parametrize("name, right, wrong", [
    ("reference/packets.md", "| `view_distance` | u8 |", "| `view_distance` | varint |"),
    ("reference/vectors.md", "| Handshake 2 | `", "| Handshake 2 | `00 "),
    ("reference/settings.md", "| `server.port` | `26800` |", "| `server.port` | `1` |"),
    ("reference/commands.md", "| `getblock X Y Z` |", "| `getblock X Y` |"),
])
def test_drift_is_found_and_mended(tmp_path, name, right, wrong):
    good = (DOCS / name).read_text()
    bad = good.replace(right, wrong)
    line = good[:good.index(right)].count("\n") + 1
    page = tmp_path / "page.md"
    page.write_text(bad)
    assert f"page.md:{line}: " in run("voxel-docs", "--check", page, status=1).stderr
    assert page.read_text() == bad
    run("voxel-docs", page)
    assert page.read_text() == good


@pytest.mark.parametrize("text, complaint", [
    ("Prose\n<!-- generated: setings -->\n<!-- end -->\n", "did you mean settings?"),
    ("Prose\n<!-- generated: settings -->\nMore prose\n", "the region has no"),
    ("Prose\n<!-- generated: settings -->\nMore\n<!-- generated: commands -->\n<!-- end -->\n",
     "the region has no"),
])
def test_a_broken_marker_is_named_and_costs_no_prose(tmp_path, text, complaint):
    page = tmp_path / "page.md"
    page.write_text(text)
    error = run("voxel-docs", page, status=1).stderr
    assert "page.md:2: " in error and complaint in error
    assert page.read_text() == text


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page, target, anchor) for page in [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]
             for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
             if target or anchor]
    assert links
    for page, target, anchor in links:
        path = page.parent / target if target else page
        assert path.exists(), (page, target)
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
                          for heading in headings], (page, target, anchor)


def test_each_example_decodes_to_the_values_in_its_table():
    assert len(PACKETS) == len(rows(region("packet_list"))) > 0
    for name, (number, table, example) in PACKETS.items():
        kind, rest = read_varint(example)
        body, rest = read_value("blob", rest)
        assert (kind, rest) == (number, b"")
        fields = decode(name, body)
        assert [shown(row[1], fields[row[0]]) for row in table] == [row[-1] for row in table]


def test_another_noise_implementation_gives_the_session_s_bytes():
    session = [(label, bytes.fromhex(data)) for label, data in rows(region("session"))]
    secrets = [PrivateKey(data) for _, data in session[:4]]
    sides = []
    for initiator, static, ephemeral in zip([True, False], secrets[:2], secrets[2:]):
        side = HandshakeState(SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash()),
                              NoGenDH(X25519DH(), ephemeral))
        side.initialize(XXHandshakePattern(), initiator, b"voxeld/1",
                        s=X25519DH().generate_keypair(static))
        sides.append(side)
    for turn, payload in enumerate([bytes(64), b"", b""]):
        message = bytearray()
        ciphers = sides[turn % 2].write_message(payload, message)
        assert message == session[4 + turn][1]
        sides[1 - turn % 2].read_message(bytes(message), bytearray())
    assert session[7:]
    for (label, sealed), (_, plain) in zip(session[7::2], session[8::2]):
        channel, counter = map(int, re.findall(r"\d+", label))
        cipher = ciphers[label.startswith("Server")]
        cipher.set_nonce(channel << 56 | counter)
        prefix = varint(counter) if channel == STATE else b""
        assert prefix + cipher.encrypt_with_ad(b"", plain) == sealed


def test_the_sample_chunk_holds_what_its_label_says():
    encoded = vector("Chunk of air")
    plain = zstandard.decompress(encoded[1:])
    count, *palette = struct.unpack_from("<H3I", plain)
    assert (encoded[0], count, len(plain)) == (1, 3, 14 + 512 * 2)
    indices = int.from_bytes(plain[14:], "little")
    blocks = {n: palette[indices >> 2 * n & 3] for n in range(4096)}
    placed = {n: block for n, block in blocks.items() if block}
    assert placed == {1: 3, 2 + 16 * 3 + 256 * 4: 5 + 65536}


def numbers(cell, kind=int):
    return [f32(float(n)) if kind is float else int(n) for n in cell.split(",")]


def test_the_sample_text_is_a_string_inside_a_blob():
    value = vector("Typed value: the text `Café 7")
    blob, rest = read_value("blob", value[1:])
    assert dict(rows(region("value_types")))[str(value[0])].startswith("string: text")
    assert (read_value("string", blob), rest) == (("Café 7".encode(), b""), b"")


def test_the_sample_cell_gives_the_listed_fields():
    cell = bytes.fromhex(re.findall(r"Cell: `(.*)`", region("cell_samples"))[0])
    assert cell[:2] == bytes([1, 3])
    lattice, point, rest = [], (0, 0, 0), cell[2:]
    for _ in range(125):
        difference, rest = read_value("ivec3", rest)
        x, y, z = (a + b for a, b in zip(point, difference))
        point = x, y, z
        lattice.append(point)
    frame, rest = read_value("blob", rest)
    blocks = list(struct.iter_unpack("<3i", zstandard.decompress(frame)))
    assert lattice == [(13 * i - 7 * j * k, 3 * j * j - 20480, 3 * i * k)
                       for k, j, i in itertools.product(range(5), repeat=3)]
    assert (len(blocks), blocks[5 + 16 * 6 + 256 * 7], rest) == (4096, (1024, 0, -512), b"")
    samples = rows(region("cell_samples"))
    assert samples
    for offset, field in samples:
        assert sample(lattice, blocks, numbers(offset)) == numbers(field, float), offset


STEP_ROWS = rows(region("physics_steps"))


@pytest.mark.parametrize("before, after", zip(STEP_ROWS[::2], STEP_ROWS[1::2]),
                         ids=[row[0] for row in STEP_ROWS[::2]])
def test_the_rules_of_the_physics_page_give_the_server_s_bits(before, after):
    def state(row):
        return numbers(row[5]), numbers(row[6], float), int(row[7]), row[8] == "1"

    text = region("physics_steps")
    solids = [Box(tuple(n << 16 for n in numbers(low)), tuple(n + 1 << 16 for n in numbers(high)))
              for low, high in re.findall(r"- \((.*)\) to \((.*)\)", text)]
    physique = {name: f32(float(value))
                for name, value in re.findall(r"`(\w+)` (\d+(?:\.\d+)?)", text)}
    _, field, move, flags, *_ = before
    flags = dict(flag.partition(" ")[::2] for flag in flags.split("; "))
    physique |= {"floats": "floats" in flags,
                 "field_strength": float(flags.get("field_strength", 1))}
    body = Body(solids, physique, *state(before))
    if "knock_back" in flags:
        body.knock_back(numbers(flags["knock_back"]))
    for _ in range(int(after[4])):
        body.step(numbers(field), [f32(n / 127) for n in numbers(move)], "jump" in flags)
    assert body.state() == state(after)


class Reader(Stranger):
    """Speaks by the page's tables."""

    def __init__(self, daemon, features):
        super().__init__(daemon)
        self.shake_hands()
        self.send(MAIN, encode("login", features=features, name=b"ada", view_distance=2,
                               language=b""))
        assert self.expect("join")[0]["features"] == features

    def received_as(self, name):
        self.open_messages()
        assert self.reason is None
        return [decode(name, body) for kind, body in self.packets if kind == PACKETS[name][0]]

    def expect(self, name):
        return self.wait(lambda: self.received_as(name), name)

    def copies(self):
        copies = {chunk["at"]: chunk["voxels"] for chunk in self.received_as("chunk")}
        for group, bit in itertools.product(self.received_as("uniform_chunks"), range(64)):
            if group["which"] >> bit & 1:
                x, y, z = group["first"]
                at = x + bit % 4, y + bit // 4 % 4, z + bit // 16
                copies[at] = struct.pack("<BI", 0, group["block"])
        return copies


def test_the_simple_way_to_number_inputs_walks(daemon):
    reader = Reader(daemon, 0)
    last = 0

    def metres():
        player = reader.expect("self")[-1]
        return player["chunk"][0] * 16 + player["offset"][0] / 65536

    def walked():
        nonlocal last
        tick = reader.received_as("snapshot")[-1]["tick"]
        if tick + 4 > last:
            reader.send(STATE, b"".join(
                encode("input", step=step, move=(127, 0, 0), look=(0, 0, 0), buttons=0)
                for step in range(max(last, tick) + 1, tick + 5)))
            last = tick + 4
        return metres() > start + 2

    start = metres()
    reader.wait(walked, "two metres of walking")


def test_content_comes_as_the_page_says(daemon):
    reader = Reader(daemon, 8)
    reader.expect("content_listed")
    file = max(reader.received_as("content"), key=lambda entry: entry["size"])
    reader.send(MAIN, encode("fetch", hashes=file["hash"]))

    def data():
        return b"".join(piece["data"] for piece in reader.received_as("piece"))

    reader.wait(lambda: len(data()) >= file["size"], "the whole file")
    assert hashlib.sha256(data()).digest() == file["hash"]
    claimed = reader.expect("type_table")[0]["hash"]
    table = b"".join(write_value("blob", each["description"])
                     for each in reader.received_as("block_type"))
    assert hashlib.sha256(table).digest() == claimed


def test_an_offer_s_hash_is_what_the_page_says(daemon):
    reader = Reader(daemon, 16)
    offer, centre = reader.expect("cache_offer")[0], reader.expect("view")[0]["centre"]
    ring = [(centre[0] + x, centre[1] + y, centre[2] + z)
            for z, y, x in itertools.product(range(-2, 3), repeat=3) if x * x + y * y + z * z <= 4]
    all_wanted = b"\x55" * 8 + b"\x01"
    reader.send(MAIN, encode("cache_miss", centre=centre, radius=2, marks=all_wanted, hashes=b""))
    reader.wait(lambda: set(ring) <= set(reader.copies()), "the ring's chunks")
    key, copies = reader.noise.s.public.data, reader.copies()
    hashes = b"".join(siphash(key, copies[at]) for at in ring)
    assert offer == {"radius": 2, "hashes": siphash(key, hashes)}
    assert vector("Cache hash of the chunk") == siphash(bytes(range(32)), vector("Chunk full"))


def test_a_repeated_cache_miss_fetches_nothing_twice(daemon):
    reader = Reader(daemon, 16)
    reader.expect("cache_offer")
    centre = reader.expect("view")[0]["centre"]
    miss = encode("cache_miss", centre=centre, radius=2, marks=b"\x55" * 8 + b"\x01", hashes=b"")

    def chunks_sent():
        return len(reader.received_as("chunk")) + sum(
            group["which"].bit_count() for group in reader.received_as("uniform_chunks"))

    reader.send(MAIN, miss + miss)
    reader.wait(lambda: chunks_sent() >= 33, "the ring's chunks")
    # A reply leaves before the terrain of its step, and within a turn of any that was due.
    for number in 1, 2, 3:
        reader.send(MAIN, miss + encode("command", number=number, line=b"whoami"))
        reader.wait(lambda: len(reader.received_as("command_reply")) == number, "the reply")
    assert chunks_sent() == 33
