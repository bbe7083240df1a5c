// What creatures leave behind, and a sling to hunt them with. Their behaviour is data: see classes/.
import { game, items, level, mods, on, registerItem, t, world, worlds } from "voxeld";
import loot from "./loot.json";

const { isHome, offset, worldName } = mods.use("survival");
const PEBBLE_SPEED = 30;
const SLING_STEPS = 40; // between two throws
const CAMP = 24; // metres from the spawn. One that appears further off does not stroll into sight of it.
const UNSEEN = 15; // metres; the spawner keeps 16 from every player

/** @type {WeakMap<import("voxeld").Player, number>} */
const lastThrow = new WeakMap();

on("death", ({ actor }) => {
  const item = actor.alive && /** @type {Record<string, string>} */ (loot)[actor.classId];
  if (!item || !isHome(actor.world)) return;
  const middle = offset(actor.position, actor.up, 0.5);
  items.drop(middle, item);
  world.particles(middle, { count: 16, colour: "#b080d0", speed: 3, seconds: 0.6, falls: true });
}, { priority: -1000 });

registerItem("sling", {
  use(event) {
    const { player } = event;
    if (game.tick < (lastThrow.get(player) ?? -SLING_STEPS) + SLING_STEPS) return event.vetoSilently();
    if (!player.inventory().take("pebble", 1)) return event.veto(t("You have no pebbles."));
    lastThrow.set(player, game.tick);
    level.shoot("pebble", player.eye, offset({ x: 0, y: 0, z: 0 }, player.look, PEBBLE_SPEED), player);
  },
});

// A newcomer at the camp is left in peace, unless somebody leads a crawler there.
on("start", () => setInterval(() => {
  const home = worlds.get(worldName());
  if (!home?.loaded) return;
  for (const crawler of home.level.within(home.spawn, CAMP, "crawler"))
    if (home.level.within(crawler.position, UNSEEN, "base:player").length === 0) crawler.destroy();
}, 250));
