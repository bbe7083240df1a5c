// Labelled portals: the level has two, and the games ask for ways back.
import { Actor, level, mod, registerClass, t, world } from "voxeld";

export const LOBBY = "lobby";

/** In a cluster each server hosts one part, and is named after it. */
export const PART = mod.settings.part;

/** @type {(part: string) => boolean} */
export const hosts = (part) => PART === "all" || PART === part;

const LABELS = {
  survival: { text: t("Survival"), colour: "#b6ff8a" },
  crystals: { text: t("Crystals"), colour: "#8af0ff" },
  lobby: { text: t("To the lobby"), colour: "#ffe28a" },
};

// Name tags are not saved, so an actor sets its own.
registerClass("label", class extends Actor {
  beginPlay() {
    const label = LABELS[/** @type {keyof typeof LABELS} */ (this.name)];
    if (label) this.setNameTag(label.text, { colour: label.colour, range: 40 });
  }
});

/** Builds a portal to the lobby in the current world. It stands along x, with the middle of its opening at `at`.
 * @param {import("voxeld").Vector} at */
export function raisePortal({ x, y, z }) {
  for (let across = -2; across <= 2; across++) {
    for (let up = -1; up <= 3; up++) {
      const post = Math.abs(across) === 2, beam = up === -1 || up === 3;
      world.setBlock([x + across, y + up, z], post && up === 3 ? "base:lamp" : post || beam ? "base:marble" : "base:portal_glow");
    }
  }
  const end = hosts(LOBBY) ? { server: "", world: LOBBY, place: "spawn" } : { server: LOBBY, world: "", place: "" };
  level.spawn("base:portal", [x + 0.5, y + 1.5, z + 0.5], { components: { portal: { size: [3, 3, 1], ...end } } });
  // In front of the beam, since the space over it is out of sight from close by.
  level.spawn("label", [x + 0.5, y + 3, z + 1.2], { name: "lobby" });
}
