#!/usr/bin/python3
"""Draws the base game's plants, and builds the level files of its trees.

The build does not run it, so run it after changing it.
"""
import itertools
import argparse
import json
import math
from collections.abc import Callable
from pathlib import Path
from random import Random

from textures import (BASE_TEXTURES, MIDDLE, PLACES, SIZE, Palette, Picture, border, mottled, noise,
                      paint, palette, png, spread, stamped)

Blocks = dict[tuple[int, int, int], str]  # counted from the air at the foot of the trunk

CLEAR = (74, 128, 52, 0)  # green, so that filtering leaves no pale fringe
GREENS = palette("2c5e26", "55993a", "a2d25c")
OAK = palette("3a2716", "6b4a2a", "97703f")
BIRCH = palette("2b2a28", "cfcabc", "f6f3e8")


def bark(dice: Random) -> Picture:
    ridges = noise(dice, 13, 2)
    return paint(OAK, lambda x, y: 0.5 + 0.4 * ridges(x, y) + spread(dice, 0.08))


def birch_bark(dice: Random) -> Picture:
    skin = paint(BIRCH, lambda x, y: 0.8 + spread(dice, 0.12))
    return stamped(dice, skin, BIRCH, 11, "2001", "310012 ..21..", "12", "21102")


def log_end(dice: Random, rim: Picture) -> Picture:
    wood = palette("8a6234", "c49a5c", "e6c88e")
    return {(x, y): rim[x, y] if border(x, y) < 2 else wood(
        0.6 + 0.22 * math.sin(1.5 * math.hypot(x - MIDDLE, y - MIDDLE)) + spread(dice, 0.06))
        for x, y in PLACES}


def foliage(dice: Random, colours: Palette, count: int, *leaves: str) -> Picture:
    shade = mottled(dice, lambda level: colours(level - 0.22), 0.1)
    return stamped(dice, shade, colours, count, *leaves)


def oak_leaves(dice: Random) -> Picture:
    return foliage(dice, palette("1c4420", "3c8032", "86bf4c"), 44,
                   ".87 765 54.", "76. 654 .42", "98 64")


def glowfruit(dice: Random) -> Picture:
    return stamped(dice, oak_leaves(Random("oak_leaves")), palette("c2501c", "ffb53c", "fffbd8"), 5,
                   "..22.. .6776. 689975 679864 567653 .3443.")


def stalks(dice: Random, colours: Palette, count: int, low: int,
           high: int) -> tuple[Picture, list[tuple[int, int]]]:
    """Curved stems on a clear ground, and their tips."""
    picture: Picture = dict.fromkeys(PLACES, CLEAR)
    tips = []
    for number in range(count):
        foot = 6 + 20 * (number + dice.random()) / count
        height = low + int(dice.random() * (high - low))
        lean = (foot - MIDDLE) / 3 + spread(dice, 2)
        tone = spread(dice, 0.15)
        for up in range(height):
            place = int(min(SIZE - 1, max(0, foot + lean * (up / height) ** 2))), SIZE - 1 - up
            picture[place] = colours(0.3 + 0.55 * up / height + tone)
        tips.append(place)
    return picture, tips


