// The one world in which the game's rules apply.
import { mods, on, storage, worlds } from "voxeld";

/** @typedef {import("voxeld").Player} Player
 * @typedef {import("voxeld").World} World */

let name = "";

// It is chosen once, so that adding a lobby later leaves the game where it has been played.
on("start", () => {
  name = storage.get("world") ?? (mods.has("lobby") ? "survival" : "main");
  storage.set("world", name);
});

export const worldName = () => name;

/** @param {World} world */
export const isHome = (world) => world.name === name;

/** @returns {Player[]} */
export const residents = () => worlds.get(name)?.players() ?? [];

/** Calls back when a player joins in that world or comes to it.
 * @param {(player: Player) => void} handler */
export function onEnter(handler) {
  for (const event of /** @type {const} */ (["join", "travelled"]))
    on(event, ({ player }) => player.alive && isHome(player.world) && handler(player));
}
