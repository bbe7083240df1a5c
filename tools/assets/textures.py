#!/usr/bin/python3
"""Draws the base game's textures. The same script always draws the same pixels.

The build does not run it, so run it after changing it.
"""
import argparse
import math
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

SIZE = 32
BASE_TEXTURES = Path(__file__).resolve().parents[2] / "config/game/base/textures"
PLACES = [(x, y) for y in range(SIZE) for x in range(SIZE)]
MIDDLE = (SIZE - 1) / 2

Colour = tuple[int, ...]  # red, green, blue, alpha
Picture = dict[tuple[int, int], Colour]
Palette = Callable[[float], Colour]  # from darkest at 0 to lightest at 1
Field = Callable[[float, float], float]

CLEAR = (200, 228, 236, 0)  # pale, so that filtering leaves no dark fringe


def palette(*stops: str) -> Palette:
    """Blends the stops in a few distinct shades, which keeps the pixels crisp."""
    colours = [bytes.fromhex(stop) for stop in stops]

    def shade(level: float) -> Colour:
        place = round(min(1, max(0, level)) * 12) / 12 * (len(colours) - 1)
        low = min(int(place), len(colours) - 2)
        return (*(round(a + (b - a) * (place - low))
                  for a, b in zip(colours[low], colours[low + 1])), 255)
    return shade


def paint(colours: Palette, level: Callable[[int, int], float]) -> Picture:
    return {(x, y): colours(level(x, y)) for x, y in PLACES}


def spread(dice: Random, amount: float) -> float:
    return (dice.random() * 2 - 1) * amount


def anywhere(dice: Random) -> tuple[int, int]:
    return PLACES[int(dice.random() * len(PLACES))]


def noise(dice: Random, columns: int, rows: int) -> Field:
    """Smooth, from -1 to 1, and repeating with the tile."""
    knots = [[spread(dice, 1) for _ in range(columns)] for _ in range(rows)]

    def ease(a: float, b: float, share: float) -> float:
        return a + (b - a) * share * share * (3 - 2 * share)

    def value(x: float, y: float) -> float:
        column, across = divmod(x * columns / SIZE, 1)
        row, down = divmod(y * rows / SIZE, 1)
        above, below = (ease(line[int(column) % columns], line[int(column + 1) % columns], across)
                        for line in (knots[int(row) % rows], knots[int(row + 1) % rows]))
        return ease(above, below, down)
    return value


class Cell(NamedTuple):
    tone: float  # -1 to 1, the same all over a cell
    edge: float  # about twice the distance to the next cell, in pixels
    slope: float  # positive towards the top left, where highlights go


def cells(dice: Random, across: int) -> dict[tuple[int, int], Cell]:
    """Splits the tile among the nearest of some scattered points."""
    pitch = SIZE / across
    points = [((column + row % 2 / 2 + spread(dice, 0.36)) * pitch,
               (row + spread(dice, 0.36)) * pitch, spread(dice, 1))
              for row in range(across) for column in range(across)]

    def cell(x: int, y: int) -> Cell:
        offsets = [(math.remainder(x - px, SIZE), math.remainder(y - py, SIZE), tone)
                   for px, py, tone in points]
        first, second = sorted((math.hypot(dx, dy), dx + dy, tone) for dx, dy, tone in offsets)[:2]
        return Cell(first[2], second[0] - first[0], -first[1] / pitch)
    return {place: cell(*place) for place in PLACES}


def mottled(dice: Random, colours: Palette, grain: float, contrast: float = 1) -> Picture:
    broad, fine = noise(dice, 4, 4), noise(dice, 11, 11)
    return paint(colours, lambda x, y: 0.5 + contrast * (0.12 * broad(x, y) + 0.16 * fine(x, y))
                 + spread(dice, grain))


def cobbled(dice: Random, colours: Palette, across: int, gap: float, variety: float) -> Picture:
    """Rounded lumps with dark gaps between them."""
    lumps = cells(dice, across)

    def level(x: int, y: int) -> float:
        lump = lumps[x, y]
        return (0.58 + variety * lump.tone + 0.2 * lump.slope + spread(dice, 0.06)
                - 0.5 * max(0, 1 - lump.edge / gap))
    return paint(colours, level)


