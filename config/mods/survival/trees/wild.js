// Trees in new terrain. A decorator sees one chunk and no field, so up is where the ground faces the air.
import { decorate } from "voxeld";
import { treeShape } from "./shape.js";

/** @typedef {import("voxeld").NewChunk} NewChunk
 * @typedef {import("voxeld").Vector} Vector */

// The chance of a tree in a chunk, by its ground.
const GROUND = Object.entries({ grass: 0.7, moss: 0.9, gravel: 0.3, snow: 0.3, sand: 0.25, ice: 0.15 });
const SAMPLES = 12;
const TRIES = 6;
// In the order of the orientations that stand that way.
const UPS = [[0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1], [1, 0, 0], [-1, 0, 0]].map(([x, y, z]) => ({ x, y, z }));
const SHAPES = UPS.map((up) => [4, 5].map((height) => treeShape(up, height)));

/** @param {NewChunk} chunk
 * @param {number} x
 * @param {number} y
 * @param {number} z */
const isAir = (chunk, x, y, z) => (x | y | z) >> 4 === 0 && chunk.getBlock(x, y, z) === "base:air";

/** @param {NewChunk} chunk
 * @param {Vector[]} ground */
function plant(chunk, ground) {
  const anywhere = () => ground[Math.floor(chunk.random() * ground.length)];
  const samples = Array.from({ length: SAMPLES }, anywhere);
  const open = UPS.map((up) => samples.filter(({ x, y, z }) => isAir(chunk, x + up.x, y + up.y, z + up.z)).length);
  const side = open.indexOf(Math.max(...open)), up = UPS[side];
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const root = anywhere(), shape = SHAPES[side][chunk.random() < 0.5 ? 0 : 1];
    const x = root.x + up.x, y = root.y + up.y, z = root.z + up.z;
    if (!shape.every((part) => isAir(chunk, x + part.x, y + part.y, z + part.z))) continue;
    for (const part of shape) chunk.setBlock(x + part.x, y + part.y, z + part.z, part.id, part.id === "log" ? 4 * side : 0);
    return;
  }
}

decorate((chunk) => {
  const luck = chunk.random();
  for (const [id, chance] of GROUND) {
    const ground = luck < chance ? chunk.find(`base:${id}`) : [];
    if (ground.length >= SAMPLES) return plant(chunk, ground);
  }
});
