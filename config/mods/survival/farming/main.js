// Wheat grows by timers, so it also grows while nobody is near.
import { items, mod, mods, on, provide, registerBlock, registerItem, t, world } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector */

const { offset, upAt, upOf } = mods.use("survival");
const RIPE = 3;
const GROWING = ["farming:wheat_0", "farming:wheat_1", "farming:wheat_2"];

const stageSeconds = () => (mod.settings.grow_seconds / RIPE) * (0.8 + 0.4 * Math.random());

/** @param {Vector} at
 * @param {number} orientation */
const hasField = (at, orientation) => world.getBlock(offset(at, upOf(orientation), -1)) === "farming:field";

/** @param {import("voxeld").Player} player
 * @param {number} slot */
function wearOut(player, slot) {
  const hoe = player.inventory().get(slot);
  if (!hoe || player.mode() !== "survival") return;
  const wear = (hoe.wear ?? 0) + 1;
  player.inventory().set(slot, wear < (items.type(hoe.item)?.uses ?? 0) ? { ...hoe, wear } : undefined);
}

/** Turns the ground under a block of air into a field, and sows it.
 * @param {Vector} at */
function sow(at) {
  const { up, orientation } = upAt(at);
  world.setBlock(offset(at, up, -1), "field");
  world.setBlock(at, GROWING[0], orientation);
  world.startTimer(at, stageSeconds());
}

provide({ sow });

registerItem("hoe", {
  use(event) {
    const { player, at, slot } = event;
    if (!at) return event.veto(t("Use the hoe on soil that is in reach, and not protected."));
    const ground = world.blockType(world.getBlock(at) ?? "base:air");
    if (!ground?.tags.includes("base:soil") || ground.id === "farming:field") return event.veto(t("Use the hoe on soil."));
    world.setBlock(at, "field");
    wearOut(player, slot);
    // A field gives back dirt, so each block of wild soil has its seeds once.
    if (ground.id !== "base:dirt") player.give("seeds");
  },
});

on("place", (event) => {
  if (event.id === GROWING[0] && !hasField(event.at, event.orientation))
    event.veto(t("Seeds need a field. Make one with a hoe."));
});

registerBlock(GROWING, {
  placed: ({ at }) => world.startTimer(at, stageSeconds()),
  timer({ at, id, late }) {
    let stage = GROWING.indexOf(id) + 1, wait = stageSeconds() - late;
    for (; stage < RIPE && wait <= 0; stage++) wait += stageSeconds();
    world.swapBlock(at, `wheat_${stage}`);
    if (stage < RIPE) world.startTimer(at, wait);
  },
});

registerBlock("field", {
  removed({ at }) {
    const corner = { x: 1, y: 1, z: 1 };
    for (const crop of world.findBlocks(offset(at, corner, -1), offset(at, corner), "#crop") ?? []) {
      if (hasField(crop, world.getOrientation(crop) ?? 0)) continue;
      items.drop(offset(crop, corner, 0.5), "seeds");
      if (world.getBlock(crop) === `farming:wheat_${RIPE}`) items.drop(offset(crop, corner, 0.5), "wheat");
      world.setBlock(crop, "base:air");
    }
  },
});