def stamped(dice: Random, picture: Picture, colours: Palette, count: int,
            *stamps: str) -> Picture:
    """Scatters stamps that do not overlap: rows of shades from 0 to 9, with dots for gaps."""
    taken: set[tuple[int, int]] = set()
    while count:
        left, top = anywhere(dice)
        marks = {((left + x) % SIZE, (top + y) % SIZE): mark
                 for y, row in enumerate(stamps[count % len(stamps)].split())
                 for x, mark in enumerate(row)}
        if taken.isdisjoint(marks):
            taken.update(marks)
            picture.update({place: colours(int(mark) / 9)
                            for place, mark in marks.items() if mark != "."})
            count -= 1
    return picture


def border(x: int, y: int) -> int:
    return min(x, y, SIZE - 1 - x, SIZE - 1 - y)


def framed(picture: Picture, colours: Palette, width: int, rivets: bool = True) -> Picture:
    for x, y in PLACES:
        if (depth := border(x, y)) < width:
            light = 0.22 if x + y < SIZE - 1 else -0.22
            bevel = light if depth == 0 else -light if depth == width - 1 else 0
            is_rivet = rivets and depth == 1 and {x, y} <= {1, 15, 16, SIZE - 2}
            picture[x, y] = colours(1 if is_rivet else 0.5 + bevel)
    return picture


def stone(dice: Random) -> Picture:
    slabs, weather, warp = cells(dice, 3), noise(dice, 5, 5), noise(dice, 8, 16)

    def level(x: int, y: int) -> float:
        slab = slabs[(x + round(2 * warp(x, y))) % SIZE, y]
        crack = 0.24 if slab.edge < 0.9 and weather(x, y) > -0.25 else 0
        return (0.55 + 0.06 * slab.tone + 0.1 * slab.slope + 0.1 * warp(x, y) - crack
                + spread(dice, 0.06))
    return paint(palette("4c4f59", "85878d", "bab9b6"), level)


def ore(dice: Random, *stops: str) -> Picture:
    return stamped(dice, stone(Random("stone")), palette(*stops), 8,
                   ".786.. 79754. 565542 .24431 ..110.", ".87. 7953 4542 .10.",
                   "...76. .78952 685430 .210..")


def grass(dice: Random) -> Picture:
    greens = palette("2f6428", "58993a", "9ccb58")
    turf = stamped(dice, mottled(dice, greens, 0.1, 0.7), greens, 52,
                   "8 6 2", "7. .6 .2", ".9 6. 1.", "7.8 .5. .1.")
    return stamped(dice, turf, palette("3a702c", "c9d66a", "f6f0b4"), 2, "9 0")


def moss(dice: Random) -> Picture:
    cushions = cobbled(dice, palette("173d33", "2f7350", "74b070"), 5, 1.2, 0.08)
    return stamped(dice, cushions, palette("245a42", "62a566", "a9d488"), 30, "6", "8 1", "5")


def dirt(dice: Random) -> Picture:
    browns = palette("48301f", "7b5638", "a88058")
    soil = stamped(dice, mottled(dice, browns, 0.12), browns, 22, "87 21", "1", "7 1")
    return stamped(dice, soil, palette("3f2c1e", "84776a", "b3a898"), 4, "87. 654 .00", "75 00")


def ripples(dice: Random, colours: Palette, height: float, grain: float) -> Picture:
    drift = noise(dice, 3, 4)
    return paint(colours, lambda x, y: 0.55 + spread(dice, grain) + height
                 * math.sin(math.tau * (3 * y + x) / SIZE + 2.2 * drift(x, y)))


