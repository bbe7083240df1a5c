// Rock can be dug with too weak a pick, and then gives nothing. This says so before it is gone.
import { items, mods, on, t } from "voxeld";
import voxels from "./voxels.json";

const { isHome } = mods.use("survival");
/** @type {Record<string, { level?: number, drops?: unknown }>} */
const changes = voxels.changes;
const PICKS = ["wooden_pick", "stone_pick", "iron_pick"]; // by level, from 1
const SHOWN_MS = 3000;

/** @type {WeakMap<import("voxeld").Player, number>} */
const timers = new WeakMap();

on("dig", ({ player, id, world }) => {
  const needed = changes[id]?.level;
  const held = needed && player.held();
  if (!needed || (held && needed <= (items.type(held.item)?.tool?.level ?? 0)) || !isHome(world)) return;
  player.hud("weak", t("To get anything from this, hold at least: {pick}", { pick: items.name(PICKS[needed - 1]) }),
    { anchor: "bottom", colour: "#ffd24a" });
  clearTimeout(timers.get(player) ?? 0);
  timers.set(player, setTimeout(() => player.alive && player.hud("weak", ""), SHOWN_MS));
});
