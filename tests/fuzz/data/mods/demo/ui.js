// Gives the fuzz targets a form of every element, and the rest of the interface.
import * as vx from "voxeld";

/** @param {vx.Player} player */
async function ask(player) {
  const answer = await player.form({
    title: vx.t("Hello, {name}", { name: player.name }),
    elements: [
      { type: "button", name: "ok", label: "OK", item: "base:stair" },
      { type: "field", name: "words", value: "hi", max: 8, lines: 2 },
      { type: "choice", name: "size", options: ["S", "M"] },
      { type: "toggle", name: "gift", label: "Gift" },
      { type: "slots", name: "bag", inventory: player.inventory("craft") },
      { type: "row", elements: [{ type: "text", text: "a" }, { type: "bar", name: "b", value: 1 }] },
    ],
  });
  if (!answer) return;
  player.hudBar("size", Number(answer.values.size), { label: String(answer.values.words) });
  player.setNameTag(vx.t("Hello, {name}", { name: String(answer.values.words) }));
  vx.world.particles(player.eye, { texture: "base:dot" });
}

vx.registerAction("ask", { label: "Ask", key: "k", run: ask });
vx.on("join", ({ player }) => {
  player.hudImage("logo", "base:dot");
  vx.level.actors("demo:hen")[0]?.setNameTag("Hen");
  ask(player);
});
