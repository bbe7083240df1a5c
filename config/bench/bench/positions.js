// Where the server had every actor at some of its steps, for `gather` to judge snapshots by.
import { game, level, on, registerCommand } from "voxeld";

/** For each tick: the id, x, y and z of each actor. @type {Map<number, Float64Array>} */
const samples = new Map();

registerCommand("sample", {
  usage: "STEPS",
  help: "From now on, note all positions at each tick that is a multiple of this",
  permission: "edit",
  run(_, [steps]) {
    on("step", () => {
      if (game.tick % Number(steps)) return;
      const actors = level.actors();
      const sample = new Float64Array(4 * actors.length);
      actors.forEach(({ id, position: { x, y, z } }, i) => sample.set([id, x, y, z], 4 * i));
      samples.set(game.tick, sample);
    });
  },
});

registerCommand("positions", {
  usage: "TICK FIRST COUNT",
  help: "Print, as JSON, what was noted of some actors at that tick",
  permission: "inspect",
  run(_, words) {
    const [tick, first, count] = words.map(Number);
    const part = samples.get(tick)?.subarray(4 * first, 4 * (first + count)) ?? [];
    return JSON.stringify([...part], null, 1); // in many lines, because a long one is cut
  },
});
