// Beetles (classes/beetle.json) run away with crystals on their backs. Wisps come to take yours.
import { Actor, Player, level, on, registerClass } from "voxeld";
import { hasFallen, inArena } from "./arena.js";
import { give, take } from "./bag.js";
import { isPlaying } from "./rooms.js";
import { rule } from "./rules.js";

const BEETLE_CRYSTALS = 2;
const SNATCH_METRES = 2;
const GETAWAY_SECONDS = 6;
const HUNTING = { flee: 0, halt: 1 };
const FLEEING = { halt: 10, flee: 9 };
const KINDS = /** @type {const} */ ([["beetle", "beetles"], ["wisp", "wisps"]]);

class Wisp extends Actor {
  static persistent = false;
  static properties = { loot: 1, getaway: 0 };
  static components = {
    body: { width: 0.6, height: 0.7, weight: 5, floats: true },
    animator: { model: "wisp" },
    controller: { ...HUNTING, sight: 24, field_of_view: 360, chase_speed: 4.2, flee_speed: 3.5 },
    health: { max_health: 8, hurt_sound: "base:floater_hurt", death_sound: "base:glass_remove" },
  };

  /** @param {number} seconds */
  update(seconds) {
    if (this.getaway) {
      this.getaway = Math.max(0, this.getaway - seconds);
      if (!this.getaway) Object.assign(this.component("base:controller"), HUNTING);
      return;
    }
    for (const victim of level.within(this.position, SNATCH_METRES, "base:player")) {
      if (victim instanceof Player && take(victim, "crystal", 1)) return this.makeOff(victim);
    }
  }

  /** @param {Player} victim */
  makeOff(victim) {
    this.loot = (this.loot ?? 0) + 1;
    this.getaway = GETAWAY_SECONDS;
    Object.assign(this.component("base:controller"), FLEEING);
    this.playSound("snatch");
    victim.tell("A wisp took a crystal! Catch it to get it back.");
  }
}

registerClass("wisp", Wisp);

on("death", ({ actor, attacker, world }) => {
  if (!(attacker instanceof Player) || !isPlaying(world) || !attacker.alive || attacker.world !== world) return;
  if (actor instanceof Wisp) give(attacker, "crystal", actor.loot ?? 0);
  else if (actor.classId === "crystals:beetle") give(attacker, "crystal", BEETLE_CRYSTALS);
});

/** Adds one creature of each kind that is short.
 * @param {import("voxeld").World} world */
export function replenishCreatures(world) {
  const nests = inArena(world, "nest"), { level } = world;
  for (const [classId, wanted] of KINDS) {
    level.actors(classId).filter(hasFallen).forEach((creature) => creature.destroy());
    const nest = nests[Math.floor(Math.random() * nests.length)];
    if (nest && level.count(classId) < rule(wanted)) level.spawn(classId, nest.position);
  }
}
