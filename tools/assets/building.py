#!/usr/bin/python3
"""Draws the textures of the base game's building blocks. The coloured ones get the colours that the
import table gives them, so run it after changing those too."""
import argparse
import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from textures import (BASE_TEXTURES, CLEAR, MIDDLE, PLACES, SIZE, Picture, border, cobbled, framed,
                      mottled, noise, paint, palette, planks, png, ripples, spread)

OAK = palette("53341c", "a5743e", "dab072")
DARK = palette("1c120a", "48301c", "705034")
PALE = palette("8a6c42", "cdb07a", "efdcae")
IRON = palette("1c1d24", "464954", "80848f")
BINDINGS = ("8c2f2a", "2f4f86", "38693a", "b08a34", "5c3570")


def tinted(picture: Picture, shares: tuple[float, float, float]) -> Picture:
    return {place: (*(round(part * share) for part, share in zip(colour, shares)), 255)
            for place, colour in picture.items()}


def cut_out(picture: Picture, is_hole: Callable[[int, int], bool]) -> Picture:
    return {place: CLEAR if is_hole(*place) else colour for place, colour in picture.items()}


def grained(dice: Random, shades: Callable[[float], tuple[int, ...]]) -> Picture:
    """The grain runs up and down."""
    grain = noise(dice, 16, 2)
    return paint(shades, lambda x, y: 0.55 + 0.22 * grain(x, y) + spread(dice, 0.04))


def stone_brick(dice: Random) -> Picture:
    weather = noise(dice, 6, 6)

    def level(x: int, y: int) -> float:
        course, down = divmod(y, 16)
        along = (x + course * 16) % SIZE
        if down == 15 or along == SIZE - 1:
            return 0.08
        bevel = (down == 0 or along == 0) - (down == 14 or along == SIZE - 2)
        return 0.55 + 0.2 * bevel + 0.1 * weather(x, y) + spread(dice, 0.05)
    return paint(palette("43454d", "85878b", "bcbcb8"), level)


def door(dice: Random) -> Picture:
    """Two of them, one above the other, make a door."""
    picture = framed(grained(dice, OAK), OAK, 4, rivets=False)
    return cut_out(picture, lambda x, y: 7 <= y < 15 and 2 < abs(x - MIDDLE) < 9)


def trapdoor(dice: Random) -> Picture:
    boards = tinted(planks(dice), (0.8, 0.76, 0.72))
    return framed(boards, DARK, 3)


def barrel(dice: Random) -> Picture:
    staves = grained(dice, OAK)
    return {(x, y): IRON(0.6 - 0.2 * (y % 2)) if y in (6, 7, 24, 25)
            else OAK(0.1) if x % 8 == 0 or border(x, y) == 0 else colour
            for (x, y), colour in staves.items()}


def bookshelf(dice: Random) -> Picture:
    books = [(palette("140c08", dice.choice(BINDINGS), "f0e4c8"), dice.randrange(3, 7))
             for _ in range(2 * SIZE)]
    picture = grained(dice, OAK)
    for x, y in PLACES:
        shelf, down = divmod(y, 16)
        if 2 <= down < 14 and 1 <= x < SIZE - 1:
            binding, top = books[shelf * SIZE + (x - 1) // 3]
            picture[x, y] = binding(0 if down < top else 0.3 if x % 3 == 0
                                    else 0.8 if down == 8 else 0.5)
    return picture


def water(dice: Random) -> Picture:
    waves = ripples(dice, palette("1f4f9c", "3778d0", "9cd0f8"), 0.2, 0.05)
    return cut_out(waves, lambda x, y: x % 2 == 0 and y % 2 == 0)


def coloured(colour: str, finish: str, dice: Random) -> Picture:
    """Nearly flat, so that a model's colours stay true, with an edge that shows each block."""
    if finish == "emissive":
        glow = palette(colour, "ffffff")
        return paint(glow, lambda x, y: 0.6 - math.hypot(x - MIDDLE, y - MIDDLE) / 26)
    shades = {(x, y): spread(dice, 3) - 9 * (border(x, y) == 0) for x, y in PLACES}
    return {place: (*(min(255, max(0, part + round(shade / 3) * 3))
                      for part in bytes.fromhex(colour)), 255) for place, shade in shades.items()}


TEXTURES: dict[str, Callable[[Random], Picture]] = {
    **{draw.__name__: draw for draw in (stone_brick, door, trapdoor, barrel, bookshelf, water)},
    "cobblestone": lambda dice: cobbled(dice, palette("3c3d44", "7e8084", "b8b8b4"), 4, 1.5, 0.16),
    "marble": lambda dice: mottled(dice, palette("bdbab6", "e6e3dc", "fbfaf6"), 0.04),
    "pine_planks": lambda dice: tinted(planks(dice), (0.72, 0.72, 0.76)),
    "dark_planks": lambda dice: tinted(planks(dice), (0.42, 0.39, 0.4)),
    "beam": lambda dice: grained(dice, OAK),
    "dark_beam": lambda dice: grained(dice, DARK),
    "pale_beam": lambda dice: grained(dice, PALE),
    "thatch": lambda dice: grained(dice, palette("7a5c1c", "c9a640", "f2dc86")),
    "metal": lambda dice: framed(mottled(dice, IRON, 0.04), IRON, 3),
    "ladder": lambda dice: cut_out(grained(dice, OAK), lambda x, y: not (
        9 < abs(x - MIDDLE) < 13 or (y % 8 in (3, 4) and abs(x - MIDDLE) < 15))),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BASE_TEXTURES,
                        help="where the PNG files go (default: the base game's textures)")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    colours = json.loads((BASE_TEXTURES.parent / "import.json").read_text())["colours"]
    painted = {entry["block"]: partial(coloured, entry["colour"][1:], entry.get("finish", "plain"))
               for entry in colours if entry["block"].endswith(("_block", "_lamp"))}
    for name, draw in {**TEXTURES, **painted}.items():
        (folder / f"{name}.png").write_bytes(png(draw(Random(name))))


if __name__ == "__main__":
    main()
