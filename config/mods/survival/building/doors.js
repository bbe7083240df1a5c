// A door is two blocks, which are placed, opened and removed together.
import { mods, on, registerBlock, t, world } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector */

const { isOpen, offset, upOf } = mods.use("survival");

const STANDING = [0, 4, 8, 12, 16, 20]; // an orientation for each way up

/** The half that belongs with the one that is, or was, at `at`.
 * @param {Vector} at
 * @param {string} id
 * @returns {Vector | undefined} */
function otherHalf(at, id) {
  const top = id.endsWith("_top"), wanted = top ? /^building:(open_)?door$/ : /^building:(open_)?door_top$/;
  return STANDING.map((orientation) => offset(at, upOf(orientation), top ? -1 : 1))
    .find((other, side) => wanted.test(world.getBlock(other) ?? "") && (world.getOrientation(other) ?? 0) >> 2 === side);
}

on("place", (event) => {
  if (event.id !== "building:door") return;
  const top = offset(event.at, upOf(event.orientation));
  if (!isOpen(top) || world.isProtected(top, event.player))
    event.veto(t("A door needs two blocks of room."));
});

registerBlock("#door", {
  placed({ at, orientation }) {
    const top = offset(at, upOf(orientation));
    if (isOpen(top)) world.setBlock(top, "door_top", orientation);
  },
  use({ at, id }) {
    const opening = !id.includes("open_");
    for (const half of [at, otherHalf(at, id)])
      if (half) world.swapBlock(half, `${opening ? "open_door" : "door"}${world.getBlock(half)?.endsWith("_top") ? "_top" : ""}`);
    world.playSound("base:wood_place", at, { pitch: opening ? 1.3 : 0.9 });
  },
  removed({ at, id }) {
    const other = otherHalf(at, id);
    if (other) world.setBlock(other, "base:air");
  },
});
