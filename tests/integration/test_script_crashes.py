"""SIGKILL never separates blocks, players' storage and a mod's storage."""

import json
import random

import pytest

BANK = """
import { decorate, on, registerCommand, players, storage, world } from "voxeld";
const add = (store, key, n) => store.set(key, (store.get(key) ?? 0) + n);
const count = (from, to, id) => {
  const box = world.getBlocks(from, to), entry = box.palette.indexOf(id);
  return box.blocks.filter(each => each === entry).length;
};
let ready = false, explored = 0;

on("start", async () => {
  if (storage.get("bank") === undefined) storage.set("bank", 100);
  await world.hold([-4, 3, -4], [4, 3, 4]);
  explored = storage.get("turns") ?? 0;
  await world.hold([0, 800, 0], [16 * explored, 800, 0]);
  ready = true;
});
on("chat", ({ player }) => { add(storage, "bank", -1); add(player.storage, "bricks", 1); });
on("placed", ({ player }) => add(player.storage, "bricks", -1));
on("removed", () => add(storage, "bank", 1));
on("placed", () => world.hold([16 * ++explored, 800, 0], [16 * explored, 800, 0]));

decorate(chunk => {
  if (chunk.origin.y !== 800) return;
  chunk.setBlock(0, 0, 0, "base:glass");
  add(storage, "turns", 1);
}, { empty: true });

registerCommand("tally", { run() {
  if (!ready || !players.find("ann")) return "null";
  let marks = 0;
  for (let i = 0; i <= explored; i++)
    marks += world.getBlock([16 * i, 800, 0]) === "base:glass";
  const bricks = players.find("ann").storage.get("bricks") ?? 0;
  const placed = count([-4, 3, -4], [4, 3, 4], "base:brick");
  return JSON.stringify({ total: storage.get("bank") + bricks + placed, marks,
                          turns: storage.get("turns") });
} });
"""


@pytest.mark.parametrize("seed", range(2))
def test_a_crash_neither_duplicates_items_nor_decorates_twice(lab, seed):
    mod = lab.folder / "mods" / "bank"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("name = bank\nversion = 1.0\n")
    (mod / "main.js").write_text(BANK)
    chance = random.Random(seed)
    turns = []
    for row in (-2, 2, 3, None):
        daemon = lab.daemon("--mods-dir", mod.parent, "--set", "server.view_distance=3")
        bot = lab.bot(daemon, "ann")
        audit = daemon.wait_for(lambda: json.loads(daemon.ctl("tally")), "the audit")
        assert audit["total"] == 100
        assert audit["marks"] == audit["turns"]
        turns.append(audit["turns"])
        if row is None:
            break
        for x in range(-3, 4):
            bot.send("try say more", f"place {x} 3 {row} base:brick")
            if x % 2:
                bot.send(f"remove {x} 3 {row}")
        enough = chance.randrange(3, 8)
        bot.wait_for(lambda: any(e["request"] >= enough for e in bot.events("saved")), "edits")
        daemon.kill()
    assert turns[-1] > turns[0]
