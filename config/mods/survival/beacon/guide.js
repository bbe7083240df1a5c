// Tells each player what to do next, and at last the way to the beacon.
import { mods, on, players, registerAction, t, world } from "voxeld";
import hints from "./hints.json";
import { between, lengthOf, places } from "./places.js";

/** @typedef {import("voxeld").Player} Player
 * @typedef {import("voxeld").Vector} Vector */

const { graveOf, offset } = mods.use("survival");
const TURNS = 8; // in a second; each serves a share of the players
const WITH_CELL = 0.7; // of the field
const AT_CROSSING = 4;

/** @param {Player} player
 * @returns {number} */
const stageOf = (player) => player.storage.get("stage") ?? 0;

/** @param {Player} player
 * @returns {{ to: Vector, text: import("voxeld").Text } | undefined} */
function nextLeg(player) {
  const { beacon, crossing, neighbour } = places() ?? {};
  if (!beacon) return undefined;
  const pull = world.field(player.eye) ?? player.up, way = neighbour ? between(player.position, neighbour) : pull;
  const arrived = pull.x * way.x + pull.y * way.y + pull.z * way.z > 0.9 * lengthOf(pull) * lengthOf(way) &&
    (!neighbour || lengthOf(way) < lengthOf(between(beacon, neighbour)) + 8);
  const to = arrived || !crossing ? beacon : crossing, metres = Math.round(player.distanceTo(to));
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
  if (!player.alive) return;
  const passed = Math.min(hints.length - 1, hints.findIndex(({ until }) => until === stack.item) + 1);
  if (passed > stageOf(player)) player.storage.set("stage", passed);
  guide(player);
});

registerAction("way", {
  label: t("Show the way to your grave, or the beacon"),
  key: "G",
  run(player) {
    const to = graveOf(player) ?? nextLeg(player)?.to;
    if (!to) return;
    // Along the ground, since the straight line leads through the planetoid.
    const way = between(player.position, to), { up } = player;
    const level = offset(way, up, -(way.x * up.x + way.y * up.y + way.z * up.z));
    for (let metres = 1.5; metres <= 7.5; metres++)
      world.particles(offset(offset(player.eye, up, -0.6), level, metres / (lengthOf(level) || 1)),
        { count: 4, colour: "#7ff0ff", speed: 0.1, seconds: 3 });
  },
});

on("join", ({ player }) => guide(player));
on("start", () => {
  let turn = 0;
  setInterval(() => {
    turn = (turn + 1) % TURNS;
    const all = players.all();
    for (let index = turn; index < all.length; index += TURNS) guide(all[index]);
  }, 1000 / TURNS);
});
