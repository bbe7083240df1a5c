#!/usr/bin/python3
"""Makes the textures, the sounds and the trader's suit of the survival game."""
import argparse
import math
from collections.abc import Callable
from pathlib import Path
from random import Random

import sounds
import textures
from crystals import CONFIG, brass, chimes, suit
from icons import WOOD, icon
from sounds import Signal, mix, rustle
from textures import (CLEAR, MIDDLE, PLACES, SIZE, Picture, cobbled, framed, mottled, noise, paint,
                      palette, ringed, spread, stamped)

STONE = ("26272e", "7c7f88", "c4c4c2")
IRON = ("3a3c48", "b4b9c6", "ffffff")
GOLD = ("6b4712", "e9b426", "fff6b0")
GLOW = ("12484c", "35d9d0", "eaffff")
FIRE = ("7a1c08", "ff8a1e", "fff2a0")
LEAF = ("123c34", "2f8f62", "b8ffd0")
STRAW = ("6b4a14", "d8b040", "fff0a8")
METALS = {"wooden": ("3f2714", "a5743e", "e4c088"), "stone": STONE, "iron": IRON}
TRADER = {"#e9e4d8": "#5b3f8f", "#f08a3c": "#ffd24a"}

Draw = Callable[[Random], Picture]


def filled(picture: Picture, box: tuple[int, int, int, int],
           colour: Callable[[int, int], textures.Colour]) -> Picture:
    """`box` is left, top, right and bottom; the last two are excluded."""
    picture.update({(x, y): colour(x, y) for x in range(box[0], box[2])
                    for y in range(box[1], box[3])})
    return picture


def bark(dice: Random) -> Picture:
    grain = noise(dice, 12, 2)
    return paint(palette("2e2026", "6a4a48", "a07c6c"),
                 lambda x, y: 0.5 + 0.35 * grain(x, y) + spread(dice, 0.07))


def log_end(dice: Random) -> Picture:
    rings = paint(WOOD, lambda x, y: 0.75 + spread(dice, 0.04)
                  + 0.15 * math.sin(1.6 * math.hypot(x - MIDDLE, y - MIDDLE)))
    return framed(rings, palette("2e2026", "6a4a48", "a07c6c"), 3, rivets=False)


def leaves(dice: Random) -> Picture:
    return stamped(dice, cobbled(dice, palette("0e302c", "1f6f52", "56b878"), 7, 1.1, 0.2),
                   palette(*GLOW), 5, ".7. 796 .5.")


def furnace(dice: Random) -> Picture:
    return framed(cobbled(dice, palette(*STONE), 4, 1.2, 0.1), palette(*STONE), 2, rivets=False)


def furnace_front(dice: Random, lit: bool) -> Picture:
    fire, soot, flames = palette(*FIRE), palette("0c0c10", "24252c"), noise(dice, 10, 3)
    picture = filled(furnace(Random("furnace")), (8, 7, 24, 10), lambda x, y: soot(0.5))
    return filled(picture, (7, 15, 25, 27), lambda x, y: (
        fire(heat) if lit and (heat := (y - 17) / 9 + 0.4 * flames(x, y)) > 0 else soot(y / SIZE)))


def wheat(dice: Random, stage: int) -> Picture:
    picture: Picture = {place: CLEAR for place in PLACES}
    stalk = palette(*STRAW) if stage == 3 else palette("24581e", "62a838", "c4e070")
    for x in range(2, SIZE, 5):
        height = round(6 + 7 * stage + spread(dice, 3))
        for y in range(height):
            picture[x, SIZE - 1 - y] = stalk(0.3 + 0.4 * y / height)
            if stage >= 2 and y > height - 8:
                picture[x + (1 if y % 2 else -1), SIZE - 1 - y] = stalk(0.9)
    return picture


def chest(dice: Random, seam: bool, latch: bool) -> Picture:
    picture = framed(textures.planks(dice), WOOD, 4, rivets=False)
    if seam:
        filled(picture, (0, 12, SIZE, 14), lambda x, y: WOOD(0))
    return filled(picture, (14, 10, 18, 17), lambda x, y: palette(*GOLD)(1 - (y - 10) / 10)) \
        if latch else picture


def door(dice: Random, high: bool) -> Picture:
    boards = textures.planks(dice)
    picture = framed({(x, y): boards[y, x] for x, y in PLACES}, WOOD, 3, rivets=False)
    if not high:
        return filled(picture, (24, 3, 27, 7), lambda x, y: palette(*IRON)(0.7))
    for left in (7, 17):
        filled(picture, (left, 8, left + 8, 20), lambda x, y: CLEAR)
    return picture


def bed(dice: Random) -> Picture:
    blanket = mottled(dice, palette("1c4a56", "2f8898", "7cd0d8"), 0.04, 0.5)
    return framed(filled(blanket, (4, 3, 28, 11), lambda x, y: palette("c8c4b8", "ffffff")(y / 12)),
                  WOOD, 2, rivets=False)


def drawn(shape: str, stops: tuple[str, ...]) -> Draw:
    return lambda _: icon(shape, *stops)


