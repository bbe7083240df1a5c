// The mod of item_killing.py. When all players are there it counts everything, within one step.
import { mod, on, players } from "voxeld";
import { seat, serve, tally } from "./goods.js";

const PER_GROUP = 10;

on("join", ({ player }) => {
  const number = Number(player.name.split("-")[1]) - 1;
  seat(player, number, Math.floor(number / PER_GROUP));
  if (player.storage.get("served")) return;
  player.storage.set("served", true);
  serve(player, number);
});

const stop = on("step", () => {
  const found = players.all().length == mod.settings.players && tally(mod.settings.players / PER_GROUP);
  if (!found) return;
  stop();
  console.log("tally", JSON.stringify({ ...found, relics: [found.relics.length, new Set(found.relics).size] }));
});
