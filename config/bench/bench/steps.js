// Counts late steps until the server stops, and then logs them, since a drained server answers no more.
import { on, registerCommand } from "voxeld";

let steps = 0, late = 0, gap = 0;

/** Steps that catch up share one reading of the clock. */
async function watch() {
  for (let before = Date.now(); ; before = Date.now()) {
    await new Promise((resolve) => setTimeout(() => resolve(undefined), 0));
    late += Number(steps++ > 0 && Date.now() === before);
    gap = Math.max(gap, Date.now() - before);
  }
}

registerCommand("watch-steps", { help: "Count late steps from now on", permission: "edit", run: () => void watch() });

on("stop", () => steps && console.log(`watched ${JSON.stringify({ steps, late_steps: late, step_gap_ms: gap })}`));
