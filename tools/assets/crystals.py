#!/usr/bin/python3
"""Makes the textures, sounds and team suits of the example game, Crystals."""
import argparse
from collections.abc import Callable
from pathlib import Path
from random import Random

import sounds
import textures
from icons import icon
from sounds import FLUTE, GLASS, THROAT, Signal, echoed, glide, mix, rustle, strike, voice
from textures import PLACES, SIZE, Picture, framed, mottled, palette, stamped

CONFIG = Path(__file__).resolve().parents[2] / "config"
# What a team's suit has in place of the base player's cloth and trim.
SUITS = {"red": {"#e9e4d8": "#e2483d", "#f08a3c": "#ffd9d2"},
         "blue": {"#e9e4d8": "#3d82e2", "#f08a3c": "#d6e9ff"}}


def tile(dice: Random, *stops: str) -> Picture:
    colours = palette(*stops)
    return framed(mottled(dice, colours, 0.04, 0.5), colours, 2, rivets=False)


def ore(dice: Random) -> Picture:
    return stamped(dice, textures.cobbled(dice, palette("16222a", "2c414b", "4c6670"), 4, 1.3, 0.1),
                   palette("0f6b58", "45e8ac", "eafff6"), 6,
                   "...9... ..886.. .88764. .87653. .87653. .76542. ..541.. ...1...",
                   "..9.. .875. 87642 .541. ..1..")


def crate(dice: Random) -> Picture:
    picture, wood = textures.planks(dice), palette("3f2714", "8a5c2e", "c99c5c")
    for x, y in PLACES:
        if (off_brace := min(abs(x - y), abs(x + y - SIZE + 1))) < 3:
            picture[x, y] = wood(0.2 if off_brace == 2 else 0.7)
    return framed(picture, wood, 3)


def chimes(gap: float, *notes: float) -> Signal:
    return mix(*((gap * index, 1, strike(hertz, GLASS, 0.4)) for index, hertz in enumerate(notes)))


def brass(*notes: tuple[float, float, float]) -> Signal:
    """Each note is (start, hertz, seconds)."""
    return echoed(mix(*((start, 1, voice(glide(hertz, hertz), THROAT, seconds, 0.006))
                        for start, hertz, seconds in notes)))


TEXTURES: dict[str, Callable[[Random], Picture]] = {
    "floor": lambda dice: tile(dice, "3c4450", "6c7684", "a4adb8"),
    "red_floor": lambda dice: tile(dice, "6e1c1c", "c8423a", "ff9c8c"),
    "blue_floor": lambda dice: tile(dice, "1a356e", "3a78c8", "94c6ff"),
    "ore": ore,
    "crate": crate,
    "crystal": lambda _: icon("gem", "0f4b40", "45e8ac", "eafff6"),
}

# By name: the peak, and the recipe.
SOUNDS: dict[str, tuple[float, Callable[[Random], Signal]]] = {
    "pickup": (0.45, lambda _: chimes(0.06, 1047, 1568)),
    "bank": (0.55, lambda _: chimes(0.07, 784, 988, 1175, 1568)),
    "snatch": (0.55, lambda dice: mix(
        (0, 1, voice(glide(1100, 420, 200), FLUTE, 0.3, 0.05, 20)),
        (0, 0.4, rustle(dice, 2400, 0.2, 0.03)))),
    "horn": (0.6, lambda _: brass((0, 196, 0.22), (0.2, 294, 0.6))),
    "fanfare": (0.6, lambda _: brass((0, 262, 0.16), (0.14, 330, 0.16), (0.28, 392, 0.16),
                                     (0.42, 523, 0.7), (0.42, 392, 0.7))),
}


def suit(colours: dict[str, str], script: str = "crystals") -> str:
    model = (CONFIG / "game/base/models/player.json").read_text()
    for old, new in {**colours, '"legged"': '"base:legged"'}.items():
        if old not in model:
            raise SystemExit(f"the base player's model no longer has {old}")
        model = model.replace(old, new)
    return f"// Made from the base game's player by tools/assets/{script}.py.\n" + model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CONFIG / "mods/crystals",
                        help="the mod's folder (default: the one in this repository)")
    folder = parser.parse_args().folder
    for kind in ("textures", "sounds", "models"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    for name, draw in TEXTURES.items():
        (folder / f"textures/{name}.png").write_bytes(textures.png(draw(Random(name))))
    for name, (peak, recipe) in SOUNDS.items():
        sounds.write(folder / f"sounds/{name}.wav", sounds.scaled(recipe(Random(name)), peak))
    for team, colours in SUITS.items():
        (folder / f"models/{team}_player.json").write_text(suit(colours))


if __name__ == "__main__":
    main()
