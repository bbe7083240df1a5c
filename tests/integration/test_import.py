"""voxel-world import. Our x is east, y is up and z is south, which is right-handed."""

import gzip
import itertools
import json
import re
import zlib

import pytest

from foreign import (Short, attributes, chunk, colours, group, ints, model, mts, mts_header, nbt,
                     schem, shape, transform, vox)
from harness import ROOT
from worlds import tool, tool_json

BASE = ROOT / "config/game/base"
EAST, WEST, UP, DOWN = (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)
SOUTH, NORTH = (0, 0, 1), (0, 0, -1)
COMPASS = {"east": EAST, "west": WEST, "south": SOUTH, "north": NORTH}
# A corner with arms of three lengths, which no turn makes into its mirror image. In our axes it
# has 1 block to the east, 2 to the north and 3 upward.
CORNER = {(0, 0, 2): "white", (1, 0, 2): "red", (0, 0, 1): "green", (0, 0, 0): "green",
          (0, 1, 2): "blue", (0, 2, 2): "blue", (0, 3, 2): "blue"}
PALETTE = colours("f4f4f2", "d42a22", "2e8b3c", "2c5cd8")
INDEX = {"white": 1, "red": 2, "green": 3, "blue": 4}
CORNER_VOX = vox(model((9, 9, 9), {(x + 3, 4 - z, y + 1): INDEX[colour]
                                   for (x, y, z), colour in CORNER.items()}), PALETTE)
CORNER_SCHEMS = [schem({at: f"{colour}_wool" for at, colour in CORNER.items()}, version)
                 for version in (2, 3)]
CORNER_MTS = [mts({(x, y, 2 - z): f"wool:{colour}" for (x, y, z), colour in CORNER.items()},
                  version) for version in (1, 2, 3, 4)]
DOT = model((1, 1, 1), {(0, 0, 0): 1})


def blocks_of(path):
    """The name and orientation of all but air, by place."""
    level = json.loads(path.read_text())
    found, palette = {}, level["blocks"]["palette"]
    for y, layer in enumerate(level["blocks"]["layers"]):
        for z, row in enumerate(layer):
            x = 0
            for word in row.split():
                count, _, index = word.rpartition("*")
                entry, end = palette[int(index)], x + int(count or 1)
                if entry["id"] != "base:air":
                    found.update({tuple(map(sum, zip((at, y, z), level["origin"]))): (
                        entry["id"].removeprefix("base:"), entry.get("orientation", 0))
                        for at in range(x, end)})
                x = end
    return found


@pytest.fixture
def imported(tmp_path):
    def run(content, *options):
        (tmp_path / "build").write_bytes(content)
        reply = tool_json(tmp_path / "user", "import", tmp_path / "build", tmp_path / "a.json",
                          *options)
        return blocks_of(tmp_path / "a.json"), reply
    return run


def names(blocks):
    return {at: name for at, (name, _) in blocks.items()}


def in_row(items):
    return {(x, 0, 0): item for x, item in enumerate(items)}


