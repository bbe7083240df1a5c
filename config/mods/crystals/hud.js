// What each player's screen says. The server sends only what has changed.
import { players } from "voxeld";
import { CAPACITY, count, describeBag } from "./bag.js";
import { isPlaying, memberOf, readyCount, readyNeeded, round } from "./round.js";
import { LOOKS, TEAMS } from "./teams.js";

function headline() {
  const left = round.secondsLeft;
  if (isPlaying()) return `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  if (round.phase === "countdown") return `Starting in ${left}`;
  return `Say /ready to play (${readyCount()} of ${readyNeeded()})`;
}

export function draw() {
  const clock = headline();
  for (const player of players.all()) {
    player.hud("clock", clock, { anchor: "top" });
    for (const team of TEAMS) {
      const { title, colour } = LOOKS[team];
      const you = memberOf(player)?.team === team ? " (you)" : "";
      player.hud(team, `${title} ${round.score[team]}${you}`, { anchor: "top", colour });
    }
    player.hud("result", round.phase === "lobby" ? round.result : "", { anchor: "top", colour: "#ffe28a" });
    player.hud("bag", describeBag(player), { anchor: "bottom-right", colour: "#7dffc8" });
    player.hudBar("load", count(player, "crystal") / CAPACITY.crystal, { anchor: "bottom-right", colour: "#7dffc8", icon: "crystal" });
  }
}
