// What market.js and fair.js share: goods that are handed out once, and then only change places.
import { items, level, on, players, registerBlock, registerItem, storage, world } from "voxeld";

const SPACING = 64; // between groups, which then do not see each other
const MARGIN = 24; // around a group's centre, in which all that it has dropped or placed lies

/** @typedef {[number, number, number]} Corner */

/** @param {number} group */
const centre = (group) => ({ x: (group % 5) * SPACING + 8, y: 0, z: Math.floor(group / 5) * SPACING + 8 });

/** @param {string} key @param {number} amount */
const add = (key, amount) => storage.set(key, (storage.get(key) ?? 0) + amount);

/** @param {import("voxeld").Player} player @param {number} number @param {number} group */
export function seat(player, number, group) {
  const home = centre(group);
  const { x, z } = player.position;
  if (Math.hypot(x - home.x, z - home.z) > 5)
    player.teleport([home.x + (number % 3) - 1, 2, home.z + (Math.floor(number / 3) % 3) - 1]);
}

/** @param {import("voxeld").Player} player @param {number} number */
export function serve(player, number) {
  player.give({ item: "coin", count: 150 });
  player.give({ item: "relic", data: { number } });
  player.give("chest");
}

/** The corners of a group's ground. @param {number} group @returns {[Corner, Corner]} */
export function ground(group) {
  const { x, z } = centre(group);
  return [[x - MARGIN, -16, z - MARGIN], [x + MARGIN - 1, 15, z + MARGIN - 1]];
}

registerBlock("chest", {
  use({ player, at }) {
    const inventory = world.inventory(at);
    if (inventory) player.form({ title: "Chest", at, elements: [{ type: "slots", name: "chest", inventory }] });
  },
});

// A coin goes into the mod's storage, or some come back.
registerItem("coin", {
  use({ player }) {
    const banked = storage.get("bank") ?? 0;
    if (banked >= 20) {
      storage.set("bank", 0);
      items.drop(player.eye, { item: "coin", count: banked });
    } else if (player.inventory().take("coin")) {
      add("bank", 1);
    }
  },
});

on("transferred", ({ from, to }) => add(from.name == "craft" || to.name == "craft" ? "did:grid" : "did:chest", 1));
on("useItem", () => add("did:use", 1));
on("drop", () => add("did:drop", 1));
on("pickup", () => add("did:pickup", 1));
on("placed", () => add("did:place", 1));

// What a dug chest held reaches the ground only at the end of the step.
let spilling = false;
on("removed", () => {
  add("did:dig", 1);
  spilling = true;
});

/** Call it in each step until it is defined. @param {number} groups */
export function tally(groups) {
  if (spilling) return void (spilling = false);
  const found = { coins: storage.get("bank") ?? 0, chests: 0, relics: /** @type {number[]} */ ([]) };
  /** @param {{ item: string, count: number, data?: any } | undefined} stack */
  const count = (stack) => {
    if (stack?.item == "market:coin") found.coins += stack.count;
    if (stack?.item == "market:chest") found.chests += stack.count;
    for (let i = 0; stack?.item == "market:relic" && i < stack.count; i++) found.relics.push(stack.data.number);
  };
  for (let group = 0; group < groups; group++) {
    const chests = world.findBlocks(...ground(group), "chest");
    if (!chests) return undefined;
    found.chests += chests.length;
    for (const at of chests) world.inventory(at)?.list().forEach(count);
  }
  for (const player of players.all()) {
    player.inventory("main").list().forEach(count);
    player.inventory("craft").list().forEach(count);
  }
  for (const actor of level.actors("base:item")) count(actor.component("base:item"));
  const done = Object.fromEntries(storage.keys("did:").map((key) => [key.slice(4), storage.get(key)]));
  return { ...found, done };
}