def turned(orientation, vector):
    """As docs/modding/blocks.md has it."""
    x, y, z = vector
    for _ in range(orientation % 4):
        x, z = z, -x
    tilts = [(x, y, z), (x, -y, -z), (x, -z, y), (x, z, -y), (y, -x, z), (-y, x, z)]
    return tilts[orientation // 4]


def octants(name, orientation):
    """The eighths of the block that its shape fills, as signs."""
    form = json.loads((BASE / "voxels.json").read_text())["blocks"][name]["shape"]
    boxes = json.loads((BASE / f"shapes/{form}.json").read_text())["boxes"]
    return {turned(orientation, signs) for signs in itertools.product((-1, 1), repeat=3)
            if any(all(low < 8 + 4 * sign < high for low, sign, high
                       in zip(box["min"], signs, box["max"])) for box in boxes)}


def half(direction):
    return {signs for signs in itertools.product((-1, 1), repeat=3)
            if sum(a * b for a, b in zip(signs, direction)) > 0}


def opposite(direction):
    return tuple(-part for part in direction)


def test_every_format_arrives_upright_and_not_mirrored(imported, tmp_path):
    for content in [CORNER_VOX, *CORNER_SCHEMS, *CORNER_MTS]:
        blocks, reply = imported(content)
        assert names(blocks) == {at: f"{colour}_block" for at, colour in CORNER.items()}
        assert (reply["size"], reply["blocks"], reply["guessed"]) == ([2, 4, 3], 7, [])
    assert not (tmp_path / "user").exists()


def test_a_level_loads_in_the_server(imported, daemon, tmp_path):
    blocks, _ = imported(schem(in_row(["oak_stairs[facing=west,half=top]", "spruce_log[axis=x]"])))
    daemon.ctl("level", "load", tmp_path / "a.json", 0, 5, 0)
    daemon.ctl("level", "save", tmp_path / "b.json", 0, 5, 0, 1, 5, 0)
    assert list(blocks_of(tmp_path / "b.json").values()) == list(blocks.values())


def test_the_scene_graph_turns_moves_shares_and_hides(imported):
    bar = model((2, 2, 2), {(0, 0, 0): 1, (1, 0, 0): 2})
    blocks, reply = imported(vox(
        bar, PALETTE, transform(0, 1), group(1, 2, 3, 4, 5, 6), shape(9, 0),
        transform(2, 9, _t="1 1 1"),  # at 0 0 0 and 1 0 0
        # 17 takes x to y. The child's move of 4 along x turns with it.
        transform(3, 7, _r=17, _t="10 1 1"), group(7, 8), transform(8, 9, _t="4 0 2"),
        transform(4, 9, _r=20, _t="1 1 6"),  # mirrors x
        transform(5, 9, hidden=1, _t="50 0 0"), transform(6, 9, layer=3, _t="60 0 0"),
        chunk("LAYR", ints(3) + attributes(_hidden=1) + ints(-1))))
    wanted = {(0, 0, 0): "white", (1, 0, 0): "red", (10, 4, 2): "white", (10, 5, 2): "red",
              (1, 0, 5): "white", (0, 0, 5): "red"}
    assert names(blocks) == {(x, z, 5 - y): f"{name}_block" for (x, y, z), name in wanted.items()}
    assert reply["left_out"] == {"hidden_nodes": 2}


def test_the_default_palette_materials_and_frames(imported):
    blocks, reply = imported(vox(
        model((8, 1, 1), in_row([1, 36, 211, 228, 245, 255, 31, 216])), DOT,
        chunk("MATL", ints(1) + attributes(_type="_glass")),
        chunk("MATL", ints(36) + attributes(_type="_emit")), chunk("MATT", ints(228, 3, 0, 0))))
    assert {guess["source"]: guess["block"][5:] for guess in reply["guessed"]} == {
        "#ff0000 emissive": "red_lamp", "#0000ff": "blue_block", "#00bb00 emissive": "green_lamp",
        "#000011": "black_block", "#111111": "black_block", "#ff00ff": "magenta_block",
        "#ee0000": "red_block"}
    assert names(blocks)[0, 0, 0] == "glass" and reply["left_out"] == {"animation_frames": 1}


def test_sponge_stairs_keep_their_shape(imported):
    cases = list(itertools.product(COMPASS, ("bottom", "top"), (
        "straight", "inner_left", "inner_right", "outer_left", "outer_right")))
    blocks, _ = imported(schem(in_row(
        f"oak_stairs[facing={facing},half={part},shape={form}]" for facing, part, form in cases)))
    lefts = {"north": WEST, "west": SOUTH, "south": EAST, "east": NORTH}
    for (facing, part, form), block in zip(cases, blocks.values(), strict=True):
        step = half(COMPASS[facing])
        side = half(lefts[facing] if form.endswith("left") else opposite(lefts[facing]))
        step = step | side if "inner" in form else step & side if "outer" in form else step
        assert octants(*block) == half(UP if part == "top" else DOWN) | step, (facing, part, form)


def test_other_sponge_blocks_keep_their_facing(imported):
    cases = {  # the block, one of its own directions, and where that must point
        "stone_slab[type=top]": ("slab", UP, DOWN),
        "oak_slab[type=double]": ("planks", UP, UP),
        "oak_log[axis=x]": ("oak_log", UP, EAST),
        "stripped_dark_oak_log[axis=z]": ("dark_beam", UP, SOUTH),
        "ladder[facing=west]": ("rungs", UP, WEST),
        "oak_trapdoor[facing=north,half=top,open=true]": ("hatch", UP, NORTH),
        "oak_trapdoor[facing=north,half=top,open=false]": ("hatch", UP, DOWN),
        "oak_door[facing=east,hinge=left,open=false]": ("door_panel", SOUTH, EAST),
        "oak_door[facing=east,hinge=left,open=true]": ("door_panel", SOUTH, SOUTH),
        "glass_pane[east=false,north=true,south=true]": ("pane", SOUTH, EAST),
        "glass_pane[east=true,north=false,west=true]": ("pane", SOUTH, SOUTH)}
    blocks, _ = imported(schem(in_row(cases), 3))
    for (name, own, wanted), block in zip(cases.values(), blocks.values(), strict=True):
        assert (block[0], turned(block[1], own)) == (name, wanted)


def test_luanti_nodes_keep_their_facing(imported):
    # Luanti's +z is north. These are where a facedir's top and back point.
    tops = [UP, NORTH, SOUTH, EAST, WEST, DOWN]
    backs = [NORTH, EAST, SOUTH, WEST, DOWN, EAST, UP, WEST, UP, EAST, DOWN, WEST,
             NORTH, DOWN, SOUTH, UP, NORTH, UP, SOUTH, DOWN, NORTH, WEST, SOUTH, EAST]
    blocks, _ = imported(mts(in_row(("stairs:stair_wood", 64 + n, 255) for n in range(24))))
    assert [octants(*block) for block in blocks.values()] == [
        half(opposite(tops[n // 4])) | half(backs[n]) for n in range(24)]
    blocks, _ = imported(mts(in_row([("stairs:stair_outer_wood", 0, 255)])))
    assert octants(*blocks[0, 0, 0]) == half(DOWN) | half(NORTH) & half(WEST)
    blocks, _ = imported(mts(in_row(("default:ladder_wood", n, 255) for n in range(6))))
    assert [turned(turn, DOWN) for _, turn in blocks.values()] == [
        UP, DOWN, EAST, WEST, NORTH, SOUTH]
    blocks, _ = imported(mts({(0, 0, 0): ("doors:door_wood_b", 1, 255), (0, 1, 0): "doors:hidden"}))
    assert blocks[0, 0, 0] == blocks[0, 1, 0] == ("door_panel", 1)


@pytest.mark.parametrize("version, kept", [(1, [0, 1, 2]), (2, [1, 2]), (3, [1, 2]), (4, [2])])
def test_what_a_chance_means_in_each_version(imported, version, kept):
    nodes = [("default:stone", 0, chance) for chance in (0, 128, 255)] + ["ignore"]
    assert [x for x, _, _ in imported(mts(in_row(nodes), version))[0]] == kept


def test_chances_are_all_kept_or_drawn_from_a_seed(imported):
    content = mts(in_row([("default:stone", 0, 32)] * 400))
    blocks, reply = imported(content)
    assert len(blocks) == reply["by_chance"] == 400
    first, again, other = (imported(content, "--seed", seed)[0] for seed in (1, 1, 2))
    assert first == again != other and 70 < len(first) < 130
    pile = {(0, y, 0): f"default:{name}" for y, name in enumerate(["stone", "dirt", "sand"])}
    blocks, _ = imported(mts(pile, layers=[127, 0, 127]))
    assert names(blocks) == {(0, 0, 0): "stone", (0, 1, 0): "sand"}


@pytest.mark.parametrize("version", [2, 3])
def test_the_reply_lists_guesses_and_what_is_left_out(imported, tmp_path, version):
    entities = [{"Items": [{}]}, {"Items": []}, {}]
    _, reply = imported(schem(
        in_row(["stone", "odd:thing[a=1]", "odd:thing[a=2]", "odd:pine_wood_stairs"]), version,
        [{"Data": data} for data in entities] if version == 3 else entities, Entities=[{}, {}]))
    assert reply["guessed"] == [
        {"source": "odd:thing", "block": "base:stone", "count": 2},
        {"source": "odd:pine_wood_stairs", "block": "base:wooden_stair", "count": 1}]
    assert reply["left_out"] == {"entities": 2, "container_contents": 1, "block_data": 1}
    text = tool(tmp_path / "user", "import", tmp_path / "build", tmp_path / "a.json")
    assert "2  odd:thing -> base:stone" in text and "2  entities" in text


def test_a_named_table_comes_before_a_mods_and_that_before_the_base_games(imported, tmp_path):
    mod = tmp_path / "user/mods/gems"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1\n")
    (mod / "voxels.json").write_text('{"blocks": {"ruby": {}}}')
    (mod / "import.json").write_text(json.dumps({
        "names": [{"match": ["minecraft:stone", "odd:*[lit=t*]"], "block": "ruby"}],
        "materials": [{"match": "oak_*", "forms": {"slab": "ruby"}}],
        "colours": [{"colour": "#fff", "block": "ruby"}]}))
    (tmp_path / "mine").write_text('// mine\r\n{"Names": [{"match": "Minecraft:Stone", "block": '
                                   '"ice"},], "fallback": "snow"}', encoding="utf-16")
    content = schem(in_row(["stone", "odd:x[lit=true]", "odd:x[lit=false]", "oak_slab", "sand"]))
    assert list(names(imported(content)[0]).values()) == [
        "gems:ruby", "gems:ruby", "stone", "gems:ruby", "sand"]
    assert list(names(imported(content, "--table", tmp_path / "mine")[0]).values()) == [
        "ice", "gems:ruby", "snow", "gems:ruby", "sand"]
    assert names(imported(vox(DOT))[0]) == {(0, 0, 0): "gems:ruby"}


@pytest.mark.parametrize("rule, words", [
    ({"match": "a", "block": "stoen"}, r"names\[0\].block: .* nearest is base:stone"),
    ({"match": "a[b]", "block": "stone"}, "a pattern is NAME"),
    ({"match": "a"}, "either"), ({"match": "a", "block": "stone", "turn": "up"}, "facing")])
def test_a_bad_table_is_refused(tmp_path, rule, words):
    (tmp_path / "build").write_bytes(CORNER_VOX)
    (tmp_path / "table").write_text(json.dumps({"names": [rule]}))
    assert re.search("table:1: .*" + words, tool(
        tmp_path, "import", tmp_path / "build", tmp_path / "a.json", "--table", tmp_path / "table",
        status=1))


def test_a_build_too_large_for_a_level_can_be_split(daemon, tmp_path):
    (tmp_path / "build").write_bytes(vox(
        model((130, 130, 130), {(0, 0, 0): 1, (64, 0, 9): 2, (65, 9, 0): 3, (129, 129, 129): 4}),
        PALETTE))
    words = ("import", tmp_path / "build", tmp_path / "a.json")
    assert "--split" in tool(daemon.user_dir, *words, status=1)
    assert not list(tmp_path.glob("a*.json"))
    levels = tool_json(daemon.user_dir, *words, "--split")["levels"]
    assert [level["file"] for level in levels] == [str(tmp_path / f"a-{n}.json") for n in (1, 2)]
    assert names(blocks_of(tmp_path / "a-1.json") | blocks_of(tmp_path / "a-2.json")) == {
        (0, 0, 129): "white_block", (64, 9, 129): "red_block", (65, 0, 120): "green_block",
        (129, 129, 0): "blue_block"}


def bad_files():
    stone = in_row(["stone"])
    huge = dict.fromkeys(("Width", "Height", "Length"), Short(65535))
    for whole in (CORNER_VOX, CORNER_SCHEMS[0], gzip.decompress(CORNER_SCHEMS[1]), CORNER_MTS[3]):
        for size in (2, 9, len(whole) // 2, len(whole) - 1):
            yield whole[:size], "ends early"
    yield b"Once upon a time", "unknown"
    yield b"PK\3\4....", "zip"
    yield nbt({"Width": Short(1), "Blocks": b"\1"}, "Schematic"), r"legacy MCEdit \.schematic"
    yield nbt({"Version": 6, "Regions": {}}), r"\.litematic"
    yield CORNER_SCHEMS[0][:-8] + bytes(8), "damaged"
    yield gzip.compress(bytes(1 << 20)) * 4000, "inflates to more than the limit"
    yield gzip.compress(b"\n\0\0" * 100000), "nested deeper"
    yield b"\n\0\0\x09\0\0\n\x7f\xff\xff\xff" + bytes(5 << 20), "more NBT tags"
    yield schem(stone, 4), "version 4"
    yield schem(stone, **huge), "65535 x 65535 x 65535 is too large"
    yield schem(stone, Width=Short(2)), "block 2 of 2"
    yield schem(stone, BlockData=b"\5"), "no index 5"
    yield schem(in_row(["a\x1b[2J"])), "not printable"
    yield mts_header((1, 1, 1), ["air"], 5), "version 5"
    yield mts_header((65535,) * 3, ["air"]), "too large"
    yield mts_header((1, 1, 1), ["air"]) + zlib.compress(bytes(1 << 20)), "inflates to more"
    yield mts_header((1, 1, 1), ["air"]) + zlib.compress(b"\0\7\0\0"), "has the name 7"
    yield vox(model((257, 1, 1), {})), "1 to 256"
    yield vox(model((2, 2, 2), {(0, 2, 0): 1})), "outside"
    yield vox(DOT, transform(0, 1), group(1, 0)), "cycle"
    yield vox(DOT, transform(0, 1)), "child 1 is missing"
    yield vox(DOT, shape(0, 1)), "no model 1"
    yield vox(DOT, transform(0, 1, _r=0), shape(1, 0)), "not a rotation"
    yield vox(DOT, *(group(n, n + 1, n + 1) for n in range(60)), shape(60, 0)), "unfolds"
    yield vox(DOT, *(group(n, n + 1) for n in range(9999)), shape(9999, 0)), "deeper"
    yield vox(DOT, group(0, 1, 2), shape(1, 0), transform(2, 1, _t="9999 9999 9999")), "too large"
    yield vox(model((99, 99, 1), {(x, y, 0): 1 for x in range(99) for y in range(99)}),
              group(0, *[1] * 9999), shape(1, 0)), "more voxels"


def test_a_bad_file_is_refused_with_its_cause_and_place(tmp_path):
    source, level = tmp_path / "build.schem", tmp_path / "a.json"
    level.write_text("{}")
    for content, words in bad_files():
        source.write_bytes(content)
        message = tool_json(tmp_path, "import", source, level, status=1)["message"]
        assert re.search(words, message) and re.search(r"build.schem: .*byte \d", message), message
    with source.open("wb") as file:
        file.truncate(8 << 30)
    assert str(80 << 20) in tool(tmp_path, "import", source, level, status=1)
    assert level.read_text() == "{}"


def test_swapped_arguments_do_not_cost_the_build(tmp_path):
    source = tmp_path / "build.vox"
    source.write_bytes(CORNER_VOX)
    assert "is not a level" in tool(tmp_path, "import", source, source, status=1)
    assert "FILE LEVEL.json" in tool(tmp_path, "import", source, status=2)
    assert source.read_bytes() == CORNER_VOX
