// The game's worlds: the hall, where players gather, and one for each match. Their state outlives a reload.
import { mods, on, players, storage, worlds } from "voxeld";
import { placeOf } from "./arena.js";
import { migrateCrates, take } from "./bag.js";
import { dress } from "./teams.js";

/** @typedef {import("voxeld").Player} Player
 * @typedef {import("voxeld").World} World
 * @typedef {import("./teams.js").Team} Team
 * @typedef {{name: string, team: Team, ready: boolean, banked: number}} Member */

/** @typedef {object} Room
 * @property {string} world
 * @property {"waiting" | "countdown" | "starting" | "playing" | "over"} phase The first two are the hall's.
 * @property {number} secondsLeft
 * @property {{red: number, blue: number}} score
 * @property {{[key: string]: Member}} members Those who leave a match stay listed until it ends.
 * @property {{at: import("voxeld").Vector, seconds: number}[]} mined Ore that will grow back.
 * @property {string} result */

/** On a server with a lobby the game keeps out of main. */
export const HAS_LOBBY = mods.has("lobby");
export const HALL = HAS_LOBBY ? "crystals" : "main";
export const MENU_KEY = HAS_LOBBY ? "M" : "G"; // the survival game has G

/** By the name of their world.
 * @type {Map<string, Room>} */
export const rooms = new Map();

/** Those who have been through `admit`. A deleted world's room is gone before they have left it.
 * @type {WeakSet<Player>} */
export const admitted = new WeakSet();

/** @type {(world: World) => Room | undefined} */
export const roomIn = (world) => rooms.get(world.name);
/** True of the hall even while it is being built.
 * @param {World} world */
export const usesWorld = (world) => world.name === HALL || rooms.has(world.name);
/** @param {Room} room */
export const worldOf = (room) => /** @type {World} */ (worlds.get(room.world));
/** @type {(room: Room) => Player[]} */
export const playersIn = (room) => worlds.get(room.world)?.players() ?? [];
/** @type {(room: Room, team: Team) => Player[]} */
export const playersOf = (room, team) => playersIn(room).filter(({ key }) => room.members[key]?.team === team);
/** @type {(player: Player) => Member | undefined} */
export const memberOf = (player) => roomIn(player.world)?.members[player.key];
/** @param {Player} player */
export const isInHall = (player) => player.world.name === HALL && memberOf(player) !== undefined;
/** @param {World} world */
export const isPlaying = (world) => roomIn(world)?.phase === "playing";
/** @type {(room: Room, text: string) => void} */
export const tell = (room, text) => playersIn(room).forEach((player) => player.tell(text));

/** @param {World} world
 * @param {Room["phase"]} phase
 * @returns {Room} */
export function addRoom(world, phase) {
  const room = { world: world.name, phase, secondsLeft: 0, score: { red: 0, blue: 0 }, members: {}, mined: [], result: "" };
  rooms.set(world.name, room);
  return room;
}

on("stop", ({ reloading }) => {
  if (reloading) storage.set("rooms", [...rooms.values()]);
});

on("start", ({ reloaded }) => {
  for (const room of (reloaded && storage.get("rooms")) || []) {
    if (worlds.get(room.world) && (room.world === HALL || worldOf(room).temporary)) rooms.set(room.world, room);
  }
  storage.delete("rooms");
  for (const player of players.all()) if (memberOf(player)) admitted.add(player);
});

/** Takes in a player who has come to a room.
 * @param {Player} player */
export function admit(player) {
  const room = roomIn(player.world);
  if (!room) return;
  const team = playersOf(room, "blue").length < playersOf(room, "red").length ? "blue" : "red";
  const member = room.members[player.key] ??= { name: player.name, team, ready: false, banked: 0 };
  admitted.add(player);
  player.setMode("survival");
  migrateCrates(player);
  sendHome(player);
  if (room.phase === "starting") return;
  player.tell(`You are on team ${member.team}. Mine ore, catch beetles and rob the other team, then carry the ` +
    `crystals to your vault. Press ${MENU_KEY} for the menu, or try /ready, /team, /bag and /top.`);
}

/** Undoes what the game did to a player who has left a room, for another world or for good.
 * @param {Player} player
 * @param {World} from */
export function dismiss(player, from) {
  admitted.delete(player);
  if (from.name === HALL) delete roomIn(from)?.members[player.key];
  // In another group they have another inventory and mode already.
  if (player.world === from || (from.group && player.world.group === from.group)) {
    take(player, "crystal");
    player.setMode("creative"); // in case the mod is gone when they return
  }
  dress(player);
  player.speed = player.component("body").walk_speed;
}

/** Beside the team's vault, or in the hall on the balcony.
 * @type {(room: Room, key: string) => import("voxeld").VectorLike} */
export function homeOf(room, key) {
  const { team } = room.members[key], inHall = room.world === HALL;
  const { x, y, z } = placeOf(worldOf(room), inHall ? "lobby" : `${team}_vault`);
  const inward = team === "red" ? 1 : -1;
  const slot = Object.keys(room.members).filter((other) => room.members[other].team === team).indexOf(key) % 4;
  return inHall ? [x - (1 + slot) * inward, y, z] : [x + 3 * inward, y, z + slot];
}

/** Puts a player at home, with no crystals.
 * @param {Player} player */
export function sendHome(player) {
  const room = roomIn(player.world), team = memberOf(player)?.team;
  if (!room || !team) return;
  take(player, "crystal");
  dress(player, team);
  player.teleport(homeOf(room, player.key));
}
