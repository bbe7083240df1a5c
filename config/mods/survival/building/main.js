import { Player, mods, on, registerBlock, t, world } from "voxeld";
import "./doors.js";
import "./signs.js";

const { offset, upOf } = mods.use("survival");

registerBlock("chest", {
  use({ player, at }) {
    const inventory = world.inventory(at);
    if (inventory) player.form({ title: t("Chest"), at, elements: [{ type: "slots", name: "chest", inventory, columns: 9 }] });
  },
});

registerBlock("bed", {
  use({ player, at }) {
    player.storage.set("bed", at);
    player.setRespawn(offset(offset(at, { x: 0.5, y: 0.5, z: 0.5 }), upOf(world.getOrientation(at) ?? 0)));
    player.tell(t("If you die, you will wake here."));
  },
});

// A bed that is not loaded is taken to be there still.
on("death", ({ actor }) => {
  if (!(actor instanceof Player) || !actor.alive) return;
  const bed = actor.storage.get("bed");
  if (!bed || (world.getBlock(bed) ?? "building:bed") === "building:bed") return;
  actor.storage.delete("bed");
  actor.setRespawn(undefined);
  actor.tell(t("Your bed is gone."));
});
