// What players may do to the arena and to each other, and what they get for it.
import { Player, on } from "voxeld";
import { isInside, restoreLater } from "./arena.js";
import { count, give, room, take } from "./bag.js";
import { isPlaying, memberOf } from "./round.js";
import { rule } from "./rules.js";

const ORE = "crystals:ore";
const CRATE = "crystals:crate";
const WAIT = "Wait for the round to start.";

on("place", (event) => {
  if (!isInside(event.at)) event.veto("Build inside the arena.");
  else if (!isPlaying()) event.veto(WAIT);
  else if (event.id !== CRATE) event.veto(`Only ${CRATE} can be placed here: choose it from your blocks.`);
  else if (!count(event.player, "crates")) event.veto("You have no crates. Bank crystals to earn some.");
});

on("remove", (event) => {
  if (!isInside(event.at)) return;
  if (!isPlaying()) event.veto(WAIT);
  else if (event.id !== ORE && event.id !== CRATE) event.veto("Only ore and crates can be broken.");
  else if (event.id === ORE && !room(event.player, "crystals")) event.veto("Your bag is full.");
});

// Items change hands only here, once no other mod can still refuse the edit.

on("placed", ({ player, at }) => {
  take(player, "crates", 1);
  restoreLater(at, "base:air");
});

on("removed", ({ player, at, id }) => {
  if (id !== ORE || !isInside(at)) return;
  give(player, "crystals", 1);
  restoreLater(at, ORE, rule("regrow"));
});

on("hit", (event) => {
  const { player, target } = event;
  if (!(target instanceof Player)) return;
  if (!isPlaying()) return event.veto(WAIT);
  if (memberOf(player)?.team === memberOf(target)?.team) return event.veto("You are on the same team.");
  if (room(player, "crystals") && give(player, "crystals", take(target, "crystals", 1))) {
    target.tell(`${player.name} stole a crystal from you!`);
  }
});
