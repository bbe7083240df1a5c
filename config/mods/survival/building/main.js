import { Player, mods, on, registerBlock, t, world } from "voxeld";
import "./doors.js";
import "./signs.js";

const { isHome, offset, upOf } = mods.use("survival");

registerBlock("chest", {
  use({ player, at }) {
    const inventory = world.inventory(at);
    if (inventory) player.form({ title: t("Chest"), at, elements: [{ type: "slots", name: "chest", inventory, columns: 9 }] });
  },
});

registerBlock("bed", {
  use({ player, at }) {
    if (!isHome(player.world)) return;
    player.storage.set("bed", at);
    player.setRespawn(offset(offset(at, { x: 0.5, y: 0.5, z: 0.5 }), upOf(world.getOrientation(at) ?? 0)));
    player.tell(t("If you die, you will wake here."));
  },
  removed: ({ player }) => player.alive && checkBed(player),
});

/** Forgets a bed that is gone, or that somebody has claimed. One that is not loaded is taken to be there still.
 * @param {Player} player */
function checkBed(player) {
  const bed = player.storage.get("bed");
  if (!bed || !isHome(player.world)) return;
  if ((world.getBlock(bed) ?? "building:bed") === "building:bed" && !world.isProtected(bed, player)) return;
  player.storage.delete("bed");
  player.setRespawn(undefined);
  player.tell(t("Your bed is gone."));
}

on("death", ({ actor }) => {
  if (actor instanceof Player && actor.alive) checkBed(actor);
});
