"""Textures, models and sounds, from a mod's folder to a bot's cache."""

import hashlib
import json
import struct

import pytest

from harness import ROOT, Daemon

STONE = (ROOT / "config/game/base/textures/stone.png").read_bytes()
RUBY = STONE + b"bytes after the end give it a hash of its own"
HUGE = STONE[:16] + struct.pack(">II", 5000, 16) + STONE[24:]


def write_mod(lab, files):
    voxels = json.dumps({"blocks": {"ruby": {"texture": "ruby"}}}).encode()
    for name, content in {"mod.conf": b"", "voxels.json": voxels, **files}.items():
        path = lab.user_dir / "mods/gems" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def visit(lab, daemon):
    bot = lab.bot(daemon, "ann", "--content", "--view-distance", 2, "--timeout", 60)
    bot.send("wait-content", "status")
    bot.finish()
    assert bot.events("content", id="gems:ruby", size=len(RUBY))[0]["kind"] == "texture"
    return bot.events("status")[0]["stats"]


def test_a_mod_is_fetched_once_and_a_damaged_file_again(lab):
    write_mod(lab, {"textures/Ruby.PNG": RUBY, "textures/notes.png": b"no picture"})
    daemon = lab.daemon()
    first = visit(lab, daemon)
    assert first["content_bytes"] == first["content_downloaded"] > 100_000
    assert "notes.png is not a PNG file" in daemon.log
    assert visit(lab, daemon)["content_downloaded"] == 0

    cached = lab.folder / "bot-ann/cache/content" / hashlib.sha256(RUBY).hexdigest()
    cached.write_bytes(RUBY[:-1] + b"?")
    assert visit(lab, daemon)["content_downloaded"] == len(RUBY)
    assert cached.read_bytes() == RUBY

    for path in cached.parent.iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    assert visit(lab, daemon)["content_downloaded"] == first["content_downloaded"]


@pytest.mark.parametrize("picture, cause", [
    (None, "the mod gems has no file textures/ruby.png"),
    (b"GIF89a", "ruby.png is not a PNG file"),
    (STONE[:-20], "ruby.png is cut short"),
    (HUGE, "ruby.png has 5000 x 16 pixels"),
], ids=["missing", "gif", "short", "huge"])
def test_a_bad_texture_of_a_block_stops_the_start(lab, picture, cause):
    write_mod(lab, {"textures/ruby.png": picture} if picture else {})
    daemon = lab.start(Daemon, lab.user_dir)
    daemon.wait(2)
    assert "block gems:ruby: texture gems:ruby: " in daemon.log and cause in daemon.log


def test_a_missing_texture_of_a_model_stops_the_start(lab):
    model = {"parts": {"body": {"boxes": [{"min": [0, 0, 0], "max": [1, 1, 1], "texture": "fur"}]}}}
    write_mod(lab, {"textures/ruby.png": RUBY, "models/mole.json": json.dumps(model).encode()})
    daemon = lab.start(Daemon, lab.user_dir)
    daemon.wait(2)
    assert "model gems:mole: texture gems:fur: " in daemon.log
