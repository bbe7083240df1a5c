"""docs/reference/limits.md against the code, and the programs past its limits, in little memory."""

import contextlib
import json
import re
import resource
import shutil
import socket
import struct

import pytest

import stated_limits
from harness import BIN, ROOT, run
from test_docs import encode
from test_metrics import get, port_of
from test_mods import BASE, STONE, write_mod, write_zip
from test_noise import MAIN, MALFORMED, OVERSIZED, STATE, Stranger, varint

CAP_MIB = 400
CAP_CPU_S = 20
HUGE = 8 << 30
FLOOD, GOODBYE = 12, 32
# Sizes of buffers and batches, what follows from a listed limit, and ranges of single numbers.
UNLISTED = """
    VX_BACKUP_MAX_KEY_FILE VX_DATABASE_MAX_READERS VX_FIELD_CELL_MAX_ENCODED VX_LOADER_MAX_FRESH
    VX_MAX_AMPLITUDE VX_MAX_AUDIBLE VX_MAX_BASELINE_AGE VX_MAX_CELL_PLANETOIDS VX_MAX_CHOICES
    VX_MAX_CLIENT_MESSAGE VX_MAX_FADE_SECONDS VX_MAX_FIXTURE_SPACING VX_MAX_FOOTING_RANGE
    VX_MAX_FRAMES_PER_ADVANCE VX_MAX_HANDLES VX_MAX_LIGHT VX_MAX_PARAMETER_VALUE
    VX_MAX_PLAYBACK_BYTES VX_MAX_RECEIPTS VX_MAX_SERVER_MESSAGE VX_MAX_SOUND_PITCH
    VX_MAX_SOUND_VOLUME VX_MAX_SPAWN_WEIGHT VX_MAX_STAMPS VX_MAX_VARINT_SIZE VX_MAX_WAVE_BITS
    VX_PACKED_MAX_DEPTH VX_RESOURCE_DEFAULT_MAX_SIZE VX_SPARE_MAX_SIZE VX_STORE_MAX_KEY
    VX_TAPE_MAX_ENTRY VX_TAPE_MAX_FACTS
    VX_TEXTURE_MAX_BITS VX_VOXELS_MAX_ENCODED VX_MAX_MESH_JOBS
    VX_BENCH_MAX_STARTS VX_ENET_MAX_PEERS VX_MAX_ANIMATION_BYTES VX_MAX_CHANGE_BYTES
    VX_MAX_ENTRY_BYTES VX_MAX_GATHERINGS VX_MAX_HELD_ACKS VX_MAX_INPUT_RUN_BYTES VX_MAX_SHARED_AGE
    VX_MAX_SHARES VX_MAX_TOUCHED VX_MAX_EVENT_MEMBERS VX_MAX_LETTERING_BYTES
    VX_MAX_WORLD_PART VX_MAX_WORLD_TEXT""".split()


def test_the_page_states_what_the_code_does():
    defaults = dict(re.findall(r"^\| `([a-z_.]+)` \| `(\d+)`",
                               (ROOT / "docs/reference/settings.md").read_text(), re.M))
    listed = []
    for stated, source in stated_limits.rows():
        file, _, expression = source.rpartition(": ")
        if source in defaults:
            actual = int(defaults[source]) << 20 * source.endswith("_mib")
        else:
            actual = stated_limits.evaluate(expression, file)
        assert stated == actual, f"docs/reference/limits.md is wrong about {source}"
        listed.append(source)
    wanted = [name for file, name in stated_limits.definitions() if not file and "_MAX_" in name]
    wanted += [key for key in defaults if re.search(r"max_|_per_|budget", key)]
    assert set(wanted) - set(listed + UNLISTED) == set(), "add these to docs/reference/limits.md"


@pytest.fixture
def capped(monkeypatch):
    """Options with which a program dies if it takes much memory, or works for long."""
    limits = {resource.RLIMIT_CPU: CAP_CPU_S}
    if b"__asan_init" in (BIN / "voxeld").read_bytes():
        monkeypatch.setenv("ASAN_OPTIONS", f"hard_rss_limit_mb={CAP_MIB}:quarantine_size_mb=16:"
                                           "max_allocation_size_mb=40")
    else:
        limits[resource.RLIMIT_DATA] = CAP_MIB << 20

    def cap():
        for kind, most in limits.items():
            resource.setrlimit(kind, (most, most))
    return {"preexec_fn": cap}


