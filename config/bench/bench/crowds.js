// What the benchmarks with many players ask for.
import { players, registerCommand } from "voxeld";

const FLYING_SPEED = 12;
const PLAYERS_PER_STEP = 100;

/**
 * Spreads work on many players over steps, so that it stays within the time budget.
 * @param {import("voxeld").Player[]} all
 * @param {(player: import("voxeld").Player) => void} act
 */
export function forEach(all, act, perStep = PLAYERS_PER_STEP) {
  all.splice(0, perStep).filter((player) => player.alive).forEach(act);
  if (all.length) setTimeout(() => forEach(all, act, perStep));
}

registerCommand("herd", {
  usage: "CLASS",
  help: "Leave a creature where each player stands",
  permission: "edit",
  run: (_, [classId]) =>
    forEach(players.all(), (player) => player.world.level.spawn(classId, player.position)),
});

registerCommand("wings", {
  usage: "FIRST LAST",
  help: "Let the bots with these numbers fly",
  permission: "edit",
  run(_, [first, last]) {
    const chosen = players.all().filter(({ name }) => {
      const number = Number(name.split("-")[1]);
      return number >= Number(first) && number <= Number(last);
    });
    forEach(chosen, (player) => {
      player.component("body").floats = true;
      player.speed = FLYING_SPEED;
    });
  },
});
