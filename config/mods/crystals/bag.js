// What a player carries. Crystals last for a match; crates are kept from one visit to the next.
import { on } from "voxeld";

/** @typedef {import("voxeld").Player} Player */
/** @typedef {keyof typeof CAPACITY} Item */

export const CAPACITY = { crystal: 5, crate: 12 };
const FULL_SPEED = 6;
const SPEED_PER_CRYSTAL = 0.4;

/** @type {(player: Player, item: Item) => number} */
export const count = (player, item) => player.inventory().count(item);

/** @type {(player: Player, item: Item) => number} */
export const room = (player, item) => Math.max(0, CAPACITY[item] - count(player, item));

/** @param {Player} player */
export function weigh(player) {
  player.speed = FULL_SPEED - SPEED_PER_CRYSTAL * Math.min(CAPACITY.crystal, count(player, "crystal"));
}

/** Returns how many fitted.
 * @type {(player: Player, item: Item, amount: number) => number} */
export function give(player, item, amount) {
  const given = Math.min(amount, room(player, item));
  if (!given || !player.inventory().add({ item, count: given })) return 0;
  weigh(player);
  if (item === "crystal") player.playSound("pickup");
  return given;
}

/** Returns how many there were to take.
 * @type {(player: Player, item: Item, most?: number) => number} */
export function take(player, item, most = Infinity) {
  const taken = Math.min(most, count(player, item));
  if (taken) player.inventory().take(item, taken);
  weigh(player);
  return taken;
}

/** Version 1 of this mod kept crates in the player's storage.
 * @param {Player} player */
export function migrateCrates(player) {
  give(player, "crate", player.storage.get("crates") ?? 0);
  player.storage.delete("crates");
  player.storage.delete("crystals");
}

/** @param {Player} player */
export const describeBag = (player) =>
  `Crystals ${count(player, "crystal")}/${CAPACITY.crystal}, crates ${count(player, "crate")}`;

// On the ground or in the crafting grid they could be neither counted nor stolen.
on("drop", (event) => {
  if (event.stack.item.startsWith("crystals:")) event.veto("Keep it in your bag.");
});
on("transfer", (event) => {
  if (event.to.name !== "main" && event.stack.item.startsWith("crystals:")) event.veto("Keep it in your bag.");
});
