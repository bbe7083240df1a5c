// The mod of cluster_trading.py. It sends players from server to server, and logs their visits.
import { on, players, registerCommand, world } from "voxeld";
import { ground, seat, serve, tally } from "./goods.js";

/** @typedef {import("voxeld").Player} Player */

const GROUPS = 4;
const SERVERS = ["a", "b", "c"];

/** Bots are named like b-7, after the server that they join first. @param {Player} player */
const numberOf = (player) => SERVERS.indexOf(player.name[0]) * 10000 + Number(player.name.slice(2));

/** A hash of all that the player carries, slot by slot. @param {Player} player */
function carried(player) {
  const text = JSON.stringify([player.inventory("main").list(), player.inventory("craft").list()]);
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  return hash;
}

// ---- The log. A mod may write 20 lines of 1,000 bytes a second, so each has a piece of all news. ----

/** @type {{ kind: string, ms: number, by?: number, facts: unknown[] }[]} */
const entries = [];
let lines = 0;
let loggedMs = 0;
let arrivals = 0;
let tallies = ""; // not yet logged, each with a line end

/** @param {string} kind @param {Player} player */
const note = (kind, player) =>
  entries.push({ kind, ms: Date.now(), facts: [player.name, player.storage.get("visit"), carried(player)] });

// The date stands still while a late server catches up, so an event lies between two dates. A join
// gets the later and a leave the earlier: visits that then overlap surely did.
function writeLog() {
  for (const entry of entries) if (entry.ms < Date.now()) entry.by ??= Date.now();
  if (Date.now() < loggedMs + 60) return;
  loggedMs = Date.now();
  const dated = entries.splice(0, Math.min(12, entries.filter(({ by }) => by).length));
  const some = dated.map(({ kind, ms, by, facts }) => [kind, kind == "join" ? by : ms, ...facts]);
  console.log("visits", JSON.stringify([lines++, entries[0]?.ms ?? loggedMs, arrivals, some, tallies.slice(0, 250)]));
  tallies = tallies.slice(250);
}

// ---- Travel ----

/** When each player here is sent on. @type {Map<string, number>} */
const due = new Map();
let travelling = false;

// Some visits are over a second, or the client would take them for a loop.
const stay = () => Date.now() + (Math.random() < 0.15 ? 1200 : Math.random() * 600);

on("join", ({ player }) => {
  player.storage.set("visit", (player.storage.get("visit") ?? 0) + 1);
  note("join", player);
  seat(player, numberOf(player), numberOf(player) % GROUPS);
  due.set(player.name, stay());
});

on("leave", ({ player }) => {
  note("leave", player);
  due.delete(player.name);
});

/** @param {Player} player */
async function send(player) {
  const name = player.name;
  const others = SERVERS.filter((each) => each != here);
  due.set(name, Date.now() + 1000);
  if (await player.transfer(Math.random() < 0.2 ? "fair" : others[Math.floor(Math.random() * others.length)])) arrivals++;
}

// ---- Commands ----

let here = "";
let counting = false;

registerCommand("deal", { run: () => players.all().forEach((player) => serve(player, numberOf(player))) });
registerCommand("travel", { run: (_, [name]) => void ((here = name), (travelling = true)) });
registerCommand("tally", { run: () => void ((counting = true), (travelling = false)) });

on("start", () => {
  for (let group = 0; group < GROUPS; group++) world.hold(...ground(group));
});

let steps = 0;
on("step", () => {
  writeLog();
  if (travelling && ++steps % 4 == 0)
    for (const player of players.all()) if ((due.get(player.name) ?? Infinity) <= Date.now()) send(player);
  const found = counting && tally(GROUPS);
  if (!found) return;
  const visits = players.all().map((player) => [player.name, player.storage.get("visit")]);
  tallies += `${JSON.stringify({ ...found, visits })}\n`;
  counting = false;
});