def sandstone(dice: Random) -> Picture:
    drift, strata = noise(dice, 4, 3), noise(dice, 2, 16)
    return paint(palette("9a6238", "cf9f62", "efd29a"), lambda x, y: (
        0.58 + 0.28 * strata(x, y + 1.5 * drift(x, y)) + spread(dice, 0.06)
        - 0.25 * ((y + 1.5 * drift(x, y)) % 16 < 1)))


def ice(dice: Random) -> Picture:
    sheets, depth = cells(dice, 3), noise(dice, 4, 4)
    return paint(palette("5a97d0", "97cbee", "e9f8ff"), lambda x, y: (
        0.48 + 0.1 * sheets[x, y].tone + 0.16 * sheets[x, y].slope + 0.1 * depth(x, y)
        + 0.32 * (sheets[x, y].edge < 0.7) + 0.12 * ((x + y) % 16 < 2 and depth(x, y) > 0)))


def granite(dice: Random) -> Picture:
    rock = mottled(dice, palette("75504c", "ad8276", "d9b9a8"), 0.14)
    return stamped(dice, rock, palette("3d3438", "8f7a76", "ece2d8"), 46,
                   "1", "98", "12 .2", "8. 87", "2 1")


def crystal(dice: Random) -> Picture:
    facets = cells(dice, 3)

    def level(x: int, y: int) -> float:
        facet = facets[x, y]
        side = 0.17 if facet.slope > 0.12 else -0.17 if facet.slope < -0.2 else 0
        return 0.92 if facet.edge < 0.8 else 0.45 + 0.18 * facet.tone + side + 0.1 * facet.slope
    colours = palette("5a3fc4", "7f8ff2", "8fe2fb", "f4ffff")
    return stamped(dice, paint(colours, level), colours, 3, ".8. 898 .8.")


def glowcap(dice: Random) -> Picture:
    return stamped(dice, mottled(dice, palette("14474a", "1f7566", "3ba583"), 0.1),
                   palette("12484c", "35d9b8", "eafff0"), 11,
                   "..6776.. .698776. 67776985 45555554 .117711. ...66...",
                   ".676. 69776 45554 .171. ..6..")


def magma(dice: Random) -> Picture:
    crust, heat = cells(dice, 4), noise(dice, 4, 4)
    return paint(palette("2c1a1c", "63231a", "d8481a", "ff9d26", "ffe98a"), lambda x, y: (
        0.12 + 0.08 * crust[x, y].slope + spread(dice, 0.06)
        + (0.8 + 0.2 * heat(x, y)) * max(0, 1 - crust[x, y].edge / 3)))


def planks(dice: Random) -> Picture:
    grain = noise(dice, 3, 32)
    tones = [spread(dice, 0.1) for _ in range(4)]

    def level(x: int, y: int) -> float:
        board, down = divmod(y, 8)
        along = (x + (5, 21, 12, 27)[board]) % SIZE
        if down == 7 or along == 0:
            return 0.1
        if along in (2, SIZE - 2) and down in (1, 5):
            return 0.2
        return 0.58 + tones[board] + 0.16 * grain(x + 9 * board, y) + 0.14 * (down == 0)
    return paint(palette("53341c", "a5743e", "dab072"), level)


def brick(dice: Random) -> Picture:
    clay, mortar = palette("642a24", "a54c38", "d48660"), palette("857c72", "cfc6b6")
    tones = [spread(dice, 0.15) for _ in range(8)]

    def colour(x: int, y: int) -> Colour:
        course, down = divmod(y, 8)
        number, along = divmod((x + 4 + course % 2 * 8) % SIZE, 16)
        if down == 7 or along == 15:
            return mortar(0.55 + spread(dice, 0.2))
        bevel = (down == 0 or along == 0) - (down == 6 or along == 14)
        return clay(0.5 + tones[course * 2 + number] + 0.18 * bevel + spread(dice, 0.09))
    return {place: colour(*place) for place in PLACES}


def glass(_: Random) -> Picture:
    tint = palette("6f9fb4", "b9dde8", "ffffff")
    glints = {(x, total - x) for total, start, end in ((15, 5, 11), (19, 5, 15), (48, 22, 27))
              for x in range(start, end)}
    return framed({place: tint(0.85) if place in glints else CLEAR for place in PLACES},
                  tint, 2, rivets=False)


