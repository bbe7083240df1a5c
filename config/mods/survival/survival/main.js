// The rules that the other mods of the game share.
import { game, on, provide, registerCommand, t } from "voxeld";
import { facing, isOpen, offset, upAt, upOf } from "./directions.js";
import { graveOf } from "./graves.js";
import { isHome, onEnter, worldName } from "./home.js";
import "./hunger.js";

const FALL_DAMAGE = 1.5; // for each m/s over the safe speed
const GRACE_STEPS = 250; // after a respawn, to get away from whatever waits there

provide({ facing, graveOf, isHome, isOpen, offset, upAt, upOf, worldName });

onEnter((player) => {
  player.component("health").fall_damage = FALL_DAMAGE;
  // Only once, so that a mode which an admin gives lasts.
  if (player.storage.get("arrived")) return;
  player.storage.set("arrived", true);
  player.setMode("survival");
});

/** @type {WeakMap<import("voxeld").Actor, number>} */
const safeUntil = new WeakMap();

on("respawn", ({ player, world }) => isHome(world) && safeUntil.set(player, game.tick + GRACE_STEPS));
on("damage", (event) => {
  if (event.attacker && isHome(event.world) && game.tick < (safeUntil.get(event.actor) ?? 0)) event.vetoSilently();
});

// Hunger never kills, so a pit in somebody else's area would hold a player for good.
registerCommand("respawn", {
  help: "Die, if you are stuck",
  run(player) {
    if (!player) return { error: t("Only a player can do that.") };
    if (!isHome(player.world)) return { error: t("That works only in the survival world.") };
    player.hurt(player.component("health").max_health, undefined, "respawn");
  },
});
