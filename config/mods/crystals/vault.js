// A team's vault takes in what its players bring near. The other team can rob it by using it.
import { Actor, registerClass } from "voxeld";
import { count, give } from "./bag.js";
import { bank } from "./match.js";
import { memberOf, playersOf, roomIn, tell } from "./rooms.js";
import { LOOKS, TEAMS } from "./teams.js";

const BANK_METRES = 3.5;
const LOCK_SECONDS = 3;

for (const team of TEAMS) {
  registerClass(`${team}_vault`, class extends Actor {
    static properties = { locked: 0 };
    static components = {
      body: { width: 1, height: 1.9, floats: true, weight: 0 },
      animator: { model: `${team}_vault` },
    };

    /** @param {number} seconds */
    update(seconds) {
      if (this.locked) this.locked = Math.max(0, this.locked - seconds);
      const match = roomIn(this.world);
      if (match?.phase !== "playing") return;
      for (const player of playersOf(match, team)) {
        if (this.distanceTo(player) < BANK_METRES && count(player, "crystal")) bank(match, player);
      }
    }

    /** @param {import("voxeld").Player} user */
    onUse(user) {
      const match = roomIn(this.world);
      if (match?.phase !== "playing" || memberOf(user)?.team === team || this.locked) return;
      if (!match.score[team] || !give(user, "crystal", 1)) return;
      match.score[team]--;
      this.locked = LOCK_SECONDS;
      this.playSound("snatch", { range: 64 });
      tell(match, `${user.name} robs ${LOOKS[team].title}'s vault!`);
    }
  });
}
