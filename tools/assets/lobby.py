#!/usr/bin/python3
"""Builds the level of the example server's lobby: a garden on an island, with two portals."""
import argparse
import json
import math
from itertools import groupby, product
from pathlib import Path
from random import Random

CONFIG = Path(__file__).resolve().parents[2] / "config"
LOW, HIGH = (-18, -10, -18), (18, 10, 18)
RADIUS = 16.4
PLAZA = 8.4
PORTAL_Z = 7
# The game, the middle of its portal, where players arrive, and the frame's blocks.
PORTALS = [("survival", 5, "", "oak_log", "oak_leaves", "green_lamp"),
           ("crystals", -5, "spawn", "marble", "crystal", "blue_lamp")]
TREES = [("great_oak", 0, 12), ("birch", 11, 7), ("birch", -11, 7), ("oak", 12, -2),
         ("oak", -12, -2), ("pine", 7, -11), ("pine", -7, -11)]

Blocks = dict[tuple[int, int, int], str]


def island(blocks: Blocks, random: Random) -> None:
    for x, z in product(range(LOW[0], HIGH[0] + 1), range(LOW[2], HIGH[2] + 1)):
        distance = math.hypot(x, z)
        if distance > RADIUS:
            continue
        depth = 2 + int(7 * (1 - distance / RADIUS) + 1.5 * random.random())
        for y in range(-depth, -1):
            blocks[x, y, z] = "dirt" if y > -4 else "stone"
        apron = 2 <= abs(x) <= 8 and 0 < z <= PORTAL_Z + 1
        paved = distance <= PLAZA or apron
        blocks[x, -1, z] = ("grass" if not paved else "marble" if distance < 2.5
                            else "cobblestone" if 5 < distance < 6 else "stone_brick")
        if distance > RADIUS - 1.3:
            blocks[x, 0, z] = blocks[x, 1, z] = "oak_leaves"  # too high to jump
        elif not paved and random.random() < 0.3:
            blocks[x, 0, z] = ("tall_grass", "poppy", "buttercup")[int(3 * random.random())]


def furniture(blocks: Blocks) -> None:
    for x, z in product((-1, 0, 1), (2, 3, 4)):
        blocks[x, -1, z] = "grass"
        blocks[x, 0, z] = "poppy" if (x + z) % 2 else "buttercup"
    blocks[0, 0, 3], blocks[0, 1, 3] = "stone_post", "lantern"
    for x, z in product((-8, 8), (-4, 3)):
        blocks[x, 0, z] = blocks[x, 1, z] = blocks[x, 2, z] = "dark_post"
        blocks[x, 3, z] = "lamp"
    for x, z in product((-7, 7), (-2, -1, 0, 1)):
        blocks[x, 0, z] = "wooden_slab"


def plant(blocks: Blocks, name: str, x: int, z: int) -> None:
    """One of the base game's trees."""
    tree = json.loads((CONFIG / f"game/base/levels/{name}.json").read_text())["blocks"]
    width, _, depth = tree["size"]
    for y, layer in enumerate(tree["layers"]):
        for row, words in enumerate(layer):
            for column, word in enumerate(words.split()):
                block = tree["palette"][int(word)]["id"].removeprefix("base:")
                if block != "air":
                    blocks[x + column - width // 2, y - 1, z + row - depth // 2] = block


def portals(blocks: Blocks) -> list[dict[str, object]]:
    actors: list[dict[str, object]] = []
    for game, x, place, post, crown, lamp in PORTALS:
        for across, y in product(range(-2, 3), range(5)):
            side = abs(across) == 2
            blocks[x + across, y, PORTAL_Z] = (lamp if side and y == 4 else crown if y == 4
                                               else post if side else "portal_glow")
        actors += [{"class": "base:portal", "name": game, "position": [x + .5, 2, PORTAL_Z + .5],
                    "components": {"base:portal": {"size": [3, 4, 1], "world": game,
                                                   "place": place}}},
                   {"class": "lobby:label", "name": game,
                    "position": [x + .5, 5.5, PORTAL_Z + .5]}]
    return actors


def level() -> str:
    blocks: Blocks = {}
    island(blocks, Random(1))
    furniture(blocks)
    for tree in TREES:
        plant(blocks, *tree)
    actors = portals(blocks)
    palette = sorted({"air", *blocks.values()})
    xs, ys, zs = (range(low, high + 1) for low, high in zip(LOW, HIGH))
    assert all(x in xs and y in ys and z in zs for x, y, z in blocks)

    def row(y: int, z: int) -> str:
        runs = groupby(palette.index(blocks.get((x, y, z), "air")) for x in xs)
        return " ".join(f"{count}*{index}" if (count := len(list(run))) > 1 else str(index)
                        for index, run in runs)

    box = {"size": [len(xs), len(ys), len(zs)], "layers": [[row(y, z) for z in zs] for y in ys],
           "palette": [{"id": f"base:{name}"} for name in palette]}
    return json.dumps({"format": 1, "origin": LOW, "actors": actors, "blocks": box}) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path,
                        default=CONFIG / "example/lobby/levels/lobby.json")
    parser.parse_args().file.write_text(level())


if __name__ == "__main__":
    main()
