// The level, which the hall and each match have in a world of their own, and the markers in it.
import { storage, worlds } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector
 * @typedef {import("voxeld").World} World */

// In case the hall is main: above the pull of base:flat, and in a gap between the bodies of base:planetoids.
const LOW = { x: 84, y: 308, z: 83 };
const HIGH = { x: LOW.x + 40, y: LOW.y + 8, z: LOW.z + 30 };
const CENTRE = { x: LOW.x + 20, y: LOW.y, z: LOW.z + 15 };
const KEEL = { x: LOW.x + 20, y: LOW.y, z: LOW.z + 18 };
const CORNER = { x: LOW.x, y: LOW.y + 1, z: LOW.z + 6 }; // its data says that the level is whole
const RADIUS = 32;
const MARKERS = ["lobby", "nest", "red_vault", "blue_vault"];

/** Where a portal fits on the balcony. */
export const DOORWAY = { x: LOW.x + 20, y: LOW.y + 6, z: LOW.z };

/** The arena's actors of one class.
 * @type {(world: World, classId: string) => import("voxeld").Actor[]} */
export const inArena = (world, classId) => world.level.within(CENTRE, RADIUS, classId);

/** Keeps the arena's chunks loaded, and builds it if the world has none yet.
 * @param {World} world
 * @param {() => void} [furnish] Adds to a new one. */
export async function openArena(world, furnish) {
  await world.hold(LOW, HIGH);
  // Before version 3 this was noted in the mod's storage.
  if (world === worlds.main && storage.get("built")) {
    if (world.getBlock(CORNER) !== "base:air") world.setData(CORNER, true);
    storage.delete("built");
  }
  if (!world.getData(CORNER)) {
    // A crash just after the level was placed may have left these.
    MARKERS.flatMap((marker) => inArena(world, marker)).forEach((marker) => marker.destroy());
    await world.level.load("arena", LOW);
    if (world.terrain === "base:void") world.setBlock(KEEL, "base:air"); // which has a field already
    if (furnish) world.run(furnish);
    world.setData(CORNER, true);
  }
  // New actors are listed from the next step on.
  await new Promise((resolve) => setTimeout(() => resolve(undefined), 50));
  world.setSpawn(placeOf(world, "lobby"), { protect: false }); // the field is near, and play.js guards it
}

/** @param {World} world
 * @param {string} marker */
export function placeOf(world, marker) {
  const [actor] = inArena(world, marker);
  if (!actor) throw new Error(`the arena in ${world.name} has no ${marker}: spawn one in it, and reload the mod`);
  return actor.position;
}

/** @param {Vector} at */
export const isInside = ({ x, y, z }) =>
  x >= LOW.x && x <= HIGH.x && y >= LOW.y && y <= HIGH.y && z >= LOW.z && z <= HIGH.z;

/** @param {import("voxeld").Actor} actor */
export const hasFallen = (actor) =>
  actor.position.y < LOW.y - 2 && actor.distanceTo(CENTRE) < 2 * RADIUS;
