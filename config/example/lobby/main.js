// The lobby: where players start, and how they get back to it.
import { on, players, provide, registerAction, registerCommand, t, worlds } from "voxeld";
import { LOBBY, PART, hosts, raisePortal } from "./portals.js";
import { makeWorlds, openLobby, worldOf } from "./setup.js";

/** @typedef {import("voxeld").Player} Player */

const TOWARD_PORTALS = { x: 0, y: 0, z: 1 };
const BESIDE_PORTAL = 3; // metres

let open = false;

/** @param {Player} player */
async function sendBack(player) {
  try {
    if (hosts(LOBBY)) await player.travel(LOBBY, { at: "spawn", look: TOWARD_PORTALS });
    else await player.transfer(LOBBY);
  } catch {
    if (player.alive) player.tell(t("The lobby is closed."));
  }
}

provide({ raisePortal, sendBack });

/** Newcomers start in players.first_world, which a mod cannot set.
 * @param {Player} player */
function receive(player) {
  if (!player.alive) return;
  const inLobby = player.world.name === LOBBY;
  player.hud("hint", inLobby ? t("Walk into a portal to play. L or /lobby brings you back.") : "", { anchor: "top" });
  if (inLobby) player.storage.set("welcomed", true);
  if (player.storage.get("welcomed") || !hosts(LOBBY)) return;
  if (open) sendBack(player);
  else worlds.get(LOBBY)?.load().catch(console.warn); // a reset unloads it; all are received once it opens
}

/** Whoever left by a portal would come back inside it.
 * @param {Player} player */
function leadOutOfPortal(player) {
  const { world, position } = player;
  if (!world.level.within(position, BESIDE_PORTAL, "base:portal").length) return;
  player.travel(world, { at: "spawn", ...(world.name === LOBBY && { look: TOWARD_PORTALS }) }).catch(console.warn);
}

on("start", async () => {
  await makeWorlds();
  await worlds.get(LOBBY)?.load();
  if (!hosts(LOBBY)) console.log("the game is open");
});

on("worldLoad", async ({ world }) => {
  if (world.name !== LOBBY) return;
  await openLobby(world);
  open = true;
  players.all().forEach(receive);
  console.log("the lobby is open");
});

on("worldUnload", ({ world }) => {
  if (world.name === LOBBY) open = false;
});

on("join", ({ player }) => {
  receive(player);
  if (PART === "all" || !player.alive) return;
  if (player.world.name === LOBBY) player.look = TOWARD_PORTALS;
  if (PART !== "crystals") leadOutOfPortal(player); // Crystals places its players itself
});

on("travelled", ({ player, from, to }) => {
  receive(player);
  if (!player.alive || player.world !== to) return;
  if (to.name === LOBBY) player.look = TOWARD_PORTALS;
  else if (from.name === LOBBY && to.name === worldOf("survival")) leadOutOfPortal(player);
});

for (const name of /** @type {const} */ (["hit", "damage"])) {
  on(name, (event) => {
    if (event.world.name === LOBBY) event.vetoSilently();
  });
}

registerAction("back", { label: t("Go to the lobby"), key: "L", run: sendBack });

registerCommand("lobby", {
  help: "Go to the lobby.",
  run(player) {
    if (!player) return { error: t("Only a player can do that.") };
    sendBack(player);
  },
});
