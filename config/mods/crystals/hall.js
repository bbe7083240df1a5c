// The hall: players wait on the balcony of an empty arena, and set out together for a match.
import { mods } from "voxeld";
import { DOORWAY, openArena } from "./arena.js";
import { launch } from "./match.js";
import { HAS_LOBBY, addRoom, admit, memberOf, playersIn, roomIn } from "./rooms.js";
import { rule } from "./rules.js";

/** @typedef {import("./rooms.js").Room} Room */

/** @param {Room} hall */
export const readyCount = (hall) => playersIn(hall).filter(({ key }) => hall.members[key]?.ready).length;
/** @param {Room} hall */
export const readyNeeded = (hall) => Math.floor(playersIn(hall).length / 2) + 1;

let launching = false;

/** @param {import("voxeld").World} world */
export async function openHall(world) {
  await openArena(world, () => HAS_LOBBY && mods.use("lobby").raisePortal(DOORWAY));
  if (!roomIn(world)) addRoom(world, "waiting");
  world.players().filter((player) => !memberOf(player)).forEach(admit);
  console.log("the arena is open");
}

/** Call it once a second.
 * @param {Room} hall */
export async function advanceHall(hall) {
  if (launching) return;
  if (readyCount(hall) < readyNeeded(hall)) {
    hall.phase = "waiting";
  } else if (hall.phase === "waiting") {
    hall.phase = "countdown";
    hall.secondsLeft = rule("countdown");
  } else if (--hall.secondsLeft <= 0) {
    launching = true;
    await launch(hall);
    launching = false;
    hall.phase = "waiting";
    hall.result = "";
    for (const member of Object.values(hall.members)) member.ready = false;
  }
}
