// A door is two blocks, which are placed, opened and removed together.
import { mods, on, registerBlock, t, world } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector */

const { offset, upOf } = mods.use("survival");

/** @param {string | undefined} id */
const isDoor = (id) => id !== undefined && /^building:(open_)?door/.test(id);

/** @param {Vector} at
 * @param {string} id
 * @param {number} orientation
 * @returns {Vector} */
const otherHalf = (at, id, orientation) => offset(at, upOf(orientation), id.endsWith("_top") ? -1 : 1);

on("place", (event) => {
  if (event.id !== "building:door") return;
  const top = otherHalf(event.at, event.id, event.orientation);
  if (world.getBlock(top) !== "base:air" || world.isProtected(top, event.player))
    event.veto(t("A door needs two blocks of room."));
});

registerBlock("#door", {
  placed({ at, id, orientation }) {
    const top = otherHalf(at, id, orientation);
    if (world.getBlock(top) !== "base:air") return;
    world.setBlock(top, "door_top", orientation);
    world.setData(at, orientation);
    world.setData(top, orientation);
  },
  use({ at, id }) {
    const opening = !id.includes("open_");
    for (const half of [at, otherHalf(at, id, world.getOrientation(at) ?? 0)]) {
      const present = world.getBlock(half);
      if (isDoor(present)) world.swapBlock(half, `${opening ? "open_door" : "door"}${present?.endsWith("_top") ? "_top" : ""}`);
    }
    world.playSound("base:wood_place", at, { pitch: opening ? 1.3 : 0.9 });
  },
  // The block is gone, so its orientation comes from its data.
  removed({ at, id, data }) {
    const other = otherHalf(at, id, data ?? 0);
    if (isDoor(world.getBlock(other))) world.setBlock(other, "base:air");
  },
});
