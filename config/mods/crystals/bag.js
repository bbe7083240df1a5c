// A player's inventory. Crystals last for a round; crates are kept from one visit to the next.

/** @typedef {import("voxeld").Player} Player */
/** @typedef {keyof typeof CAPACITY} Item */

export const CAPACITY = { crystals: 5, crates: 12 };
const FULL_SPEED = 6;
const SPEED_PER_CRYSTAL = 0.4;

/** @type {(player: Player, item: Item) => number} */
export const count = (player, item) => player.storage.get(item) ?? 0;

/** @type {(player: Player, item: Item) => number} */
export const room = (player, item) => CAPACITY[item] - count(player, item);

/** @type {(player: Player, item: Item, amount: number) => void} */
function put(player, item, amount) {
  player.storage.set(item, amount);
  player.speed = FULL_SPEED - SPEED_PER_CRYSTAL * count(player, "crystals");
}

/** Returns how many fitted.
 * @type {(player: Player, item: Item, amount: number) => number} */
export function give(player, item, amount) {
  const given = Math.min(amount, room(player, item));
  put(player, item, count(player, item) + given);
  if (given && item === "crystals") player.playSound("pickup");
  return given;
}

/** Returns how many there were to take.
 * @type {(player: Player, item: Item, most?: number) => number} */
export function take(player, item, most = Infinity) {
  const taken = Math.min(most, count(player, item));
  put(player, item, count(player, item) - taken);
  return taken;
}

/** @param {Player} player */
export const describeBag = (player) =>
  `Crystals ${count(player, "crystals")}/${CAPACITY.crystals}, crates ${count(player, "crates")}`;
