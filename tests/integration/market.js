// The mod of item_killing.py. Each player is given a few goods once, which then only change places.
// When all players are there it counts everything, within one step.
import { items, level, mod, on, players, registerBlock, registerItem, storage, world } from "voxeld";

const PER_GROUP = 10;
const SPACING = 64; // between groups, which then do not see each other
const MARGIN = 24; // around a group's centre, in which all that it has dropped or placed lies

/** @param {number} group */
const centre = (group) => ({ x: (group % 5) * SPACING + 8, y: 0, z: Math.floor(group / 5) * SPACING + 8 });

/** @param {string} key @param {number} amount */
const add = (key, amount) => storage.set(key, (storage.get(key) ?? 0) + amount);

on("join", ({ player }) => {
  const number = Number(player.name.split("-")[1]) - 1;
  const home = centre(Math.floor(number / PER_GROUP));
  const { x, z } = player.position;
  if (Math.hypot(x - home.x, z - home.z) > 5)
    player.teleport([home.x + (number % 3) - 1, 2, home.z + (Math.floor(number / 3) % 3) - 1]);
  if (player.storage.get("served")) return;
  player.storage.set("served", true);
  player.give({ item: "coin", count: 150 });
  player.give({ item: "relic", data: { number } });
  player.give("chest");
});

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

/** Undefined while some of the ground is not loaded. */
function tally() {
  const found = { coins: storage.get("bank") ?? 0, chests: 0, relics: /** @type {number[]} */ ([]) };
  /** @param {{ item: string, count: number, data?: any } | undefined} stack */
  const count = (stack) => {
    if (stack?.item == "market:coin") found.coins += stack.count;
    if (stack?.item == "market:chest") found.chests += stack.count;
    for (let i = 0; stack?.item == "market:relic" && i < stack.count; i++) found.relics.push(stack.data.number);
  };
  for (let group = 0; group * PER_GROUP < mod.settings.players; group++) {
    const { x, z } = centre(group);
    const chests = world.findBlocks([x - MARGIN, -16, z - MARGIN], [x + MARGIN - 1, 15, z + MARGIN - 1], "chest");
    if (!chests) return undefined;
    found.chests += chests.length;
    for (const at of chests) world.inventory(at)?.list().forEach(count);
  }
  for (const player of players.all()) {
    player.inventory("main").list().forEach(count);
    player.inventory("craft").list().forEach(count);
  }
  for (const actor of level.actors("base:item")) count(actor.component("base:item"));
  return found;
}

const stop = on("step", () => {
  const found = !spilling && players.all().length == mod.settings.players ? tally() : undefined;
  spilling = false;
  if (!found) return;
  stop();
  const done = Object.fromEntries(storage.keys("did:").map((key) => [key.slice(4), storage.get(key)]));
  const relics = [found.relics.length, new Set(found.relics).size];
  console.log("tally", JSON.stringify({ ...found, relics, done }));
});
