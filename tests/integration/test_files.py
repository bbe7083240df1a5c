"""Files as people and their programs really write them, and damaged ones."""

import struct
import subprocess
import zipfile
import zlib

import pytest

from harness import Daemon, run
from test_mods import GEMS, STONE, check_fails, write_mod, write_zip
from worlds import tool

GUARD = 'import { on } from "voxeld"; on("remove", event => event.veto("kept")); '


def check_passes(lab):
    return run("voxeld", "--user-dir", lab.user_dir, "--check-config").stderr


def test_zips_load_however_they_were_made(lab):
    files = {**GEMS, "main.js": "console.log('it runs')"}
    write_zip(lab, "windows.zip", {"gems\\": "", "gems\\textures\\": "", **{
        "gems\\" + name.replace("/", "\\"): content for name, content in files.items()}})
    write_zip(lab, "dotted.zip", {"": "", **files}, inside="./")
    write_zip(lab, "mac.zip", {"__MACOSX/gems/._mod.conf": "?", **{
        "gems/" + name: content for name, content in files.items()}})
    write_mod(lab, ".source", files)
    piped = subprocess.run(["zip", "-qr", "-", "."], cwd=lab.user_dir / "mods/.source", check=True,
                           stdout=subprocess.PIPE).stdout
    (lab.user_dir / "mods/piped.zip").write_bytes(piped)
    daemon = lab.daemon()
    assert [mod["state"] for mod in daemon.json("mods")[1:]] == ["running"] * 4
    for mod in ("windows", "dotted", "mac", "piped"):
        daemon.ctl("setblock", 0, 5, 0, f"{mod}:ruby")


def test_a_damaged_or_hostile_zip_is_refused_by_name(lab):
    path = lab.user_dir / "mods/shop.zip"
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mod.conf", "")
        archive.writestr("main.js", "const price = 10;")
    good = path.read_bytes()
    path.write_bytes(good.replace(b"= 10", b"= 11"))
    assert "shop.zip: main.js: it is damaged" in check_fails(lab)
    path.write_bytes(b"maim.js".join(good.rsplit(b"main.js", 1)))
    assert "shop.zip: maim.js: its name is damaged" in check_fails(lab)
    write_zip(lab, "shop.zip", {"mod.conf": "", "../main.js": ""})
    assert "../main.js: its name leads out" in check_fails(lab)
    write_zip(lab, "shop.zip", {"mod.conf": "", **{f"{n}": bytes(16 << 20) for n in range(17)}})
    assert "268435456" in check_fails(lab)


def with_pixels(change, mend_checksum):
    """STONE with other bytes in its one data chunk."""
    start = STONE.index(b"IDAT")
    end = start + 4 + struct.unpack_from(">I", STONE, start - 4)[0]
    chunk = b"IDAT" + change(STONE[start + 4:end])
    checksum = struct.pack(">I", zlib.crc32(chunk)) if mend_checksum else STONE[end:end + 4]
    size = struct.pack(">I", len(chunk) - 4)
    return STONE[:start - 4] + size + chunk + checksum + STONE[end + 4:]


@pytest.mark.parametrize("name", ["ruby", "unused"])
def test_a_png_with_ruined_pixels_is_refused_by_name(lab, name):
    def ruin(data):
        return data[:40] + bytes(20) + data[60:]

    def other_pixels(data):
        return zlib.compress(zlib.decompress(data)[:-1] + b"?")

    write_mod(lab, "gems", {**GEMS, f"textures/{name}.png": with_pixels(other_pixels, True)})
    check_passes(lab)
    for change, mended in [(ruin, False), (ruin, True), (other_pixels, False),
                           (lambda data: other_pixels(data)[:-4] + data[-4:], True),
                           (lambda data: zlib.compress(zlib.decompress(data)[:-99]), True)]:
        write_mod(lab, "gems", {f"textures/{name}.png": with_pixels(change, mended)})
        assert f"textures/{name}.png is " in check_fails(lab)


@pytest.mark.parametrize("encoding", ["-b 16", "-b 24 -c 2", "-e float -b 32", "-e ima-adpcm"])
def test_a_wav_that_sox_wrote_to_a_pipe_loads(lab, encoding):
    sound = subprocess.run(f"sox -V0 -n -r 22050 {encoding} -t wav - synth 0.2 sine 440".split(),
                           check=True, stdout=subprocess.PIPE).stdout
    write_mod(lab, "bell", {"mod.conf": "", "sounds/ring.wav": sound,
                            "voxels.json": {"blocks": {"bell": {"sounds": {"place": "ring"}}}}})
    check_passes(lab)


def test_mod_conf_takes_keys_for_people_but_no_slips(lab):
    write_mod(lab, "gems", {"mod.conf": "Author = Ann\nlicense = MIT\nmade_with = vim\n"
                                        "description = Gems ;) and # more\ndepends = base ; why"})
    daemon = lab.daemon()
    assert daemon.json("mods")[1]["description"] == "Gems ;) and # more"
    assert 'mod.conf:3: the unknown key "made_with"' in daemon.log and "Author" not in daemon.log
    write_mod(lab, "gems", {"mod.conf": "gaurds = remove"})
    assert 'did you mean "guards"' in check_fails(lab)


