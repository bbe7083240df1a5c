"""Bots that play the survival game on top of a planetoid, where up is +y.

They act only as clients. The test looks at the world for them through observer.js.
"""

import heapq
import json
import math
import shutil
from pathlib import Path

from harness import BIN, ROOT

GAME = ROOT / "config/mods/survival"
STEP_SECONDS = 150  # longer than wheat takes to ripen
HEADINGS = [(1, 0), (-1, 0), (0, 1), (0, -1)]


def serve(lab, *arguments, **options):
    mods = lab.folder / "mods"
    if not mods.exists():
        shutil.copytree(GAME, mods)
        (mods / "observer").mkdir()
        (mods / "observer/mod.conf").write_text("name = observer\n")
        shutil.copy(Path(__file__).with_name("observer.js"), mods / "observer/main.js")
    # Sanitizers make scripts several times as slow.
    slow = b"__asan_init" in (BIN / "voxeld").read_bytes()
    budget = ["--set", "scripts.budget_ms=250"] if slow else []
    daemon = lab.daemon("--mods-dir", mods, *budget, *arguments, **options)
    daemon.wait_log("the camp is ready")
    return daemon


def words(at):
    return " ".join(map(str, at))


def above(at, blocks=1):
    return at[0], at[1] + blocks, at[2]


class Castaway:
    def __init__(self, lab, daemon, name, *arguments):
        self.daemon, self.name = daemon, name
        self.bot = lab.bot(daemon, name, "--timeout", STEP_SECONDS, "--view-distance", 3,
                           *arguments)
        self.sent = 0
        self.do("expect-mode survival")

    def do(self, *steps):
        """Returns when the bot has taken these steps. It exits if one fails."""
        for step in steps:
            self.sent += 1
            self.bot.send(step)
            self.bot.wait_for(lambda: self.bot.output.count('"event": "step"') == self.sent, step,
                              STEP_SECONDS)

    def refused(self, step, reason):
        self.do(f"try {step}", f"expect-refusal {reason}")

    @property
    def position(self):
        return self.daemon.players()[self.name]["position"]

    @property
    def feet(self):
        x, y, z = self.position
        return math.floor(x), math.floor(y + 0.1), math.floor(z)

    def count(self, item):
        return sum(stack["count"] for stack in self.daemon.json("inventory", self.name)
                   if stack["item"] == item)

    def find(self, block, near=None, radius=16):
        found = self.daemon.ctl("find", block, *(near or self.feet), radius)
        return [tuple(at) for at in json.loads(found)]

    def survey(self, radius, depth):
        """Each block's letter, around the feet."""
        x, top, z = self.feet
        return {(x - radius + column, y, z - radius + row): letter
                for y in range(top - depth, top + 8)
                for row, line in enumerate(json.loads(self.daemon.ctl("layer", x, y, z, radius)))
                for column, letter in enumerate(line)}

    def step_to(self, at):
        self.do(f"walk-to {at[0] + 0.5} {at[1]} {at[2] + 0.5}")

    def follow(self, path):
        """Walks from corner to corner."""
        for before, at, after in zip([None, *path], path, [*path[1:], None]):
            if not before or not after or any(at[axis] - before[axis] != after[axis] - at[axis]
                                              for axis in (0, 2)):
                self.step_to(at)

    def approach(self, goal, within=2.5):
        blocks = self.survey(14, 7)
        path = plan(blocks, self.feet, lambda at, _: 1.4 <= math.dist(at, goal) <= within, False)
        self.follow([at for at, _ in path])

    def free_spots(self):
        """Blocks of air on the ground, two blocks away and on the bot's level, with room above."""
        blocks, (x, y, z) = self.survey(3, 2), self.feet
        return [at for dx in range(-2, 3) for dz in range(-2, 3)
                if max(abs(dx), abs(dz)) == 2 and (dx + dz) % 2 == 0
                and blocks[above(at := (x + dx, y, z + dz), -1)] == "#"
                and all(blocks[above(cell, rise)] == "." for rise in (0, 1)
                        for cell in (at, (x + dx // 2, y, z + dz // 2)))]

    def fell(self, tree):
        """Takes the lowest three logs of the trunk."""
        self.approach(tree)
        self.do(*(f"dig {words(above(tree, height))}" for height in range(3)))

    def tunnel(self, blocks, wanted, allowed, kept, after_each):
        """Digs stairs until `wanted` is among the blocks dug, and returns the way taken."""
        path = plan(blocks, self.feet, lambda _, dug: any(blocks[at] == wanted for at in dug), True,
                    allowed, kept)
        for at, dug in path[1:]:
            for block in dug:
                self.do(f"dig {words(block)}")
                blocks[block] = "."
            self.step_to(at)
            kept.add(above(at, -1))
            after_each()
        return [at for at, _ in path]


def plan(blocks, start, is_goal, digs, allowed=lambda at: True, kept=frozenset()):
    """The cheapest way that can be walked back: each place, with the blocks to dig for it."""
    queue, seen = [(0, [(start, [])])], set()
    while queue:
        cost, path = heapq.heappop(queue)
        here, dug = path[-1]
        if is_goal(here, dug):
            return path
        if here in seen:
            continue
        seen.add(here)
        floors = kept | {above(at, -1) for at, _ in path}
        gone = {block for _, cleared in path for block in cleared}
        for (dx, dz), dy in ((heading, dy) for heading in HEADINGS for dy in (-1, 0, 1)):
            at = (here[0] + dx, here[1] + dy, here[2] + dz)
            room = [above(at, 2)] * (dy < 0) + [above(here, 2)] * (dy > 0) + [above(at), at]
            floor = above(at, -1)
            if blocks.get(floor, ".") == "." or floor in gone or not allowed(at):
                continue
            solid = [cell for cell in room if blocks.get(cell) != "." and cell not in gone]
            if all(cell in blocks and cell not in floors for cell in solid) and (digs or not solid):
                heapq.heappush(queue, (cost + 1 + len(solid), [*path, (at, solid)]))
    raise AssertionError(f"there is no way from {start}")
