"""NaN, the infinities, and numbers that would become one, in every kind of file."""

import json
import shutil

import pytest

from harness import ROOT, run

BASE = ROOT / "config/game/base"
MARK = "the bad number"
NOT_FINITE = ["NaN", "-Infinity", "1e999"]
TOO_LARGE_FOR_A_FLOAT = "1e39"
# The members of these have names of the author's choosing, and are all read alike.
NAMED = ("blocks", "biomes", "parts", "clips", "tracks", "states", "parameters")
LEVEL = {"format": 1, "origin": [0, 0, 0], "actors": [
    {"id": 1, "class": "base:walker", "position": [1, 1, 1], "velocity": [0, 0, 0],
     "look": [1, 0, 0], "components": {"base:health": {"health": 3}}}]}


def numbers(node, path=()):
    """Each number's holder, its key there, and the name of its field."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        field = (*path, "*" if isinstance(key, int) or path[-1:] and path[-1] in NAMED else key)
        if isinstance(value, (dict, list)):
            yield from numbers(value, field)
        elif type(value) in (int, float) and key != "format":
            yield node, key, field


def spoiled(document):
    """The text with one bad number, for each field. The parser itself refuses what is not finite,
    so only the first field is given those."""
    fields = {field: (holder, key) for holder, key, field in numbers(document)}
    for index, (holder, key) in enumerate(fields.values()):
        good, holder[key] = holder[key], MARK
        for word in [TOO_LARGE_FOR_A_FLOAT] + NOT_FINITE * (index == 0):
            yield json.dumps(document).replace(f'"{MARK}"', word)
        holder[key] = good


@pytest.mark.parametrize("name", [
    "voxels.json", "biomes.json", "spawns.json", "shapes/stair.json", "classes/critter.json",
    "models/walker.json", "animations/legged.json", "terrains/flat.json",
    "terrains/planetoids.json"])
def test_every_field_of_the_game_s_files_refuses_them(tmp_path, name):
    shutil.copytree(BASE, tmp_path / "game/base")
    terrain = "flat" if "flat" in name else "planetoids"
    texts = list(spoiled(json.loads((BASE / name).read_text())))
    assert texts
    for text in texts:
        (tmp_path / "game/base" / name).write_text(text)
        assert f"{name}:1: " in run("voxeld", "--check-config", "--data-dir", tmp_path, "--set",
                                    f"world.terrain={terrain}", status=2).stderr, text


def test_every_field_of_a_level_refuses_them(lab, daemon):
    file = lab.folder / "level.json"
    for text in spoiled(LEVEL):
        file.write_text(text)
        assert ":1: " in daemon.ctl("level", "load", file, status=1), text
    file.write_text(json.dumps(LEVEL))
    daemon.ctl("level", "load", file)
    assert daemon.json("count")["count"] == 1
