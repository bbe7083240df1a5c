// Crystals: two teams gather crystals and carry them home. This file only wires the parts up.
import { on, provide } from "voxeld";
import { hasFallen, openArena } from "./arena.js";
import { advanceHall, openHall } from "./hall.js";
import { draw, erase } from "./hud.js";
import { advanceMatch, beginIfAllHaveCome } from "./match.js";
import { HALL, admit, admitted, dismiss, playersIn, roomIn, rooms, sendHome, worldOf } from "./rooms.js";
import "./commands.js";
import "./menu.js";
import "./play.js";
import "./vault.js";

const HUD_MS = 200;

provide({ worldName: () => HALL });

on("worldLoad", async ({ world }) => {
  if (world.name === HALL) await openHall(world);
  else if (roomIn(world)) await openArena(world); // a reload has released its hold
});

on("worldUnload", ({ world }) => rooms.delete(world.name));

on("join", ({ player }) => player.alive && admit(player));
on("leave", ({ player, world }) => player.alive && admitted.has(player) && dismiss(player, world));
on("respawn", ({ player }) => player.alive && sendHome(player));

on("travel", (event) => {
  // /spawn would be a short cut through the arena.
  const { from, to } = event;
  if (from.name === to.name && from.name !== HALL && roomIn(from)) event.veto("not during a match");
});

on("travelled", ({ player, from, to }) => {
  if (!player.alive) return;
  if (admitted.has(player)) {
    dismiss(player, from);
    erase(player);
  }
  admit(player);
  const room = roomIn(to);
  if (room) beginIfAllHaveCome(room);
}, { priority: 1 }); // before the mods of the next world set their own speed and looks

on("start", () => {
  setInterval(() => {
    for (const room of rooms.values()) {
      if (worldOf(room)?.game.state === "playing") (room.world === HALL ? advanceHall : advanceMatch)(room);
    }
  }, 1000);
  setInterval(() => {
    for (const room of rooms.values()) {
      playersIn(room).filter(hasFallen).forEach(sendHome);
      draw(room);
    }
  }, HUD_MS);
});
