// What a player carried stays in a grave where they died, and using it gives it back.
import { Player, mod, on, registerBlock, t, world } from "voxeld";
import { facing, offset, upAt } from "./directions.js";
import { isHome, residents } from "./home.js";

/** @typedef {import("voxeld").Vector} Vector */

const SEARCH = 2; // blocks around the body
const REMEMBERED = 16; // graves of one player

/** Those not yet emptied, oldest first.
 * @param {Player} player
 * @returns {Vector[]} */
const gravesOf = (player) => player.storage.get("graves") ?? [];

/** Forgets the graves that are seen to be gone, and shows and returns the latest of the rest.
 * @param {Player} player
 * @returns {Vector | undefined} */
export function graveOf(player) {
  if (!isHome(player.world)) return void player.hud("grave", "");
  const known = gravesOf(player);
  const left = known.filter((at) => (player.world.getBlock(at) ?? "survival:grave") === "survival:grave");
  if (left.length < known.length) player.storage.set("graves", left);
  const at = left[left.length - 1];
  player.hud("grave", at ? t("Your grave: {x} {y} {z}. G shows the way.", { ...at }) : "", { anchor: "top", colour: "#e0b0ff" });
  return at;
}

/** @param {Player} player */
function findPlot(player) {
  const feet = offset(player.position, player.up, 0.5), corner = { x: 1, y: 1, z: 1 };
  return world.findBlocks(offset(feet, corner, -SEARCH), offset(feet, corner, SEARCH), "base:air", { nearest: feet })
    ?.find((at) => !world.isProtected(at, player));
}

/** @param {Player} player */
function bury(player) {
  const main = player.inventory(), grid = player.inventory("craft");
  if (main.count() + grid.count() === 0) return;
  const at = findPlot(player);
  if (!at) return player.tell(t("You died where no grave can stand, so you keep your things."));
  const { orientation } = upAt(at);
  world.setBlock(at, "grave", orientation);
  world.setData(at, player.key);
  world.startTimer(at, 60 * mod.settings.grave_minutes);
  const grave = world.inventory(at);
  if (!grave) return;
  main.list().forEach((stack, slot) => stack && main.move(slot, grave, { slot }));
  grid.list().forEach((stack, slot) => stack && grid.move(slot, grave, { slot: main.size + slot }));
  player.storage.set("graves", [...gravesOf(player), at].slice(-REMEMBERED));
  graveOf(player);
  player.tell(t("You died. Your things are in a grave at {x} {y} {z}: use it to get them back.", { ...at }));
  // Last, since it throws in a chunk that is full of signs.
  world.setText(at, facing(orientation), player.name);
}

/** Each stack goes back to its slot if that is free, so that the hotbar is as it was.
 * @param {import("voxeld").Inventory} grave
 * @param {import("voxeld").Inventory} main */
function recover(grave, main) {
  main.list().forEach((stack, slot) => !stack && grave.get(slot) && grave.move(slot, main, { slot }));
  grave.list().forEach((stack, slot) => stack && grave.move(slot, main));
}

// Last of all, when no other mod has kept the player alive.
on("death", ({ actor }) => {
  if (!(actor instanceof Player) || !actor.alive || !isHome(actor.world)) return;
  if (actor.mode() === "survival" && !mod.settings.keep_inventory) bury(actor);
}, { priority: -1000 });

for (const event of /** @type {const} */ (["join", "travelled"])) on(event, ({ player }) => player.alive && graveOf(player));

// Its type has public_use, so that a claim made later does not keep the owner from it.
registerBlock("grave", {
  use(event) {
    const { player, at } = event, owner = world.getData(at), grave = world.inventory(at);
    if (owner !== undefined && owner !== player.key) return event.veto(t("This is somebody else's grave."));
    if (grave) recover(grave, player.inventory());
    if (grave?.count()) return player.tell(t("You cannot carry the rest."));
    world.setBlock(at, "base:air");
    // Once it is open to all, it no longer says whose it is.
    for (const someone of owner === undefined ? residents() : [player]) graveOf(someone);
  },
  timer: ({ at }) => world.setData(at, undefined),
});
