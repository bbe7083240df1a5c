// A match, from making its temporary world to deleting it.
import { mods, worlds } from "voxeld";
import { openArena } from "./arena.js";
import { count, give, take } from "./bag.js";
import { replenishCreatures } from "./creatures.js";
import { record } from "./leaderboard.js";
import { HALL, addRoom, homeOf, playersIn, rooms, tell, worldOf } from "./rooms.js";
import { rule } from "./rules.js";
import { LOOKS, TEAMS } from "./teams.js";

/** @typedef {import("./rooms.js").Room} Room */

export const ORE = "crystals:ore";
const LEAST_CRATES = 3;
const ARRIVAL_SECONDS = 30; // then it begins without those who are missing
const RESULT_SECONDS = 4;
const LEAVING_SECONDS = 30; // then deleting the world sends the rest away

/** Takes all who are in the hall to a new arena.
 * @param {Room} hall */
export async function launch(hall) {
  try {
    // In the hall's group, so that players keep their crates.
    const world = await worlds.createTemporary({ terrain: "base:void", group: worldOf(hall).group });
    await openArena(world);
    const match = addRoom(world, "starting"), party = playersIn(hall).filter(({ key }) => hall.members[key]);
    match.secondsLeft = ARRIVAL_SECONDS;
    for (const { key } of party) match.members[key] = { ...hall.members[key], ready: false };
    for (const player of party) bring(match, player);
  } catch (error) {
    console.error("a match could not start:", error);
    tell(hall, "No arena could be made. Try again in a while.");
  }
}

/** The others do not wait for a player who leaves on the way, or whose move is refused.
 * @param {Room} match
 * @param {import("voxeld").Player} player */
async function bring(match, player) {
  const { key } = player, look = { x: match.members[key].team === "red" ? 1 : -1, y: 0, z: 0 };
  if (await player.travel(match.world, { at: homeOf(match, key), look }).catch(console.warn)) return;
  delete match.members[key];
  beginIfAllHaveCome(match);
}

/** @type {(match: Room, text: string, sound: string) => void} */
function announce(match, text, sound) {
  tell(match, text);
  for (const player of playersIn(match)) player.playSound(sound, { range: 0.5, spatial: false });
}

/** @param {Room} match */
export function beginIfAllHaveCome(match) {
  if (match.phase === "starting" && playersIn(match).length >= Object.keys(match.members).length) begin(match);
}

/** @param {Room} match */
function begin(match) {
  match.phase = "playing";
  match.secondsLeft = rule("seconds");
  match.members = Object.fromEntries(playersIn(match).map(({ key }) => [key, match.members[key]]).filter(([, member]) => member));
  for (const player of playersIn(match)) give(player, "crate", Math.max(0, LEAST_CRATES - count(player, "crate")));
  announce(match, `Go! The first team with ${rule("goal")} crystals wins.`, "horn");
}

/** Call it once a second.
 * @param {Room} match */
export function advanceMatch(match) {
  const world = worldOf(match), empty = !playersIn(match).length;
  match.secondsLeft--;
  if (match.phase === "starting") {
    if (match.secondsLeft <= 0) begin(match);
  } else if (match.phase === "playing") {
    for (const ore of match.mined) if (--ore.seconds <= 0) world.setBlock(ore.at, ORE);
    match.mined = match.mined.filter(({ seconds }) => seconds > 0);
    replenishCreatures(world);
    if (match.secondsLeft <= 0 || empty) finish(match);
  } else if (empty || match.secondsLeft <= -LEAVING_SECONDS) {
    world.delete().catch(console.warn);
  } else if (match.secondsLeft === 0) {
    sendBack(match);
  }
}

/** Turns the crystals that a player carries into points and crates.
 * @param {Room} match
 * @param {import("voxeld").Player} player */
export function bank(match, player) {
  const member = match.members[player.key];
  const crystals = take(player, "crystal");
  member.banked += crystals;
  match.score[member.team] += crystals;
  give(player, "crate", Math.floor(crystals / 2));
  player.playSound("bank");
  tell(match, `${player.name} banks ${crystals} for ${LOOKS[member.team].title}.`);
  if (match.score[member.team] >= rule("goal")) finish(match);
}

/** @param {Room} match */
function finish(match) {
  const { red, blue } = match.score;
  const winner = red === blue ? undefined : red > blue ? "red" : "blue";
  const members = Object.entries(match.members);
  const contested = TEAMS.every((team) => members.some(([, member]) => member.team === team));
  for (const [key, { name, team, banked }] of contested ? members : []) {
    record(key, name, team === winner, banked);
  }

  match.phase = "over";
  match.secondsLeft = RESULT_SECONDS;
  match.result = `${winner ? `${LOOKS[winner].title} wins` : "A draw"}, ` +
    `${Math.max(red, blue)} to ${Math.min(red, blue)}${contested ? "" : " (practice)"}`;
  for (const player of playersIn(match)) take(player, "crystal");
  announce(match, `${match.result}.`, "fanfare");
}

/** To the server's lobby, or else to the hall, where they keep their teams.
 * @param {Room} match */
function sendBack(match) {
  const hall = rooms.get(HALL);
  for (const player of playersIn(match)) {
    if (mods.has("lobby")) {
      mods.use("lobby").sendBack(player);
    } else if (hall) {
      hall.result = match.result;
      hall.members[player.key] = { ...match.members[player.key], banked: 0 };
      player.travel(HALL, { at: "spawn", look: [0, 0, 1] }).catch(console.warn);
    }
  }
}