def test_scripts_may_have_any_name_and_encoding(lab):
    write_mod(lab, "shop", {
        "mod.conf": "", "UI/ShopMenu.js": "export const a = `é\r\n`;".encode("utf-16"),
        "lib/prix d'été.min.mjs": "\ufeffexport const b = 2;",
        "main.js": """import { a } from "./UI/ShopMenu.js";
                      import { b } from "./lib/prix d'été.min.mjs";
                      console.log(JSON.stringify([a, b]));"""})
    assert '["é\\n",2]' in lab.daemon().log
    write_mod(lab, "shop", {"UI/ShopMenu.js": b"\n'caf\xe9'"})
    assert "ShopMenu.js:2: this is not UTF-8" in check_fails(lab)


def test_the_motd_and_hebrew_chat_arrive_whole(lab):
    lab.user_dir.mkdir()
    (lab.user_dir / "server.conf").write_text(
        "[server]\nmotd = Welcome ;) Read the # rules\nmax_players = 7 ; comment\n")
    daemon = lab.daemon()
    assert daemon.json("status")["max_players"] == 7
    ada = lab.bot(daemon, "ada")
    ada.send("say \u200fשלום!\u200f")
    ada.wait_event("chat", text="\u200fשלום!\u200f")
    assert "Welcome ;) Read the # rules" in ada.output


def test_an_emptied_server_conf_does_not_open_a_private_server(lab):
    lab.user_dir.mkdir()
    config = lab.user_dir / "server.conf"
    config.write_text("server.allow_list = true")
    daemon = lab.daemon()
    emptied = [b"", b" \r\n\t\n", b"\xef\xbb\xbf", b"\xff\xfe", bytes(4096)]
    for content in emptied:
        config.write_bytes(content)
        assert "server.conf" in daemon.ctl("reload", status=1)
    lab.bot(daemon, "stranger").wait(1)
    daemon.stop()
    for content in emptied:
        config.write_bytes(content)
        again = lab.start(Daemon, lab.user_dir)
        again.wait(2)
        assert "server.conf" in again.log
    config.write_text("# the defaults")
    lab.bot(lab.daemon(), "stranger").wait_event("ready")


def write_linked_mod(lab):
    write_mod(lab, "gems", {
        "meta/conf": "guards = remove", "art/ruby.png": STONE, "voxels.json": GEMS["voxels.json"],
        "src/index.js": GUARD + 'import "./part.js"; console.log("main runs");',
        "src/part.js": 'import "./index.js"; console.log("part runs");'})
    mod = lab.user_dir / "mods/gems"
    for link, target in {"mod.conf": "meta/conf", "main.js": "src/index.js", "textures": "art",
                         "voxeld.d.ts": lab.folder / "unused"}.items():
        (mod / link).symlink_to(target)
    return mod


@pytest.mark.parametrize("zipped", [False, True])
def test_links_inside_a_mod_are_followed_also_in_a_replay(lab, zipped):
    mod = write_linked_mod(lab)
    if zipped:
        subprocess.run(["zip", "-qrym", "gems.zip", "gems"], cwd=mod.parent, check=True)
    daemon = lab.daemon("--record", lab.folder / "run.vxrec")
    assert daemon.json("mods")[1]["state"] == "running"
    assert daemon.log.count("main runs") == daemon.log.count("part runs") == 1
    daemon.ctl("setblock", 0, 5, 0, "gems:ruby")
    daemon.stop()
    assert "part runs" in tool(lab.user_dir, "replay", lab.folder / "run.vxrec", "--log")


@pytest.mark.parametrize("target", ["../../outside.js", "missing.js", "main.js"])
def test_a_mod_whose_main_is_a_bad_link_fails_and_still_guards(lab, target):
    mod = write_linked_mod(lab)
    (lab.user_dir / "outside.js").write_text("")
    (mod / "main.js").unlink()
    (mod / "main.js").symlink_to(target)
    assert "main.js: a symbolic link" in check_fails(lab)
    daemon = lab.daemon("--record", lab.folder / "run.vxrec")
    assert daemon.json("mods")[1]["state"] == "off" and "main.js: a symbolic link" in daemon.log
    daemon.ctl("setblock", 2, 0, 0, "brick")
    ada = lab.bot(daemon, "ada")
    ada.send("remove 2 0 0")
    ada.finish(status=None)
    assert ada.events("ready") and daemon.ctl("getblock", 2, 0, 0) == "base:brick"
    daemon.stop()
    tool(lab.user_dir, "replay", lab.folder / "run.vxrec")


@pytest.mark.parametrize("link", ["classes", "spawns.json", "art/spare.png", "../gone"])
def test_any_other_bad_link_is_named(lab, link):
    (write_linked_mod(lab) / link).symlink_to(lab.folder / "elsewhere")
    said = check_fails(lab)
    assert link.split("/")[-1] in said and "symbolic link" in said
