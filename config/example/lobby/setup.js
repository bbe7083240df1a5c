// Makes the worlds that are missing, and builds the lobby.
import { mods, worlds } from "voxeld";
import { LOBBY, hosts } from "./portals.js";

const LOW = { x: -18, y: -10, z: -18 }, HIGH = { x: 18, y: 10, z: 18 };
const SPAWN = { x: 0.5, y: 0, z: -6.5 };
const FLOOR = { x: 0, y: -1, z: -7 }; // its data says that the level is whole

/** @type {(part: string) => string} */
export const worldOf = (part) => (part === LOBBY ? LOBBY : mods.use(part).worldName());

/** No two share a group, so no item passes between them. */
export async function makeWorlds() {
  /** @type {[string, import("voxeld").NewWorld][]} */
  const wanted = [
    [LOBBY, { terrain: "base:void", group: "", mode: "survival", spawn: SPAWN, protection: { locked: true } }],
    ["survival", { terrain: "base:planetoids", group: "", mode: "survival" }],
    ["crystals", { terrain: "base:void", group: "crystals", mode: "survival" }],
  ];
  await Promise.all(wanted.filter(([part]) => hosts(part))
    .map(([part, options]) => worlds.get(worldOf(part)) ?? worlds.create(worldOf(part), options)));
}

/** Keeps it loaded, since everybody passes through, and builds it if it is new or has been reset.
 * @param {import("voxeld").World} lobby */
export async function openLobby(lobby) {
  await lobby.hold(LOW, HIGH);
  if (lobby.getData(FLOOR)) return;
  const fittings = () => ["base:portal", "label"].flatMap((classId) => lobby.level.actors(classId));
  fittings().forEach((actor) => actor.destroy()); // of a build that a crash cut short
  await lobby.level.load("lobby");
  // New actors are listed from the next step on.
  await new Promise((resolve) => setTimeout(() => resolve(undefined), 50));
  for (const portal of lobby.level.actors("base:portal")) {
    const end = hosts(portal.name) ? { world: worldOf(portal.name) } : { server: portal.name, world: "", place: "" };
    Object.assign(portal.component("portal"), end);
  }
  lobby.setSpawn(SPAWN);
  lobby.setData(FLOOR, true);
  for (const player of lobby.players()) player.teleport(SPAWN);
}
