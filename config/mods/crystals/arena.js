// The level: where it is, the markers in it, and undoing what a round does to its blocks.
import { level, storage, world } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector */

// Above the pull of base:flat, and in a gap between the bodies of base:planetoids.
const LOW = { x: 84, y: 308, z: 83 };
const HIGH = { x: LOW.x + 40, y: LOW.y + 8, z: LOW.z + 30 };
const CENTRE = { x: LOW.x + 20, y: LOW.y, z: LOW.z + 15 };
const RADIUS = 32;
const MARKERS = ["lobby", "nest", "red_vault", "blue_vault"];

/** The arena's actors of one class.
 * @param {string} classId */
export const inArena = (classId) => level.within(CENTRE, RADIUS, classId);

/** Loads the arena's chunks for good, and builds it if this world has none yet. */
export async function openArena() {
  await world.hold(LOW, HIGH);
  if (!storage.get("built")) {
    // A crash just after the level was placed may have left these.
    MARKERS.flatMap(inArena).forEach((marker) => marker.destroy());
    await level.load("arena", LOW);
    storage.set("built", true);
  }
  // New actors are listed from the next step on.
  await new Promise((resolve) => setTimeout(() => resolve(undefined), 50));
  world.setSpawn(placeOf("lobby"), { protect: false }); // the field is near, and play.js guards it
}

/** @param {string} marker */
export function placeOf(marker) {
  const [actor] = inArena(marker);
  if (!actor) throw new Error(`the arena has no ${marker}: spawn one in it, and reload the mod`);
  return actor.position;
}

/** @param {Vector} at */
export const isInside = ({ x, y, z }) =>
  x >= LOW.x && x <= HIGH.x && y >= LOW.y && y <= HIGH.y && z >= LOW.z && z <= HIGH.z;

/** @param {import("voxeld").Actor} actor */
export const hasFallen = (actor) =>
  actor.position.y < LOW.y - 2 && actor.distanceTo(CENTRE) < 2 * RADIUS;

// Storage is committed with the blocks, so even after a crash these notes match the world.

/** Notes what to put back at a place, in so many seconds or else when the round ends.
 * @param {Vector} at
 * @param {string} id
 * @param {number | null} seconds */
export function restoreLater({ x, y, z }, id, seconds = null) {
  const key = `restore/${x},${y},${z}`;
  if (!storage.get(key)) storage.set(key, { at: [x, y, z], id, seconds });
}

/** Call it once a second.
 * @param {boolean} everything */
export function restoreBlocks(everything) {
  for (const key of storage.keys("restore/")) {
    const note = storage.get(key);
    if (everything || note.seconds === 1) {
      world.setBlock(note.at, note.id);
      storage.delete(key);
    } else if (note.seconds) {
      storage.set(key, { ...note, seconds: note.seconds - 1 });
    }
  }
}
