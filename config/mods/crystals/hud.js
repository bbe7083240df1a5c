// What each player's screen says. Only texts that have changed are sent.
import { players } from "voxeld";
import { describeBag } from "./bag.js";
import { isPlaying, memberOf, readyCount, readyNeeded, round } from "./round.js";
import { LOOKS, TEAMS } from "./teams.js";

/** @typedef {import("voxeld").Player} Player */

/** @type {WeakMap<Player, Map<string, string>>} */
const shown = new WeakMap();

/** @type {(player: Player, ...text: Parameters<Player["hud"]>) => void} */
function show(player, name, text, options) {
  const texts = shown.get(player) ?? new Map();
  if (texts.get(name) !== text) player.hud(name, text, options);
  shown.set(player, texts.set(name, text));
}

function headline() {
  const left = round.secondsLeft;
  if (isPlaying()) return `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  if (round.phase === "countdown") return `Starting in ${left}`;
  return `Say /ready to play (${readyCount()} of ${readyNeeded()})`;
}

export function draw() {
  const clock = headline();
  for (const player of players.all()) {
    show(player, "clock", clock, { anchor: "top" });
    for (const team of TEAMS) {
      const { title, colour } = LOOKS[team];
      const you = memberOf(player)?.team === team ? " (you)" : "";
      show(player, team, `${title} ${round.score[team]}${you}`, { anchor: "top", colour });
    }
    show(player, "result", round.phase === "lobby" ? round.result : "", { anchor: "top", colour: "#ffe28a" });
    show(player, "bag", describeBag(player), { anchor: "bottom-right", colour: "#7dffc8" });
  }
}
