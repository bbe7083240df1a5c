// Gives the fuzz targets a mod's share of packets, commands and records.
import * as vx from "voxeld";
import "./blocks.js";
import "./ui.js";

class Hen extends vx.Actor {
  static properties = {
    laid: { type: "number", default: 0, replicated: true },
    nest: { type: "vector" },
    mother: { type: "actor" },
    notes: { type: "json", default: [], replicated: true },
  };
  static components = { body: {} };

  onUse() {
    this.notes = [this.notes, this.laid++, this.nest, this.mother?.id ?? null];
  }
}

vx.registerClass("hen", Hen);
vx.registerCommand("echo", { usage: "[WORDS...]", run: (player, words) => words.join(" ") });

vx.on("join", ({ player }) => {
  player.setFieldStrength(1.5);
  player.knockBack([0, 1, 0]);
  player.setRespawn([1, 0, 1]);
  player.hud("greeting", `Hello, ${player.name}: ${player.storage.get("said")}`);
});

vx.onMessage("echo", (player, data, text) => {
  player.send("echo", data);
  player.storage.set("said", text ?? null);
  vx.storage.set("count", (vx.storage.get("count") ?? 0) + vx.storage.keys().length);
});
