// Food runs down, heals while there is plenty, and hurts when there is none.
import { items, mod, on, players, registerItem, t } from "voxeld";
import { isHome, residents } from "./home.js";

/** @typedef {import("voxeld").Player} Player */

const FULL = 20;
const HEALS_FROM = 12;
const STARVES_TO = 4; // hunger alone never kills
const ROUND_SECONDS = 4;
const TURNS = 16; // each serves a share of the players, so that no step serves them all

/** @param {Player} player
 * @returns {number} */
const foodOf = (player) => player.storage.get("food") ?? FULL;

/** @param {Player} player */
function draw(player) {
  const shown = isHome(player.world) && player.mode() === "survival" && mod.settings.seconds_per_food > 0;
  player.hudBar("food", shown ? foodOf(player) / FULL : undefined,
    { anchor: "bottom", colour: "#e0a040", icon: "food" });
}

/** @param {Player} player
 * @param {number} food */
function setFood(player, food) {
  player.storage.set("food", Math.max(0, Math.min(FULL, food)));
  draw(player);
}

/** Seconds since the last point of food was used up.
 * @type {Map<Player, number>} */
const fasted = new Map();

/** @param {Player} player */
function digest(player) {
  if (player.mode() !== "survival") return;
  const food = foodOf(player), health = player.component("health"), lasts = mod.settings.seconds_per_food;
  if (lasts > 0) {
    const seconds = (fasted.get(player) ?? 0) + ROUND_SECONDS;
    fasted.set(player, seconds % lasts);
    if (seconds >= lasts && food > 0) setFood(player, food - Math.floor(seconds / lasts));
  }
  if (health.health <= 0) return;
  if (food >= HEALS_FROM || lasts === 0) {
    if (health.health < health.max_health) health.health = Math.min(health.max_health, health.health + 1);
  } else if (food === 0 && health.health > STARVES_TO) {
    player.hurt(Math.min(1, health.health - STARVES_TO), undefined, "hunger");
  }
}

registerItem("#food", {
  use(event) {
    const { player, slot } = event, stack = player.inventory().get(slot);
    if (!isHome(event.world)) return event.veto(t("That works only in the survival world."));
    if (!stack || foodOf(player) >= FULL) return event.veto(t("You are not hungry."));
    player.inventory().set(slot, { ...stack, count: stack.count - 1 });
    setFood(player, foodOf(player) + (items.type(stack.item)?.properties.food ?? 1));
    player.playSound("eat");
  },
});

on("join", ({ player }) => draw(player));
on("travelled", ({ player }) => player.alive && draw(player));
on("mode", ({ player }) => draw(player));
on("setting", () => players.all().forEach(draw));
on("leave", ({ player }) => fasted.delete(player));
on("respawn", ({ player, world }) => isHome(world) && setFood(player, Math.max(foodOf(player), HEALS_FROM)));
on("start", () => {
  let turn = 0;
  setInterval(() => {
    turn = (turn + 1) % TURNS;
    const all = residents();
    for (let index = turn; index < all.length; index += TURNS) digest(all[index]);
  }, (1000 * ROUND_SECONDS) / TURNS);
});
