"""Structures that cross chunks and regions: from files, from scripts, and where mods change."""

import json

import pytest

# A square of bricks, 21 blocks a side, with glass in its middle.
EDGE, ROW = "21*1", "1 19*0 1"
RING = {"blocks": {"size": [21, 1, 21],
                   "layers": [[EDGE, *[ROW] * 9, "1 9*0 2 9*0 1", *[ROW] * 9, EDGE]],
                   "palette": [{"id": "air"}, {"id": "brick"}, {"id": "glass"}]}}
# Counts stray bricks and missing ones, once all is loaded.
CENSUS = """import { registerCommand, world } from "voxeld";
let held;
registerCommand("census", {usage: "X1 X2", run(_, words) {
  const [x1, x2] = words.map(Number), box = [[x1, 0, -40], [x2, 0, 40]];
  held ??= world.hold(...box);
  const middles = world.findBlocks(...box, "base:glass"), whole = new Set();
  if (!middles) return "null";
  const inside = ({x, z}) => Math.abs(z) <= 30 && x >= x1 + 10 && x <= x2 - 10;
  for (const {x, z} of middles)
    for (let i = -10; i <= 10; i++)
      for (const [dx, dz] of [[i, -10], [i, 10], [-10, i], [10, i]])
        if (inside({x: x + dx, z: z + dz})) whole.add(`${x + dx} ${z + dz}`);
  const bricks = [];
  for (let x = x1; x < x2; x += 128)
    bricks.push(...world.findBlocks([x, 0, -40], [x + 127, 0, 40], "base:brick").filter(inside));
  const stray = bricks.filter(({x, z}) => !whole.delete(`${x} ${z}`));
  return JSON.stringify({wrong: stray.length + whole.size, xs: middles.map(({x}) => x)});
}});"""
TOWERS = """import { decorate, scatter } from "voxeld";
scatter((tower) => {
  const {ground, up, at} = tower.spot, height = 18 + Math.floor(tower.random() * 6);
  if (tower.heightAt(0, 0) !== 0 || Math.abs(up.x + up.y + up.z) !== 1)
    throw new Error("off the ground");
  if (ground === "base:moss") return;
  for (let y = 0; y < height; y++) tower.setBlock(0, y, 0, "base:brick");
  for (let x = -4; x <= 4; x++) tower.addBlock(x, height - 1, 0, "base:slab");
}, {spacing: 24, radius: 4, height: 24, terrains: ["base:forest", "base:planetoids"]});
decorate((chunk) => {
  const far = {...chunk.origin, x: chunk.origin.x + 100}, spot = chunk.surfaceAt(far);
  if (spot && JSON.stringify(spot.up) !== JSON.stringify(chunk.upAt(far)))
    throw new Error("two ups");
  const own = chunk.surfaceAt({...chunk.origin, x: chunk.origin.x + 8, z: chunk.origin.z + 8});
  const under = own && [..."xyz"].map((axis) => own.at[axis] - own.up[axis] - chunk.origin[axis]);
  if (!under?.every((part) => part >= 0 && part < 16)) return;
  if (chunk.getBlock(...under) !== own.ground) throw new Error("another ground");
  chunk.setBlock(...under, "base:glass");
}, {terrains: ["base:forest", "base:planetoids"]});"""


def write_mod(user_dir, name, files):
    for path, content in {"mod.conf": "version = 1.0\n", **files}.items():
        file = user_dir / "mods" / name / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))


def write_rings(user_dir, name):
    entries = {name: {"levels": ["ring"], "spacing": 26, "apart": 22}} if name else {}
    write_mod(user_dir, "rings", {"main.js": CENSUS, "levels/ring.json": RING,
                                  "structures.json": {"structures": entries}})


def explore(daemon, region):
    return daemon.ctl("hash", 128 * region, 0, -40, 128 * region + 127, 0, 40)


@pytest.mark.parametrize("restart", [True, False])
def test_a_change_of_mods_cuts_no_structure_and_changes_nothing_explored(lab, restart):
    """Each region is explored with other structures than the one before, or with none."""
    names, seen = ["", "a", "b", "", "a", "c", "b"], []
    write_rings(lab.user_dir, "")
    daemon = lab.daemon()
    for region, name in enumerate(names, 2):
        write_rings(lab.user_dir, name)
        if restart:
            daemon.stop()
            daemon = lab.daemon()
        else:
            daemon.ctl("reload-mod", "rings")
        seen.append(explore(daemon, region))
    daemon.stop()

    daemon = lab.daemon("--set", "scripts.budget_ms=250")
    assert [explore(daemon, region) for region in range(2, 9)] == seen
    census = daemon.wait_for(lambda: json.loads(daemon.ctl("census", 256, 1151)), "the census")
    assert census["wrong"] == 0
    assert sum((x - 10) // 128 != (x + 10) // 128 for x in census["xs"]) >= 3
    assert min(census["xs"]) >= 128 * 3 + 10


@pytest.mark.parametrize("terrain", ["forest", "planetoids", "flat"])
def test_scripted_structures_are_the_same_in_any_order_and_keep_to_their_terrains(lab, terrain):
    boxes = [(x, -32, z, x + 31, 47, z + 31) for x in (-32, 0) for z in (-32, 0)]
    hashes = []
    for name, threads, order in ("one", 1, boxes), ("other", 3, boxes[::-1]), ("bare", 1, boxes):
        if name != "bare":
            write_mod(lab.folder / name, "towers", {"main.js": TOWERS})
        daemon = lab.daemon("--set", f"server.threads={threads}", terrain=f"base:{terrain}",
                            user_dir=lab.folder / name)
        hashes.append({box: daemon.ctl("hash", *box) for box in order})
        assert "Error" not in daemon.log
        daemon.stop()
    assert hashes[0] == hashes[1]
    assert (hashes[0] == hashes[2]) == (terrain == "flat")
