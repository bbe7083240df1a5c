// Gives the samples stored values, a HUD text and a custom message.
import { on, onMessage, players, registerCommand, storage } from "voxeld";

on("chat", ({ player, text }) => {
  storage.set("said", { text, list: [1, 2.5, null] });
  player.storage.set("said", text);
  player.hud("note", text);
});
onMessage("echo", (player, _, text) => {
  console.log(`echo of ${text}`);
  player.send("echo", text);
});
registerCommand("recall", {
  run: () => JSON.stringify([storage.get("said"), players.find("ann").storage.get("said")]),
});
