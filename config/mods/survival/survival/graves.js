// What a player carried stays in a grave where they died, and using it gives it back.
import { Player, mod, on, registerBlock, t, world } from "voxeld";
import { facing, offset, upAt } from "./directions.js";

const SEARCH = 2; // blocks around the body

/** @param {import("voxeld").Inventory} from
 * @param {import("voxeld").Inventory} to */
function moveAll(from, to) {
  from.list().forEach((stack, slot) => stack && from.move(slot, to));
}

/** @param {Player} player */
function findPlot(player) {
  const feet = offset(player.position, player.up, 0.5), corner = { x: 1, y: 1, z: 1 };
  return world.findBlocks(offset(feet, corner, -SEARCH), offset(feet, corner, SEARCH), "base:air", { nearest: feet })
    ?.find((at) => !world.isProtected(at, player));
}

/** @param {Player} player */
function bury(player) {
  const carried = [player.inventory(), player.inventory("craft")];
  if (carried.every((inventory) => inventory.count() === 0)) return;
  const at = findPlot(player);
  if (!at) {
    carried.forEach((inventory) => inventory.spill(player.eye));
    return player.tell(t("You died, and your things lie where you fell."));
  }
  const { orientation } = upAt(at);
  world.setBlock(at, "grave", orientation);
  world.setData(at, player.key);
  world.setText(at, facing(orientation), player.name);
  world.startTimer(at, 60 * mod.settings.grave_minutes);
  const grave = world.inventory(at);
  if (grave) carried.forEach((inventory) => moveAll(inventory, grave));
  player.storage.set("grave", at);
  draw(player);
  player.tell(t("You died. Your things are in a grave at {x} {y} {z}: use it to get them back.", { ...at }));
}

/** The latest, until it is emptied.
 * @param {Player} player
 * @returns {import("voxeld").Vector | undefined} */
export const graveOf = (player) => player.storage.get("grave");

/** @param {Player} player */
function draw(player) {
  const at = graveOf(player);
  player.hud("grave", at ? t("Your grave: {x} {y} {z}. G shows the way.", at) : "", { anchor: "top", colour: "#c8c8d8" });
}

// Last of all, when no other mod has kept the player alive.
on("death", ({ actor }) => {
  if (actor instanceof Player && actor.alive && actor.mode() === "survival" && !mod.settings.keep_inventory) bury(actor);
}, { priority: -1000 });

// Somebody else may have emptied it meanwhile.
on("join", ({ player }) => {
  const at = graveOf(player);
  if (at && (world.getBlock(at) ?? "survival:grave") !== "survival:grave") player.storage.delete("grave");
  draw(player);
});

registerBlock("grave", {
  use(event) {
    const { player, at } = event, owner = world.getData(at), grave = world.inventory(at);
    if (owner !== undefined && owner !== player.key) return event.veto(t("This is somebody else's grave."));
    if (grave) moveAll(grave, player.inventory());
    if (grave?.count()) return player.tell(t("You cannot carry the rest."));
    world.setBlock(at, "base:air");
    if (JSON.stringify(graveOf(player)) === JSON.stringify(at)) player.storage.delete("grave");
    draw(player);
  },
  timer: ({ at }) => world.setData(at, undefined),
});
