// A furnace has a timer only while it works, and catches up on the time that it was unloaded.
import { Actor, items, on, registerBlock, t, world, worlds } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector
 * @typedef {import("voxeld").Stack | undefined} Slot
 * @typedef {{ fire: number, fuelled: number, done: number }} Heat Seconds: left to burn, that the last fuel gave, and of work. */

const FURNACES = ["smelting:furnace", "smelting:lit_furnace"];
const BEAT = 0.5; // seconds

/** Where each player who has a furnace open is looking.
 * @type {Map<import("voxeld").Player, Vector>} */
const watchers = new Map();

/** @param {Slot} stack
 * @returns {number} */
const burnSeconds = (stack) => (stack && items.type(stack.item)?.properties.burn_seconds) ?? 0;

/** @param {Vector} at
 * @returns {Heat} */
const heatOf = (at) => world.getData(at) ?? { fire: 0, fuelled: 1, done: 0 };

/** @param {Vector} at */
function partsOf(at) {
  const [input, fuel, output] = ["input", "fuel", "output"].map((name) => world.inventory(at, name));
  if (!input || !fuel || !output) throw new Error("a furnace has lost its inventories");
  return { input, fuel, output, recipe: () => items.match("smelting", [input.get(0)]) };
}

/** @param {Vector} at
 * @param {number} seconds */
function work(at, seconds) {
  const furnace = partsOf(at), heat = heatOf(at);
  let recipe;
  while ((recipe = furnace.recipe()) && furnace.output.fits(recipe.makes)) {
    const fuel = furnace.fuel.get(0);
    if (heat.fire <= 0 && fuel && burnSeconds(fuel) > 0 && furnace.fuel.take(fuel.item, 1))
      heat.fire = heat.fuelled = burnSeconds(fuel);
    if (heat.fire <= 0 || seconds <= 0) break;
    const spent = Math.min(seconds, heat.fire, Math.max(0, recipe.seconds - heat.done));
    seconds -= spent;
    heat.fire -= spent;
    heat.done += spent;
    if (heat.done < recipe.seconds) continue;
    heat.done = 0;
    if (furnace.input.take(recipe.needs[0], 1)) furnace.output.add(recipe.makes);
  }
  heat.fire = Math.max(0, heat.fire - seconds);
  if (!recipe) heat.done = 0;
  world.setData(at, heat);
  world.swapBlock(at, heat.fire > 0 ? "lit_furnace" : "furnace");
  if (heat.fire > 0) world.startTimer(at, BEAT);
  for (const [player, watched] of watchers) {
    if (!player.alive || watched.x !== at.x || watched.y !== at.y || watched.z !== at.z || player.world !== worlds.current) continue;
    player.updateForm("fire", heat.fire / heat.fuelled);
    player.updateForm("done", recipe ? Math.min(1, heat.done / recipe.seconds) : 0);
  }
}

/** Only players' moves are announced, so this is also tried when a furnace is opened.
 * @param {Vector} at */
function wake(at) {
  if (world.timer(at) === undefined) work(at, 0);
}

/** @param {import("voxeld").Inventory} inventory
 * @returns {Vector | undefined} */
function furnaceOf({ owner }) {
  return owner instanceof Actor || !FURNACES.includes(world.getBlock(owner) ?? "") ? undefined : owner;
}

registerBlock(FURNACES, {
  timer: ({ at, late }) => work(at, BEAT + late),
  async use({ player, at }) {
    wake(at);
    const { input, fuel, output } = partsOf(at), heat = heatOf(at);
    const closed = player.form({
      title: t("Furnace"),
      at,
      elements: [
        { type: "row", elements: [
          { type: "slots", name: "input", label: t("Ore or food"), inventory: input },
          { type: "slots", name: "fuel", label: t("Fuel"), inventory: fuel },
          { type: "slots", name: "output", label: t("Done"), inventory: output, access: "take" },
        ] },
        { type: "bar", name: "fire", label: t("Fire"), value: heat.fire / heat.fuelled, colour: "#ff7a2a" },
        { type: "bar", name: "done", label: t("Progress"), value: 0, colour: "#d8d8e0" },
      ],
    });
    watchers.set(player, at);
    await closed;
    if (watchers.get(player) === at) watchers.delete(player);
  },
});

on("transfer", (event) => {
  if (!furnaceOf(event.to)) return;
  if (event.to.name === "fuel" && burnSeconds(event.stack) === 0) event.veto(t("That does not burn."));
  if (event.to.name === "input" && !items.match("smelting", [event.stack])) event.veto(t("That cannot be smelted."));
});

on("transferred", ({ from, to }) => {
  const at = from.alive && to.alive ? furnaceOf(to) ?? furnaceOf(from) : undefined;
  if (at) wake(at);
});