def make_huge(path):
    """It is sparse, and takes no room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(HUGE)
    return path


def expect(wrong, label, answer, words):
    """Gathers the misses, so that one run shows them all."""
    if not re.search(words, answer):
        wrong.append(f"{label[:100]}: {answer[:300]}")


def many(count, value, prefix="n"):
    return {f"{prefix}{number}": value for number in range(count)}


def block(**keys):
    return {"voxels.json": {"blocks": {"b": keys}}}


def actor(**components):
    return {"classes/c.json": {"components": components}}


def model(**keys):
    return {"models/m.json": {"parts": {"p": {}}, "clips": {"c": {"duration": 1}}, **keys},
            **actor(animator={"model": "m"})}


def clip(**keys):
    return model(clips={"c": {"duration": 1, **keys}})


def machine(**keys):
    return model(animation={"states": {"s": {"clip": "c"}}, **keys})


def spawns(count=1, **keys):
    return {"spawns.json": {"spawns": [{"class": "base:walker", **keys}] * count}}


def wav(channels=1, rate=8000):
    form = struct.pack("<IHHIIHH", 16, 1, channels, rate, rate * channels, channels, 8)
    body = b"WAVEfmt " + form + b"data" + struct.pack("<I", 6) + bytes(6)
    return {"sounds/s.wav": b"RIFF" + struct.pack("<I", len(body)) + body,
            **block(sounds={"place": "s"})}


MANY_SCRIPTS = """import * as vx from "voxeld";
for (let n = 0; n < 257; n++) vx.registerScript("n" + n, class extends vx.Script {});"""
BOX = {"min": [0, 0, 0], "max": [1, 1, 1]}
TRACK = {"rotation": [[n / 1000, 0, 0, 0] for n in range(256)]}
# The files of a mod, where None is a huge one, and what the refusal must hold.
BAD_MODS = [
    ({"mod.conf": None}, "1048576"), ({"mod.conf": "version = " + "1" * 4001}, "4000"),
    ({"mod.conf": "depends = " + ", ".join(many(65, 0))}, "64"),
    ({"main.js": None}, "4194304"), ({"voxels.json": None}, "4194304"),
    ({"voxels.json": "[" * 1000000}, "32"), ({"voxels.json": "[" + "0," * 500000 + "0]"}, "500000"),
    ({"classes/" + "a/" * 9 + "c.json": {}}, "8 deep"),
    ({"voxels.json": {"blocks": many(4097, {})}}, "4096"),
    ({"voxels.json": {"blocks": {"b" * 92: {}}}}, "95"),
    ({"voxels.json": {"blocks": many(225, {"generate": [{}]})}}, "224"),
    ({"voxels.json": {"blocks": many(129, {"generate": [{}] * 4})}}, "512"),
    (block(tags=list(many(33, 0))), "32"), (block(generate=[{}] * 5), "4"),
    (block(field={"kind": "radial", "strength": 1, "reach": 129}), "128"),
    (block(field={"kind": "radial", "strength": 101, "reach": 1}), "100"),
    ({**block(shape="s"), "shapes/s.json": None}, "65536"),
    ({**block(shape="s"), "shapes/s.json": {"boxes": [BOX] * 9}}, "8"),
    ({**block(texture="t"), "textures/t.png": None}, "4194304"),
    ({**block(texture="t"), "textures/t.png": STONE[:16] + b"\x7f" * 8 + STONE[24:]}, "1024"),
    ({**wav(), "sounds/s.wav": None}, "16777216"), (wav(rate=192001), "192000"),
    (wav(channels=3), "channels"), ({"biomes.json": {"biomes": many(1025, {})}}, "1024"),
    ({f"classes/{name}.json": {} for name in many(4097, 0)}, "4096"),
    ({"main.js": MANY_SCRIPTS}, "256"),
    (spawns(1025), "1024"), (spawns(biomes=["base:space"] * 65), "64"), (spawns(group=[1, 9]), "8"),
    (actor(controller={"sight": 129}), "128"), (actor(trigger={"size": [1, 257, 1]}), "256"),
    (actor(trigger={"classes": ",".join(many(9, 0, "a:c"))}), "8"),
    ({**model(), "models/m.json": None}, "524288"), (model(parts=many(65, {})), "64"),
    (model(parts={"p": {"boxes": [BOX] * 513}}), "512"),
    (model(clips=many(33, {"duration": 1})), "32"), (clip(duration=61), "60"),
    (model(parts=many(33, {}), clips=many(2, {"duration": 1, "tracks": many(33, TRACK)})), "16384"),
    (clip(tracks={"p": {"rotation": TRACK["rotation"] + [[1, 0, 0, 0]]}}), "256"),
    (clip(events=[{"time": 0, "name": "e"}] * 17), "16"),
    ({**model(animation="a"), "animations/a.json": None}, "65536"),
    (machine(states=many(33, {"clip": "c"})), "32"), (machine(parameters=many(11, 0)), "16"),
    (machine(triggers=list(many(17, 0))), "16"),
    (machine(transitions=[{"to": "s", "after": 1}] * 65), "64"),
    (machine(transitions=[{"to": "s", "when": ["grounded"] * 5}]), "4"),
    (machine(states={"s": {"blend": ["speed"],
                           "samples": [{"clip": "c", "at": [n]} for n in range(13)]}}), "12"),
]


def test_a_mod_with_a_file_past_a_limit_is_refused_and_the_server_goes_on(lab, capped):
    daemon = lab.daemon(**capped)
    wrong: list[str] = []
    folder = lab.user_dir / "mods/bad"
    for files, words in BAD_MODS:
        write_mod(lab, "bad", {"mod.conf": "version = 1", **{
            name: "" if content is None else content for name, content in files.items()}})
        for name in (name for name in files if files[name] is None):
            make_huge(folder / name)
        answer = run("voxelctl", "--user-dir", lab.user_dir, "reload-mod", "bad", status=None)
        expect(wrong, str(files), answer.stderr.replace(str(folder), ""), rf"\b{words}\b")
        shutil.rmtree(folder)
    write_zip(lab, "bad.zip", {"mod.conf": "version = 1", "voxels.json": bytes(48 << 20)})
    expect(wrong, "zip bomb", daemon.ctl("reload-mod", "bad", status=1), "4194304")
    make_huge(lab.user_dir / "mods/bad.zip")
    expect(wrong, "huge zip", daemon.ctl("reload-mod", "bad", status=1), "268435456")
    assert not wrong, "\n".join(wrong)
    assert [mod["name"] for mod in daemon.json("mods")] == ["base"]


@pytest.mark.parametrize("like, keys, words", [
    ("flat", {"fixtures": [{"block": "base:lamp", "at": [0, 0, 0]}] * 9}, "to 8"),
    ("flat", {"accepts": ["base"] * 65}, "to 64"),
    ("flat", {"structures": many(65, {"levels": ["base:oak"], "spacing": 9})}, "at most 64"),
    ("flat", {"structures": {"s": {"levels": ["base:oak"] * 33, "spacing": 9}}}, "to 32"),
    ("flat", {"richness": {"waves": [[16, 1]] * 5}}, "to 4"),
    ("planetoids", {"sizes": [{"radius": 8, "core": "base:core_20"}] * 17}, "to 16"),
    ("planetoids", {"sizes": [{"radius": 121, "core": "base:core_20"}]}, "to 120")])
def test_a_terrain_past_a_limit_is_refused(lab, capped, like, keys, words):
    terrain = json.loads((BASE / f"terrains/{like}.json").read_text())
    terrain.pop("fixtures", None)  # they name the base game's blocks without its prefix
    write_mod(lab, "bad", {"mod.conf": "version = 1", "terrains/t.json": {**terrain, **keys}})
    assert words in run("voxeld", "--check-config", "--user-dir", lab.user_dir, "--set",
                        "world.terrain=bad:t", status=2, **capped).stderr


def test_programs_refuse_files_and_options_past_a_limit(lab, capped):
    huge, line = make_huge(lab.folder / "huge"), lab.folder / "line"
    line.write_text("say " + "x" * 5000 + "\n")
    make_huge(lab.folder / "keys/bot.key")
    make_huge(lab.folder / "native/modules/big.so")
    for number in range(256):
        write_mod(lab, f"m{number}", {"mod.conf": "version = 1"})
    daemon = ["voxeld", "--check-config", "--user-dir", lab.folder / "native"]
    bot = ["voxel-bot", "--server", "127.0.0.1:0", "--user-dir", lab.folder / "bot"]
    wrong: list[str] = []
    for arguments, words in [
            ([*daemon, "--config", huge], "1048576"), ([*daemon, "--config", line], "4000"),
            ([*daemon, "--set", "modules.dir=" + "x" * 1024], "1023"),
            ([*daemon, "--set", "modules.load=" + ",".join(many(65, 0))], "64"),
            ([*daemon, "--set", "modules.load=big"], "268435456"),
            ([*daemon, "--set", "server.view_distance=15"], "14"),
            ([*daemon, "--threads", 257], "256"),
            ([*daemon, "--mods-dir", lab.user_dir / "mods"], "256 mods"),
            ([*bot, "--script", huge], "16777216"), ([*bot, "--script", line], "1024"),
            ([*bot, "--count", 4001], "4000"),
            ([*bot[:-1], lab.folder / "keys"], "4194304")]:
        result = run(*arguments, status=None, **capped)
        assert result.returncode in (1, 2), result
        expect(wrong, str(arguments[-1]), result.stderr, rf"\b{words}\b")
    assert not wrong, "\n".join(wrong)


def test_commands_past_a_limit_are_refused(lab, capped):
    daemon = lab.daemon(**capped)
    world = [-1024000000] * 3 + [1023999999] * 3
    level = lab.folder / "level.json"
    walker = {"class": "base:walker", "position": [0, 0, 0]}
    wrong: list[str] = []
    for words, refusal in [
            (["fill", *world, "stone"], "16777216"), (["select", *world], "16777216"),
            (["fill", 0, 0, 0, 200000, 0, 0, "stone"], "8192"), (["copy", *world], "2097152"),
            (["copy", 0, 0, 0, 128, 127, 127], "2097152"), (["hash", *world], "262144"),
            (["level", "save", level, *world], "2097152"),
            (["level", "save", level, 0, 0, 0, 40000, 0, 0], "2048"),
            (["level", "load", make_huge(lab.folder / "huge.json")], "4194304"),
            (["getblock", 1024000000, 0, 0], "1023999999"), (["pick", "near", 0, 0, 0, 17], "16"),
            (["history", 0, 0, 0, 1001], "1000"), (["profile", 601], "600"),
            (["ban", "bob", "forever", "x" * 201], "200"), (["ban", "bob", "36501d"], "years"),
            (["say", "x" * 401], "400"), (["say", *"x" * 256], "256"),
            (["say", "x" * 70000], "65536"), (["role", "create", "r" * 33], "32"),
            (["area", "create", "a" * 33, *[0] * 6], "32"),
            (["sound", "hum", 0, 0, 0, 1, 1, 257], "256")]:
        answer = run("voxelctl", "--user-dir", lab.user_dir, *words, status=None, **capped)
        expect(wrong, str(words), answer.stderr, rf"\b{refusal}\b")
    for key, content, refusal in [
            ("actors", [walker] * 10001, "10000"),
            ("blocks", {"size": [2000000] * 3, "layers": [], "palette": []}, "2097152"),
            ("blocks", {"size": [1, 1, 1], "layers": [["999999999999*0"]],
                        "palette": [{"id": "base:stone"}]}, "row"),
            ("blocks", {"size": [1, 1, 1], "layers": [["0"]], "palette": [{}] * 65537}, "65536")]:
        level.write_text(json.dumps({"format": 1, "origin": [0, 0, 0], key: content}))
        expect(wrong, str(content), daemon.ctl("level", "load", level, status=1), refusal)
    assert not wrong, "\n".join(wrong)
    assert daemon.json("status")["actors"] == 0


# A script's statement, and what it must throw. These run while the mod loads.
BAD_REGISTRATIONS = [
    ("times(257, () => vx.on('use', idle))", "256"),
    ("times(257, n => vx.onMessage('c' + n, idle))", "256"),
    ("vx.registerCommand('c', {help: x(201), run: idle})", "200"),
    ("times(128, n => vx.registerCommand('c' + n, {run: idle}))", "128"),
    ("vx.registerPermission(x(65))", "64"),
    ("times(129, n => vx.registerPermission('p' + n))", "128"),
    ("times(65, () => vx.decorate(idle))", "64"),
    ("let C = vx.Actor; times(40, () => C = class extends C {}); vx.registerClass('d', C)", "32"),
    ("const properties = {}; times(65, n => properties['p' + n] = 0); vx.registerScript('s', "
     "class extends vx.Script { static properties = properties; })", "64"),
    ("const properties = {}; times(9, n => properties['p' + n] = []); vx.registerScript('t', "
     "class extends vx.Script { static properties = properties; })", "16384"),
]
BAD_CALLS = [
    ("(function deeper() { deeper(); })()", "stack"),
    ("JSON.parse('['.repeat(1e6))", "stack"),
    ("let v = []; times(1e4, () => v = [v]); vx.storage.set('k', v)", "stack"),
    ("vx.storage.set(x(129), 0)", "128"), ("vx.storage.set('k', x(262144))", "262144"),
    ("times(5, n => p.storage.set('k' + n, x(250000)))", "1048576"),
    ("p.tell(x(1001))", "1000"), ("times(17, n => p.hud('h' + n, 'text'))", "16"),
    ("p.send('c', x(16385))", "16384"),
    ("w.getBlocks(low, high)", "262144"), ("w.fill(low, high, 'base:air')", "16777216"),
    ("w.hold(low, high)", "33554432"), ("w.hold(o, [200000, 9, 0])", "8192"),
    ("times(1025, () => w.hold(o, o))", "1024"),
    ("times(257, () => w.fill(o, o, 'base:air'))", "256"),
    ("times(65, n => w.setBlock([n % 9, 12, n / 9], 'base:lodestone'))", "64"),
    ("times(65537, n => w.setBlock(o, n % 2 ? 'base:air' : 'base:stone'))", "65536"),
    ("w.ray(o, o, 513)", "512"), ("vx.level.within(o, 1025)", "1024"),
    ("times(65537, () => setTimeout(idle, 1e9))", "65536"),
]
TRIER = """import * as vx from "voxeld";
const w = vx.world, o = [0, 9, 0], low = [-1e9, -1e9, -1e9], high = [1e9, 1e9, 1e9];
const idle = () => {}, x = n => "x".repeat(n);
function times(count, action) { for (let n = 0; n < count; n++) action(n); }
function attempt(code, p) { try { eval(code); return "done"; } catch (e) { return e.message; } }
vx.registerCommand("try", {run: (_, [code]) => attempt(code, vx.players.all()[0])});
for (const code of %s) console.log("tried:", attempt(code));
"""


def test_scripts_past_a_limit_get_an_error(lab, capped):
    source = TRIER % json.dumps([code for code, _ in BAD_REGISTRATIONS])
    write_mod(lab, "trier", {"mod.conf": "version = 1", "main.js": source})
    # The time budget would end some of these before the limit that they are about.
    daemon = lab.daemon("--set", "scripts.budget_ms=10000", **capped)
    lab.bot(daemon, "ada", "--view-distance", 2, "--timeout", 60).wait_event("ready")
    answers = re.findall("tried: (.*)", daemon.log)[-len(BAD_REGISTRATIONS):]
    answers += [daemon.ctl("try", code) for code, _ in BAD_CALLS]
    wrong: list[str] = []
    for (code, words), answer in zip(BAD_REGISTRATIONS + BAD_CALLS, answers, strict=True):
        expect(wrong, code, answer, rf"\b{words}\b")
    assert not wrong, "\n".join(wrong)


def test_a_client_past_a_limit_is_disconnected_with_the_cause(lab, capped):
    daemon = lab.daemon(**capped)
    bystander = Stranger(daemon).join(b"bystander")
    idle = encode("input", step=0, move=(0, 0, 0), look=(0, 0, 0), buttons=0)
    miss = encode("cache_miss", centre=(0, 0, 0), radius=2, marks=b"", hashes=bytes(2049))
    for number, (channel, messages, reason, words) in enumerate([
            (MAIN, [bytes(4200)], OVERSIZED, None),
            (STATE, [idle * 65], OVERSIZED, b"64 packets"),
            (STATE, [b""] * 500, FLOOD, b"1000 messages"),
            (MAIN, [encode("say", text=b"") * 1000], FLOOD, b"200 requests"),
            (MAIN, [encode("say", text=b"x" * 401)], MALFORMED, b"say, field text"),
            (MAIN, [encode("command", number=1, line=b"x" * 1001)], MALFORMED, b"field line"),
            (MAIN, [miss], MALFORMED, b"field hashes"),
            (MAIN, [b"\x06" + varint(1 << 62)], MALFORMED, b"kind 6"),
            (MAIN, [b"\x06\x09" + varint(1 << 62)], MALFORMED, b"say, field text")]):
        client = Stranger(daemon).join(b"client-%d" % number)

        def refused():
            for message in messages * (client.peer.state == 5):  # while connected
                client.send(channel, message)
            return client.reason is not None
        client.wait(refused, "the disconnect")
        client.open_messages()
        assert client.reason == reason
        assert not words or words in dict(client.packets)[GOODBYE]
        bystander.say(b"%d" % number)


def test_http_past_its_limits_is_refused(lab, capped):
    daemon = lab.daemon("--set", "metrics.enabled=true", "--set", "metrics.port=0", **capped)
    address = ("127.0.0.1", port_of(daemon))
    held = [socket.create_connection(address, timeout=60) for _ in range(17)]
    assert held[16].recv(1) == b""
    held[0].sendall(b"GET /" + b"x" * 17000)
    assert b" 414 " in held[0].recv(100)
    for connection in held:
        connection.close()

    def answers():
        with contextlib.suppress(ConnectionError):
            return get(address[1], "/healthz")[0] == 200
    daemon.wait_for(answers, "a free place")
