// A team's vault takes in what its players bring near. The other team can rob it by using it.
import { Actor, players, registerClass } from "voxeld";
import { count, give } from "./bag.js";
import { bank, isPlaying, memberOf, playersOf, round } from "./round.js";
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
      for (const player of isPlaying() ? playersOf(team) : []) {
        if (this.distanceTo(player) < BANK_METRES && count(player, "crystal")) bank(player);
      }
    }

    /** @param {import("voxeld").Player} user */
    onUse(user) {
      if (!isPlaying() || memberOf(user)?.team === team || this.locked) return;
      if (!round.score[team] || !give(user, "crystal", 1)) return;
      round.score[team]--;
      this.locked = LOCK_SECONDS;
      this.playSound("snatch", { range: 64 });
      players.tell(`${user.name} robs ${LOOKS[team].title}'s vault!`);
    }
  });
}
