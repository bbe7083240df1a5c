// Tells each player what to do next, and at last the way to the beacon.
import { mods, on, registerAction, t, world, worlds } from "voxeld";
import hints from "./hints.json";
import { between, lengthOf, places } from "./places.js";

/** @typedef {import("voxeld").Player} Player
 * @typedef {import("voxeld").Vector} Vector */

const { graveOf, isHome, offset, worldName } = mods.use("survival");
const TURNS = 8; // in a second; each serves a share of the players
const WITH_CELL = 0.7; // of the field
const AT_CROSSING = 4;
const IN_SIGHT = 16; // metres within which the way is a straight line

/** @param {Player} player
 * @returns {number} */
const stageOf = (player) => player.storage.get("stage") ?? 0;

/** @param {Player} player
 * @returns {{ to: Vector, text: import("voxeld").Text } | undefined} */
function nextLeg(player) {
  const { beacon, home, crossing, neighbour, landing } = places() ?? {};
  if (!beacon) return undefined;
  /** @type {(core: Vector, ground: Vector) => number} */
  const heightOver = (core, ground) => player.distanceTo(core) - lengthOf(between(core, ground));
  const atHome = home && crossing && neighbour && landing && heightOver(home, crossing) < heightOver(neighbour, landing);
  const to = atHome ? crossing : beacon, metres = Math.round(player.distanceTo(to));
  if (to === beacon) return { to, text: t("Use the beacon, {metres} m away. G shows the way.", { metres }) };
  if (metres <= AT_CROSSING) return { to, text: t("Jump! The other planetoid will catch you.") };
  return { to, text: t("Go to where the next planetoid hangs overhead, {metres} m away. G shows the way.", { metres }) };
}

/** @param {Player} player */
export function guide(player) {
  const inventory = player.inventory(), hasCell = inventory.count("cell") > 0;
  const strength = hasCell ? WITH_CELL : 1;
  if (Math.abs(player.fieldStrength() - strength) > 0.01) player.setFieldStrength(strength);
  let stage = stageOf(player);
  while (stage < hints.length - 1 && inventory.count(hints[stage].until) > 0) player.storage.set("stage", ++stage);
  const text = hasCell ? nextLeg(player)?.text : player.storage.get("lit") ? "" : t(hints[stage].text);
  player.hud("hint", player.mode() === "survival" ? text ?? "" : "", { anchor: "top", colour: "#bfe8ff" });
}

// What is placed or used up at once would be missed by the look at the inventory.
on("crafted", ({ player, stack }) => {
  if (!player.alive || !isHome(player.world)) return;
  const passed = Math.min(hints.length - 1, hints.findIndex(({ until }) => until === stack.item) + 1);
  if (passed > stageOf(player)) player.storage.set("stage", passed);
  guide(player);
});

/** @param {Player} player
 * @param {Vector | undefined} to
 * @param {string} colour That of the line on the HUD. */
function showWay(player, to, colour) {
  if (!to) return;
  const { up } = player, from = offset(player.eye, up, -0.6), line = between(from, offset(to, { x: 0.5, y: 0.5, z: 0.5 }));
  // From afar it runs along the ground, since the straight line leads through the planetoid.
  const level = offset(line, up, -(line.x * up.x + line.y * up.y + line.z * up.z));
  const way = lengthOf(line) < IN_SIGHT || lengthOf(level) < 1 ? line : level;
  for (let metres = 1.5; metres <= Math.min(7.5, lengthOf(line)); metres++)
    world.particles(offset(from, way, metres / lengthOf(way)), { count: 4, colour, speed: 0.1, seconds: 3 });
}

registerAction("way", {
  label: t("Show the way to your grave, or the beacon"),
  key: "G",
  run(player) {
    if (!isHome(player.world)) return;
    const grave = graveOf(player);
    showWay(player, grave, "#e0b0ff");
    if (!grave || player.inventory().count("cell") > 0) showWay(player, nextLeg(player)?.to, "#7ff0ff");
  },
});

on("travelled", ({ player, from, to }) => {
  if (!player.alive || !isHome(from) || isHome(to)) return;
  player.hud("hint", "");
  player.setFieldStrength(1);
});

on("start", () => {
  const home = worldName();
  let turn = 0;
  setInterval(() => {
    turn = (turn + 1) % TURNS;
    const all = worlds.get(home)?.players() ?? [];
    for (let index = turn; index < all.length; index += TURNS) guide(all[index]);
  }, 1000 / TURNS);
});
