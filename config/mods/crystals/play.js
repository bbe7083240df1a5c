// What players may do to the arena and to each other, and what they get for it.
import { Player, on } from "voxeld";
import { isInside } from "./arena.js";
import { give, room, take, weigh } from "./bag.js";
import { ORE } from "./match.js";
import { isPlaying, memberOf, roomIn, usesWorld } from "./rooms.js";
import { rule } from "./rules.js";

const CRATE = "crystals:crate";
const SHOVE = 6; // m/s
const WAIT = "Wait for the round to start.";

on("place", (event) => {
  if (!usesWorld(event.world)) return;
  if (!isInside(event.at)) event.veto("Build inside the arena.");
  else if (!isPlaying(event.world)) event.veto(WAIT);
  else if (event.id !== CRATE) event.veto(`Only ${CRATE} can be placed here.`);
});

/** @param {import("voxeld").Events["dig" | "remove"]} event */
function checkBreaking(event) {
  if (!usesWorld(event.world) || !isInside(event.at)) return;
  if (!isPlaying(event.world)) event.veto(WAIT);
  else if (event.id !== ORE && event.id !== CRATE) event.veto("Only ore and crates can be broken.");
  else if (event.id === ORE && !room(event.player, "crystal")) event.veto("Your bag is full.");
}

// At the start, to save the player's time, and at the end, since the round may be over by then.
on("dig", checkBreaking);
on("remove", checkBreaking);

on("removed", ({ player, at, id, world }) => {
  const match = roomIn(world);
  if (!match || id !== ORE || !isInside(at)) return;
  match.mined.push({ at, seconds: rule("regrow") });
  if (!player.alive || player.world !== world) return;
  weigh(player);
  player.playSound("pickup");
});

on("hit", (event) => {
  const { player, target } = event;
  if (!(target instanceof Player) || !usesWorld(event.world)) return;
  if (!isPlaying(event.world)) return event.veto(WAIT);
  if (memberOf(player)?.team === memberOf(target)?.team) return event.veto("You are on the same team.");
  target.knockBack([player.look.x * SHOVE, SHOVE / 2, player.look.z * SHOVE]);
  if (room(player, "crystal") && give(player, "crystal", take(target, "crystal", 1))) {
    target.tell(`${player.name} stole a crystal from you!`);
  }
});
