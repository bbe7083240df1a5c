// The lobby, the countdown and the round. Its state is stored, so a round outlives a reload.
import { on, players, storage } from "voxeld";
import { placeOf, restoreBlocks } from "./arena.js";
import { count, give, migrateCrates, take } from "./bag.js";
import { clearCreatures, replenishCreatures } from "./creatures.js";
import { record } from "./leaderboard.js";
import { rule } from "./rules.js";
import { LOOKS, TEAMS, dress } from "./teams.js";

/** @typedef {import("voxeld").Player} Player */
/** @typedef {import("./teams.js").Team} Team */
/** @typedef {{name: string, team: Team, ready: boolean, banked: number}} Member */

const LEAST_CRATES = 3;

export const round = {
  /** @type {"closed" | "lobby" | "countdown" | "playing"} */
  phase: "closed",
  secondsLeft: 0,
  score: { red: 0, blue: 0 },
  /** By key. Those who leave a round stay listed until it ends.
   * @type {{[key: string]: Member}} */
  members: {},
  result: "",
};

/** @type {(player: Player) => Member | undefined} */
export const memberOf = (player) => round.members[player.key];
/** @param {Team} team */
export const playersOf = (team) => players.all().filter((player) => memberOf(player)?.team === team);
export const isPlaying = () => round.phase === "playing";
export const readyCount = () => players.all().filter((player) => memberOf(player)?.ready).length;
export const readyNeeded = () => Math.floor(players.all().length / 2) + 1;

on("stop", () => {
  if (round.phase !== "closed") storage.set("round", round);
});

/** Carries on after a reload. After a restart, an unfinished round is dropped.
 * @param {boolean} reloaded */
export function resume(reloaded) {
  Object.assign(round, (reloaded && storage.get("round")) || { phase: "lobby" });
  storage.delete("round");
  if (!isPlaying()) restoreBlocks(true);
  players.all().filter((player) => !memberOf(player)).forEach(admit);
}

/** @param {Player} player */
export function admit(player) {
  const team = playersOf("blue").length < playersOf("red").length ? "blue" : "red";
  round.members[player.key] ??= { name: player.name, team, ready: false, banked: 0 };
  player.setMode("survival");
  migrateCrates(player);
  sendHome(player);
  player.tell(`You are on team ${round.members[player.key].team}. Mine ore, catch beetles and rob ` +
    "the other team, then carry the crystals to your vault. Press G for the menu, or try /ready, /team, /bag and /top.");
}

/** @param {Player} player */
export function dismiss(player) {
  dress(player);
  player.setMode("creative"); // in case the mod is gone when they return
  if (!isPlaying()) delete round.members[player.key];
}

/** Puts a player, with no crystals, beside their vault or in the lobby.
 * @param {Player} player */
export function sendHome(player) {
  const team = memberOf(player)?.team;
  if (!team) return;
  take(player, "crystal");
  dress(player, team);
  const { x, y, z } = placeOf(isPlaying() ? `${team}_vault` : "lobby");
  const inward = team === "red" ? 1 : -1;
  const slot = playersOf(team).indexOf(player) % 4;
  player.teleport(isPlaying() ? [x + 3 * inward, y, z + slot] : [x - (1 + slot) * inward, y, z]);
}

/** Call it once a second. */
export function advance() {
  const enough = readyCount() >= readyNeeded();
  if (isPlaying()) {
    restoreBlocks(false);
    replenishCreatures();
    if (--round.secondsLeft <= 0 || !players.all().length) finish();
  } else if (!enough) {
    round.phase = "lobby";
  } else if (round.phase === "lobby") {
    round.phase = "countdown";
    round.secondsLeft = rule("countdown");
  } else if (--round.secondsLeft <= 0) {
    begin();
  }
}

/** @type {(text: string, sound: string) => void} */
function announce(text, sound) {
  players.tell(text);
  for (const player of players.all()) player.playSound(sound, { range: 0.5, spatial: false });
}

function begin() {
  round.phase = "playing";
  round.secondsLeft = rule("seconds");
  round.score = { red: 0, blue: 0 };
  for (const player of players.all()) {
    sendHome(player);
    give(player, "crate", Math.max(0, LEAST_CRATES - count(player, "crate")));
  }
  announce(`Go! The first team with ${rule("goal")} crystals wins.`, "horn");
}

/** Turns the crystals that a player carries into points and crates.
 * @param {Player} player */
export function bank(player) {
  const member = round.members[player.key];
  const crystals = take(player, "crystal");
  member.banked += crystals;
  round.score[member.team] += crystals;
  give(player, "crate", Math.floor(crystals / 2));
  player.playSound("bank");
  players.tell(`${player.name} banks ${crystals} for ${LOOKS[member.team].title}.`);
  if (round.score[member.team] >= rule("goal")) finish();
}

function finish() {
  const { red, blue } = round.score;
  const winner = red === blue ? undefined : red > blue ? "red" : "blue";
  const members = Object.entries(round.members);
  const contested = TEAMS.every((team) => members.some(([, member]) => member.team === team));
  for (const [key, { name, team, banked }] of contested ? members : []) {
    record(key, name, team === winner, banked);
  }

  round.phase = "lobby";
  round.result = `${winner ? `${LOOKS[winner].title} wins` : "A draw"}, ` +
    `${Math.max(red, blue)} to ${Math.min(red, blue)}${contested ? "" : " (practice)"}`;
  round.members = Object.fromEntries(players.all().map(({ key }) =>
    [key, { ...round.members[key], ready: false, banked: 0 }]));
  players.all().forEach(sendHome);
  clearCreatures();
  restoreBlocks(true);
  announce(`${round.result}.`, "fanfare");
}
