"""The base game's textures."""

import json
import subprocess
import sys
import zlib

from harness import ROOT

BASE = ROOT / "config/game/base"


def header_and_pixels(path):
    """Of a PNG with one data chunk. Versions of zlib may pack the same pixels differently."""
    header, data = path.read_bytes().split(b"IDAT", 1)
    return header[:-4], zlib.decompressobj().decompress(data)


def test_the_base_textures_are_what_their_scripts_draw(tmp_path):
    folder = tmp_path / "textures"
    for script in ("textures.py", "plants.py", "building.py"):
        subprocess.run([sys.executable, ROOT / "tools/assets" / script, folder], check=True)
    made = {path.name: header_and_pixels(path) for path in folder.iterdir()}
    assert made == {path.name: header_and_pixels(path) for path in (BASE / "textures").iterdir()}


def test_only_blocks_that_let_light_through_have_holes():
    blocks = json.loads((BASE / "voxels.json").read_text())["blocks"]
    del blocks["air"]
    for name, block in blocks.items():
        textures = block["texture"]
        for texture in textures.values() if isinstance(textures, dict) else [textures]:
            _, rows = header_and_pixels(BASE / f"textures/{texture}.png")
            row_size = 1 + 32 * 4
            alphas = {alpha for start in range(0, len(rows), row_size)
                      for alpha in rows[start + 4:start + row_size:4]}
            see_through = {0} if texture == "clear" else {0, 255}
            assert alphas == ({255} if block.get("opaque", True) else see_through), name
