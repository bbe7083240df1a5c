// What `survival` asks for. These commands need the survival game's mods.
import { mods, on, players, registerCommand, world } from "voxeld";
import { forEach } from "./crowds.js";

/** @typedef {import("voxeld").Vector} Vector */

/** @type {Vector[]} */
const chests = [];
/** @type {Vector[]} */
const crops = [];
let moves = 0;

/** A block of air on natural ground, near the player.
 * @param {import("voxeld").Player} player
 * @returns {{ at: Vector, ground: Vector } | undefined} */
function plotNear({ position, up }) {
  for (let attempt = 0; attempt < 40; attempt++) {
    const [x, y, z] = [position.x, position.y, position.z].map((part) => Math.floor(part + 6 * Math.random() - 3));
    const at = { x, y, z }, ground = { x: x - up.x, y: y - up.y, z: z - up.z };
    const tags = world.blockType(world.getBlock(ground) ?? "base:air")?.tags ?? [];
    if (world.getBlock(at) === "base:air" && world.getBlock(ground)?.startsWith("base:") && tags.length) return { at, ground };
  }
  return undefined;
}

registerCommand("equip", {
  help: "Give each player a pick and things to build with",
  permission: "edit",
  run: () => forEach(players.all(), (player) => {
    player.give("tools:iron_pick");
    player.give({ item: "base:stone", count: 297 });
    player.give({ item: "farming:wheat", count: 99 });
  }),
});

registerCommand("settle", {
  usage: "MOST",
  help: "Sink a stocked chest into the ground by each player and sow a crop, up to so many of each",
  permission: "edit",
  run: (_, [most]) => forEach(players.all(), (player) => {
    const cellar = chests.length < Number(most) && plotNear(player);
    if (cellar) {
      world.setBlock(cellar.ground, "building:chest");
      for (const item of ["base:dirt", "tools:coal", "trees:log"]) world.inventory(cellar.ground)?.add({ item, count: 120 });
      chests.push(cellar.ground);
    }
    const field = crops.length < Number(most) && plotNear(player);
    if (field) {
      mods.use("farming").sow(field.at);
      crops.push(field.at);
    }
  }, 25),
});

on("transferred", () => moves++);

registerCommand("homesteads", {
  help: "Count the chests and the growing crops that are loaded, and the moves of items",
  permission: "edit",
  run: () => JSON.stringify({
    chests: chests.filter((at) => world.getBlock(at) === "building:chest").length,
    crops: crops.filter((at) => /^farming:wheat_[012]$/.test(world.getBlock(at) ?? "")).length,
    moves,
  }),
});
