// Trees that grow from saplings, and leaves that fall once their trunk is gone.
import { items, level, mods, on, provide, registerBlock, t, world } from "voxeld";
import { treeShape } from "./shape.js";

/** @typedef {import("voxeld").Vector} Vector */

const { isOpen, offset, upAt, upOf } = mods.use("survival");
const SAPLING_SECONDS = 120;
const CROWN = { x: 3, y: 3, z: 3 }; // how far leaves live from a log
const FALLING = Object.entries({ berry: 0.08, sapling: 0.05 }); // from each block of leaves that goes by itself

/** Grows a tree whose trunk starts at `at`, if the trunk has room.
 * @param {Vector} at
 * @returns {boolean} */
function grow(at) {
  const { up, orientation } = upAt(at);
  const parts = treeShape(up, Math.random() < 0.5 ? 4 : 5).map((part) => ({ id: part.id, at: offset(at, part) }));
  const claimed = world.isProtected(at);
  const free = parts.filter((part, index) =>
    index === 0 || (isOpen(part.at) && (claimed || !world.isProtected(part.at))));
  if (parts.some((part) => part.id === "log" && !free.includes(part))) return false;
  for (const part of free) world.setBlock(part.at, part.id, part.id === "log" ? orientation : 0);
  return true;
}

/** @param {Vector} at
 * @param {string} id */
const near = (at, id) => world.findBlocks(offset(at, CROWN, -1), offset(at, CROWN), id);

/** Removes one tree that has a log in the box, also one of the base game's, and says whether there was any.
 * @param {Vector} from
 * @param {Vector} to */
function fell(from, to) {
  for (const [logs, leaves] of [["log", "leaves"], ["#base:trunk", "#base:foliage"]]) {
    let [at] = world.findBlocks(from, to, logs, { limit: 1 }) ?? [];
    if (!at) continue;
    const up = upOf(world.getOrientation(at) ?? 0), log = world.getBlock(at);
    while (world.getBlock(offset(at, up, -1)) === log) at = offset(at, up, -1);
    for (; world.getBlock(at) === log; at = offset(at, up)) world.setBlock(at, "base:air");
    for (const leaf of near(offset(at, up, -1), leaves) ?? []) if (near(leaf, logs)?.length === 0) world.setBlock(leaf, "base:air");
    return true;
  }
  return false;
}

provide({ fell, grow });

on("place", (event) => {
  if (event.id !== "trees:sapling") return;
  const ground = world.blockType(world.getBlock(offset(event.at, upAt(event.at).up, -1)) ?? "base:air");
  if (!ground?.tags.includes("base:soil")) event.veto(t("A sapling needs soil under it."));
});

/** Whether a tree would grow round somebody.
 * @param {Vector} at */
function isOccupied(at) {
  const { up } = upAt(at), foot = offset(at, { x: 0.5, y: 0.5, z: 0.5 });
  return level.within(foot, 1.5, "base:player").length + level.within(offset(foot, up, 3.5), 3.5, "base:player").length > 0;
}

registerBlock("sapling", { random: ({ at }) => isOccupied(at) || grow(at), randomSeconds: SAPLING_SECONDS });

// Timers and not random ticks, so that a forest which nobody touches costs nothing.
registerBlock("log", {
  removed({ at }) {
    if (near(at, "log")?.length !== 0) return;
    const reach = offset(CROWN, CROWN);
    for (const leaf of world.findBlocks(offset(at, reach, -1), offset(at, reach), "leaves") ?? [])
      world.startTimer(leaf, 30 + 60 * Math.random());
  },
});

registerBlock("leaves", {
  timer({ at }) {
    if (near(at, "log")?.length !== 0) return;
    world.setBlock(at, "base:air");
    for (const [item, chance] of FALLING) if (Math.random() < chance) items.drop(offset(at, { x: 0.5, y: 0.5, z: 0.5 }), item);
  },
});