def flower(dice: Random, petals: Palette, head: str) -> Picture:
    picture, _ = stalks(dice, GREENS, 7, 4, 9)
    stems, tips = stalks(dice, GREENS, 3, 11, 23)
    picture.update({place: colour for place, colour in stems.items() if colour != CLEAR})
    rows = head.split()
    for left, top in tips:
        picture.update({(left + x - len(row) // 2, top + y - len(rows) // 2): petals(int(mark) / 9)
                        for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "."})
    return picture


def cactus(dice: Random) -> Picture:
    skin = paint(palette("23522c", "478a40", "86bd62"),
                 lambda x, y: 0.5 + 0.3 * math.cos(math.tau * x / 8) + spread(dice, 0.06))
    return stamped(dice, skin, palette("23522c", "f3ecc4"), 16, "9 1", "8")


TEXTURES: dict[str, Callable[[Random], Picture]] = {
    "oak_log": bark,
    "oak_log_end": lambda dice: log_end(dice, bark(dice)),
    "birch_log": birch_bark,
    "birch_log_end": lambda dice: log_end(dice, birch_bark(dice)),
    "oak_leaves": oak_leaves,
    "birch_leaves": lambda dice: foliage(dice, palette("3d6424", "74a838", "c6df6a"), 60,
                                         "87 64", ".8 75", "9 6"),
    "pine_needles": lambda dice: foliage(dice, palette("1d4a36", "3a8058", "7cb884"), 50,
                                         "7.. .6. ..4", "..8 .6. 4..", "7 5"),
    "glowfruit": glowfruit,
    "cactus": cactus,
    "clear": lambda _: dict.fromkeys(PLACES, CLEAR),
    "tall_grass": lambda dice: stalks(dice, GREENS, 17, 8, 22)[0],
    "dry_bush": lambda dice: stalks(dice, palette("54391e", "96703c", "cfae70"), 12, 7, 19)[0],
    "poppy": lambda dice: flower(dice, palette("2a1216", "c8262a", "ff7a5c"),
                                 ".787. 76167 65056 .454."),
    "buttercup": lambda dice: flower(dice, palette("b06a12", "f6cc2c", "fff6a8"),
                                     ".8.8. 76167 .656. ..4.."),
    "starbloom": lambda dice: flower(dice, palette("4a4ad0", "7cd0ff", "ffffff"),
                                     "...4... .3.6.3. ..787.. 4689864 ..787.. .3.6.3. ...4..."),
}


def broadleaf(dice: Random, wood: str, trunk: int, radius: float, depth: float,
              fruit: int = 0) -> Blocks:
    """A ragged ball of leaves round the top of the trunk, with fruit on its outside."""
    span = range(-math.ceil(max(radius, depth)), math.ceil(max(radius, depth)) + 1)
    crown = {(x, trunk - 1 + y, z): f"{wood}_leaves"
             for x, y, z in itertools.product(span, repeat=3)
             if y >= -1
             and math.hypot(x / radius, (y - 0.3) / depth, z / radius) < 1 + spread(dice, 0.07)}
    outside = [(x, y, z) for x, y, z in crown if abs(x) + abs(z) > 1 and not all(
        near in crown for near in ((x + 1, y, z), (x - 1, y, z), (x, y, z + 1), (x, y, z - 1)))]
    for number in range(fruit):
        crown[outside[int((number + dice.random()) * len(outside) / fruit)]] = "glowfruit"
    return crown | {(0, y, 0): f"{wood}_log" for y in range(trunk)}


def pine(*tiers: float) -> Blocks:
    """A tier of needles for each radius, from three blocks up."""
    needles = {(x, 3 + y, z): "pine_needles" for y, radius in enumerate(tiers)
               for x, z in itertools.product(range(-3, 4), repeat=2) if math.hypot(x, z) <= radius}
    return needles | {(0, y, 0): "oak_log" for y in range(len(tiers) + 1)}


def bush() -> Blocks:
    return dict.fromkeys([(0, 0, 0), (1, 0, 0), (0, 0, 1), (-1, 0, 0), (0, 1, 0)], "oak_leaves")


TREES: dict[str, Callable[[Random], Blocks]] = {
    "oak": lambda dice: broadleaf(dice, "oak", 6, 2.9, 2.4),
    "great_oak": lambda dice: broadleaf(dice, "oak", 8, 3.7, 2.9),
    "birch": lambda dice: broadleaf(dice, "birch", 7, 2.3, 3.1),
    "lantern_oak": lambda dice: broadleaf(dice, "oak", 5, 2.6, 2.2, fruit=5),
    "lantern_birch": lambda dice: broadleaf(dice, "birch", 6, 2.3, 2.8, fruit=4),
    "pine": lambda _: pine(2.3, 1.5, 2, 1, 1, 0),
    "tall_pine": lambda _: pine(3.2, 2.3, 1.5, 2.3, 1.5, 1, 1.5, 1, 0, 0),
    "bush": lambda _: bush(),
    "cactus": lambda _: {(0, y, 0): "cactus" for y in range(3)},
}


def level(blocks: Blocks) -> str:
    """A box with the trunk in the middle of its lowest layer."""
    reach = max(max(abs(x), abs(z)) for x, _, z in blocks)
    across, height = range(-reach, reach + 1), max(y for _, y, _ in blocks) + 1
    ids = ["air", *sorted(set(blocks.values()))]
    layers = ",\n".join("      " + json.dumps(
        [" ".join(str(ids.index(blocks.get((x, y, z), "air"))) for x in across) for z in across])
        for y in range(height))
    entries = json.dumps([{"id": f"base:{name}"} for name in ids])
    return (f'{{\n  "format": 1,\n  "blocks": {{\n'
            f'    "size": {[len(across), height, len(across)]},\n'
            f'    "layers": [\n{layers}\n    ],\n    "palette": {entries}\n  }}\n}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BASE_TEXTURES,
                        help="where the PNG files go, with the levels in a folder beside it")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    levels: Path = folder.parent / "levels"
    levels.mkdir(exist_ok=True)
    for name, draw in TEXTURES.items():
        (folder / f"{name}.png").write_bytes(png(draw(Random(name))))
    for name, build in TREES.items():
        (levels / f"{name}.json").write_text(level(build(Random(name))))


if __name__ == "__main__":
    main()
