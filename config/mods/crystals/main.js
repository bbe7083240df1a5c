// Crystals: two teams gather crystals and carry them home. This file only wires the parts up.
import { on, players } from "voxeld";
import { hasFallen, openArena } from "./arena.js";
import { draw } from "./hud.js";
import { admit, advance, dismiss, resume, sendHome } from "./round.js";
import "./commands.js";
import "./creatures.js";
import "./menu.js";
import "./play.js";
import "./vault.js";

const HUD_MS = 200;

on("start", async ({ reloaded }) => {
  await openArena();
  resume(reloaded);

  on("join", ({ player }) => admit(player));
  on("leave", ({ player }) => dismiss(player));
  on("respawn", ({ player }) => sendHome(player));
  setInterval(advance, 1000);
  setInterval(() => {
    players.all().filter(hasFallen).forEach(sendHome);
    draw();
  }, HUD_MS);
  console.log("the arena is open");
});