def crop(stage: int) -> Draw:
    return lambda dice: wheat(dice, stage)


# By mod and name.
TEXTURES: dict[str, Draw] = {
    "survival/food": drawn("loaf", ("5a3010", "d89040", "ffe0a0")),
    "trees/log": bark,
    "trees/log_end": log_end,
    "trees/leaves": leaves,
    "trees/sapling": drawn("sapling", LEAF),
    "trees/berry": drawn("berries", GLOW),
    "trees/stick": drawn("stick", STONE),
    **{f"tools/{metal}_{tool}": drawn(tool, stops)
       for metal, stops in METALS.items() for tool in ("pick", "axe", "shovel", "sword")},
    "tools/coal": drawn("lump", ("060608", "2a2b33", "7c808e")),
    "tools/iron": drawn("ingot", IRON),
    "tools/gold": drawn("ingot", GOLD),
    "smelting/furnace": furnace,
    "smelting/furnace_front": lambda dice: furnace_front(dice, False),
    "smelting/furnace_lit": lambda dice: furnace_front(dice, True),
    "farming/field": lambda dice: paint(palette("24160c", "54381f", "7b5638"), lambda x, y: (
        0.5 + 0.3 * math.sin(math.tau * y / 8) + spread(dice, 0.14))),
    **{f"farming/wheat_{stage}": crop(stage) for stage in range(4)},
    "farming/clear": lambda _: {place: CLEAR for place in PLACES},
    "farming/hoe": drawn("hoe", METALS["wooden"]),
    "farming/seeds": drawn("seeds", ("3c4a14", "9cb048", "e8f0a0")),
    "farming/wheat": drawn("sheaf", STRAW),
    "farming/bread": drawn("loaf", ("5a3010", "d89040", "ffe0a0")),
    "building/chest": lambda dice: chest(dice, True, False),
    "building/chest_front": lambda dice: chest(dice, True, True),
    "building/chest_lid": lambda dice: chest(dice, False, False),
    "building/door_low": lambda dice: door(dice, False),
    "building/door_high": lambda dice: door(dice, True),
    "building/door": drawn("door", IRON),
    "building/torch": lambda _: {(x, y): palette(*FIRE)(1.1 - (y - 12) / 10) if y < 18
                                 else WOOD(0.4 + x % 2 / 5) for x, y in PLACES},
    "building/flame": lambda dice: mottled(dice, palette(*FIRE[1:]), 0.2),
    "building/torch_item": drawn("torch", FIRE),
    "building/bed": bed,
    "trading/coin": drawn("disc", GOLD),
    "monsters/fang": drawn("fang", ("5a5040", "d8d0b8", "ffffff")),
    "monsters/meat": drawn("cut", ("5a1420", "d85060", "ffe8e0")),
    "monsters/steak": drawn("cut", ("2e160a", "8c5028", "f0dcb8")),
    "monsters/sling": drawn("sling", ("5a5040", "d8d0b8", "ffffff")),
    "monsters/pebble": drawn("lump", STONE),
    "beacon/lens": drawn("disc", ("28486e", "8cd0f8", "ffffff")),
    "beacon/cell": drawn("cell", ("20242e", "5a8a98", "50f0f0", "ffffff")),
    "beacon/beacon": lambda dice: ringed(dice, palette("1c2028", "3c4452", "78849a"),
                                         palette("401418", "a03030", "ff7060"), math.hypot),
    "beacon/lit_beacon": lambda dice: ringed(dice, palette("1c4858", "3ca0b8", "a0f0ff"),
                                             palette(*GLOW[1:]), math.hypot),
}

# By mod and name: the peak, and the recipe.
SOUNDS: dict[str, tuple[float, Callable[[Random], Signal]]] = {
    "survival/eat": (0.5, lambda dice: mix(*((0.16 * bite, 1 - bite / 4, rustle(dice, 900, 0.12))
                                             for bite in range(3)))),
    "trading/coins": (0.45, lambda _: chimes(0.05, 2093, 2637, 2349)),
    "monsters/hiss": (0.5, lambda dice: rustle(dice, 3200, 0.7, 0.08)),
    "beacon/signal": (0.6, lambda _: brass((0, 220, 0.4), (0.35, 330, 0.4), (0.7, 440, 1.1))),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CONFIG / "mods/survival",
                        help="the folder of the game's mods (default: the one in this repository)")
    folder = parser.parse_args().folder

    def path(kind: str, name: str) -> Path:
        mod, file = name.split("/")
        (folder / mod / kind).mkdir(parents=True, exist_ok=True)
        return Path(folder, mod, kind, file)

    for name, draw in TEXTURES.items():
        path("textures", f"{name}.png").write_bytes(textures.png(draw(Random(name.split("/")[1]))))
    for name, (peak, recipe) in SOUNDS.items():
        sounds.write(path("sounds", f"{name}.wav"), sounds.scaled(recipe(Random(name)), peak))
    path("models", "trading/trader.json").write_text(suit(TRADER, "survival"))


if __name__ == "__main__":
    main()
