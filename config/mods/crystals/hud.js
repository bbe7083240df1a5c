// What each player's screen says. The server sends only what has changed.
import { CAPACITY, count, describeBag } from "./bag.js";
import { readyCount, readyNeeded } from "./hall.js";
import { HALL, playersIn, playersOf } from "./rooms.js";
import { LOOKS, TEAMS } from "./teams.js";

/** @param {import("./rooms.js").Room} room */
function headline(room) {
  const left = room.secondsLeft;
  if (room.phase === "playing") return `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  if (room.phase === "countdown") return `Starting in ${Math.max(1, left)}`;
  if (room.phase === "waiting") return `Say /ready to play (${readyCount(room)} of ${readyNeeded(room)})`;
  return "";
}

/** @param {import("./rooms.js").Room} room */
export function draw(room) {
  const clock = headline(room);
  const figures = TEAMS.map((team) => (room.world === HALL ? `team: ${playersOf(room, team).length}` : room.score[team]));
  for (const player of playersIn(room)) {
    player.hud("clock", clock, { anchor: "top" });
    for (const [index, team] of TEAMS.entries()) {
      const { title, colour } = LOOKS[team];
      const you = room.members[player.key]?.team === team ? " (you)" : "";
      player.hud(team, `${title} ${figures[index]}${you}`, { anchor: "top", colour });
    }
    player.hud("result", room.phase === "countdown" ? "" : room.result, { anchor: "top", colour: "#ffe28a" });
    player.hud("bag", describeBag(player), { anchor: "bottom-right", colour: "#7dffc8" });
    player.hudBar("load", count(player, "crystal") / CAPACITY.crystal, { anchor: "bottom-right", colour: "#7dffc8", icon: "crystal" });
  }
}

/** @param {import("voxeld").Player} player */
export function erase(player) {
  for (const name of ["clock", ...TEAMS, "result", "bag"]) player.hud(name, "");
  player.hudBar("load", undefined);
}
