import { mods, registerBlock, t, world } from "voxeld";

const { facing } = mods.use("survival");

/** @param {{ player: import("voxeld").Player, at: import("voxeld").Vector }} event */
async function write({ player, at }) {
  if (player.muted) return player.tell(t("You cannot write while you are muted."));
  const side = facing(world.getOrientation(at) ?? 0);
  const answer = await player.form({
    title: t("Sign"),
    at,
    elements: [
      { type: "field", name: "text", value: world.getText(at, side) ?? "", max: 80, lines: 4 },
      { type: "button", name: "write", label: t("Write") },
    ],
  });
  // Much can change while a form is open.
  if (answer && !player.muted && world.getBlock(at) === "building:sign" && !world.isProtected(at, player))
    world.setText(at, side, String(answer.values.text), { colour: "#fff4d8" });
}

registerBlock("sign", { placed: write, use: write });