def portal_glow(dice: Random) -> Picture:
    """Wavy strands, with gaps to look through."""
    colours, sway = palette("5a1fb8", "a45cf5", "f6e4ff"), noise(dice, 3, 3)
    waves = {(x, y): math.sin((x + y + 7 * sway(x, y)) * math.tau / 16) for x, y in PLACES}
    return {place: colours(0.35 + 0.6 * wave) if wave > -0.6 else (*colours(0)[:3], 0)
            for place, wave in waves.items()}


def lamp(_: Random) -> Picture:
    def level(x: int, y: int) -> float:
        across, down = abs(x - MIDDLE), abs(y - MIDDLE)
        return 1.15 - math.hypot(across, down) / 20 - 0.35 * (across + down == 13)
    return framed(paint(palette("e08a2c", "ffd772", "fffdf0"), level),
                  palette("4a3018", "94682e", "e8c070"), 3)


def ringed(dice: Random, rock: Palette, inlay: Palette, reach: Field) -> Picture:
    """A framed plate with bright rings round its middle. `reach` gives their shape."""
    picture = mottled(dice, rock, 0.06)
    for x, y in PLACES:
        radius = reach(x - MIDDLE, y - MIDDLE)
        if radius < 3.5 or 6 <= radius < 8 or 10.5 <= radius < 12:
            picture[x, y] = inlay(1.1 - radius / 13)
    return framed(picture, rock, 3)


# Ground is the same on every face and from every side, since any way can be up.
TEXTURES: dict[str, Callable[[Random], Picture]] = {
    **{draw.__name__: draw for draw in (stone, grass, moss, dirt, sandstone, ice, granite, crystal,
                                        glowcap, magma, planks, brick, glass, lamp, portal_glow)},
    "gravel": lambda dice: cobbled(dice, palette("48433f", "8b847b", "c9c2b6"), 7, 1.1, 0.2),
    "basalt": lambda dice: cobbled(dice, palette("1f1f28", "43434f", "706e7b"), 4, 1.3, 0.1),
    "glowstone": lambda dice: cobbled(dice, palette("94501c", "f5b53e", "fff8cc"), 5, 1.8, 0.22),
    "sand": lambda dice: ripples(dice, palette("bf9f62", "e0c888", "f7e9b8"), 0.15, 0.14),
    "snow": lambda dice: stamped(
        dice, ripples(dice, palette("c2d2ea", "e9f0fa", "ffffff"), 0.11, 0.1),
        palette("c2d2ea", "ffffff"), 14, "9", "9 2"),
    "coal_ore": lambda dice: ore(dice, "101014", "24252c", "5c606e"),
    "iron_ore": lambda dice: ore(dice, "57352a", "bd7f58", "f6d2b0"),
    "gold_ore": lambda dice: ore(dice, "6b4712", "e9b426", "fff6b0"),
    "lodestone": lambda dice: ringed(dice, palette("262c3c", "4d586e", "96a3b8"),
                                     palette("3f7fc8", "66c0f0", "e8fbff"), math.hypot),
    "core": lambda dice: ringed(dice, palette("341848", "6b2f7a", "c070b0"),
                                palette("f0643c", "ffbe55", "fffbe6"),
                                lambda x, y: abs(x) + abs(y) - 1),
}


def png(picture: Picture) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))

    rows = b"".join(b"\0" + b"".join(bytes(picture[x, y]) for x in range(SIZE))
                    for y in range(SIZE))
    header = struct.pack(">II5B", SIZE, SIZE, 8, 6, 0, 0, 0)  # RGBA, eight bits each
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9))
            + chunk(b"IEND", b""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BASE_TEXTURES,
                        help="where the PNG files go (default: the base game's textures)")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, draw in TEXTURES.items():
        (folder / f"{name}.png").write_bytes(png(draw(Random(name))))


if __name__ == "__main__":
    main()
