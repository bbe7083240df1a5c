// Builds the camp and the beacon, once, and again if their world is reset.
import { level, mods, storage, world } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector
 * @typedef {{ beacon: Vector, home?: Vector, crossing?: Vector, neighbour?: Vector, landing?: Vector }} Places
 * `home` and `neighbour` are cores, and `crossing` and `landing` are where their grounds are nearest to each other.
 * @typedef {() => boolean | void} Job A piece of the building. It is repeated while it returns true. */

const { isOpen, offset, upAt } = mods.use("survival");
const trees = mods.use("trees"), farming = mods.use("farming");

// In base:planetoids the first large body lies within 8 blocks of this point, next to the one with the spawn.
const NEIGHBOUR = { x: 112, y: 0, z: 0 };
const ONE = { x: 1, y: 1, z: 1 };
const CAMP = 12;
const CLEARING = 12; // no tree stands this near the crossing, on either side of the gap
const GROWING = ["base:trunk", "base:foliage", "base:plant"];
const GROVE = [[6, 2], [-5, 5], [-2, -7], [8, -6], [-9, -3]];

/** @param {Vector} from
 * @param {Vector} to
 * @returns {Vector} */
export const between = (from, to) => offset(to, from, -1);

/** @param {Vector} vector */
export const lengthOf = ({ x, y, z }) => Math.hypot(x, y, z);

/** @param {Vector} from
 * @param {Vector} to */
async function findCore(from, to) {
  const hold = await world.hold(from, to);
  const blocks = world.findBlocks(from, to, "#base:core") ?? [];
  const radius = Number(/core_(\d+)/.exec((blocks[0] && world.getBlock(blocks[0])) ?? "")?.[1]);
  hold.release();
  return radius ? { radius, centre: blocks.reduce((sum, at) => offset(sum, at, 1 / blocks.length), { x: 0.5, y: 0.5, z: 0.5 }) } : undefined;
}

/** The block of air that lies on the ground near a point.
 * @param {Vector} point
 * @returns {Vector | undefined} */
function groundNear(point) {
  const { up } = upAt(point);
  for (let height = CAMP - 2; height > 2 - CAMP; height--) {
    const at = offset(point, up, height), under = world.blockType(world.getBlock(offset(at, up, -1)) ?? "base:air");
    if (isOpen(at) && under?.solid && under.id.startsWith("base:") && !under.tags.some((tag) => GROWING.includes(tag)))
      return { x: Math.floor(at.x), y: Math.floor(at.y), z: Math.floor(at.z) };
  }
  return undefined;
}

/** @param {Vector} spawn
 * @returns {Job[]} */
function pitchCamp(spawn) {
  const { up, orientation } = upAt(spawn);
  /** @type {(right: number, ahead: number) => Vector | undefined} */
  const spot = (right, ahead) =>
    groundNear(offset(offset(spawn, { x: up.y, y: up.z, z: up.x }, right), { x: up.z, y: up.x, z: up.y }, ahead));
  /** @type {(right: number, ahead: number, build: (at: Vector) => void) => Job} */
  const job = (right, ahead, build) => () => {
    const at = spot(right, ahead);
    if (at) build(at);
  };
  return [
    () => void level.spawn("trading:trader", offset(offset(spot(0, 4) ?? spawn, ONE, 0.5), up, -0.5)),
    job(2, 4, (at) => world.setBlock(at, "building:torch", orientation)),
    ...[3, 4, 5].map((ahead) => job(-2, ahead, farming.sow)),
    ...GROVE.map(([right, ahead]) => job(right, ahead, trees.grow)),
    ...(mods.has("lobby") ? [job(2, -4, mods.use("lobby").raisePortal)] : []),
  ];
}

/** @param {Vector | undefined} centre
 * @param {number} reach
 * @returns {Job} */
const clearTrees = (centre, reach) => () => centre && trees.fell(offset(centre, ONE, -reach), offset(centre, ONE, reach));

/** @param {Vector} near
 * @returns {Vector} */
function raiseBeacon(near) {
  const at = groundNear(near) ?? near, { up, orientation } = upAt(at);
  world.setBlock(at, "beacon", orientation);
  for (let height = 1; height <= 5; height++) world.setBlock(offset(at, up, height), "mast", orientation);
  return at;
}

/** Where the beacon goes: a short walk from where one lands on the neighbour, or in other terrain, from the spawn.
 * @param {Vector} spawn
 * @returns {Promise<Places>} */
async function survey(spawn) {
  const home = await findCore(offset(spawn, ONE, 2), offset(spawn, { x: -2, y: -80, z: -2 }));
  const neighbour = home && await findCore(offset(NEIGHBOUR, ONE, -10), offset(NEIGHBOUR, ONE, 10));
  if (!home || !neighbour) return { beacon: offset(spawn, { x: 60, y: 0, z: 0 }) };
  /** @type {(body: { centre: Vector, radius: number }, way: Vector) => Vector} */
  const surface = (body, way) => offset(body.centre, way, body.radius / lengthOf(way));
  const across = between(home.centre, neighbour.centre);
  return {
    home: home.centre,
    neighbour: neighbour.centre,
    crossing: surface(home, across),
    landing: surface(neighbour, between(neighbour.centre, home.centre)),
    beacon: surface(neighbour, offset({ x: 0, y: 0.45 * lengthOf(across), z: 0 }, across, -1)),
  };
}

/** @returns {Places | undefined} */
export const places = () => storage.get("places");

/** Storage is the server's, so it outlasts a reset of the world, which takes the beacon and its mast. */
async function forgetIfReset() {
  const at = places()?.beacon;
  if (!at) return;
  const from = offset(at, ONE, -1), to = offset(at, ONE), hold = await world.hold(from, to);
  if (world.findBlocks(from, to, ["beacon", "lit_beacon", "mast"])?.length === 0) ["places", "built"].forEach((key) => storage.delete(key));
  hold.release();
}

/** One job in a step keeps within the time budget. Each is counted in its own commit, so a restart goes on from there. */
export async function settle() {
  await forgetIfReset();
  if (places()) return;
  const spawn = world.spawn, found = await survey(spawn), { beacon, crossing } = found;
  const sites = crossing ? [spawn, beacon, crossing] : [spawn, beacon];
  const holds = await Promise.all(sites.map((at) => world.hold(offset(at, ONE, -2 * CAMP), offset(at, ONE, 2 * CAMP))));
  const jobs = [
    ...pitchCamp(spawn),
    clearTrees(crossing, CLEARING),
    clearTrees(beacon, CLEARING / 2),
    () => storage.set("places", { ...found, beacon: raiseBeacon(beacon) }),
  ];
  while (!places()) {
    await new Promise((resolve) => setTimeout(() => resolve(undefined)));
    const done = storage.get("built") ?? 0;
    if (!jobs[done]()) storage.set("built", done + 1);
  }
  holds.forEach((hold) => hold.release());
}
