// Trees that grow from saplings, and leaves that fall once their trunk is gone.
import { mods, on, provide, registerBlock, t, world } from "voxeld";
import { treeShape } from "./shape.js";
import "./wild.js";

/** @typedef {import("voxeld").Vector} Vector */

const { offset, upAt } = mods.use("survival");
const SAPLING_SECONDS = 120;
const CROWN = { x: 3, y: 3, z: 3 }; // how far leaves live from a log

/** Grows a tree whose trunk starts at `at`, if the trunk has room.
 * @param {Vector} at
 * @returns {boolean} */
function grow(at) {
  const { up, orientation } = upAt(at);
  const parts = treeShape(up, Math.random() < 0.5 ? 4 : 5).map((part) => ({ id: part.id, at: offset(at, part) }));
  const free = parts.filter((part, index) => index === 0 || world.getBlock(part.at) === "base:air");
  if (parts.some((part) => part.id === "log" && !free.includes(part))) return false;
  for (const part of free) world.setBlock(part.at, part.id, part.id === "log" ? orientation : 0);
  return true;
}

provide({ grow });

on("place", (event) => {
  if (event.id !== "trees:sapling") return;
  const ground = world.blockType(world.getBlock(offset(event.at, upAt(event.at).up, -1)) ?? "base:air");
  if (!ground?.tags.includes("base:soil")) event.veto(t("A sapling needs soil under it."));
});

registerBlock("sapling", { random: ({ at }) => void grow(at), randomSeconds: SAPLING_SECONDS });

/** @param {Vector} at
 * @param {string} id */
const near = (at, id) => world.findBlocks(offset(at, CROWN, -1), offset(at, CROWN), id);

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
    if (near(at, "log")?.length === 0) world.setBlock(at, "base:air");
  },
});
