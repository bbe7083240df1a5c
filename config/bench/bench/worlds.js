// What the benchmarks with several worlds ask for.
import { on, players, registerCommand, worlds } from "voxeld";

const MADE_TOGETHER = 50;
const ARENA_CORNER = { x: 127, y: 31, z: 127 };
const STEP_MS = 16;
const PAUSE_MS = 300;

/** @type {Promise<import("voxeld").World>[]} */
const homes = [];
let playersPerWorld = 0;
let joined = 0;
let arrived = 0;
let plotsBuilt = 0;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(() => resolve(undefined), ms));

on("join", async ({ player }) => {
  if (!playersPerWorld) return;
  const home = await homes[Math.floor(joined++ / playersPerWorld) % homes.length];
  if (home === player.world || (await player.travel(home, { at: "spawn" }))) arrived++;
});

registerCommand("travellers", {
  help: "Print, as JSON, how many newcomers have not reached their worlds",
  permission: "inspect",
  run: () => JSON.stringify({ on_their_way: joined - arrived }),
});

registerCommand("disperse", {
  usage: "WORLDS PLAYERS SEED",
  help: "Make up so many worlds with main, and send so many newcomers to each",
  permission: "edit",
  run(_, [count, each, seed]) {
    homes.push(Promise.resolve(worlds.main));
    for (let i = 1; i < Number(count); i++) {
      homes.push(sleep(i * STEP_MS).then(() => worlds.create(`home-${i}`, { seed })));
    }
    playersPerWorld = Number(each);
  },
});

/** @param {number} number */
async function found(number) {
  const world = await worlds.create(`plot-${number}`, { seed: number });
  await world.fill([0, 0, 0], [7, 3, 7], "base:brick");
  plotsBuilt++;
}

registerCommand("plots-built", {
  help: "Print how many of the plots are finished",
  permission: "inspect",
  run: () => String(plotsBuilt),
});

registerCommand("plots", {
  usage: "COUNT",
  help: "Begin to make so many worlds, and to build in each",
  permission: "edit",
  async run(_, [count]) {
    let next = 0;
    await Promise.all(Array.from({ length: MADE_TOGETHER }, async (_, turn) => {
      await sleep(turn * STEP_MS); // all at once would be over the mod's time budget
      while (next < Number(count)) await found(next++);
    }));
  },
});

registerCommand("template", {
  usage: "LEVEL",
  help: "Make the world `template` from a level",
  permission: "edit",
  async run(_, [level]) {
    const made = await worlds.createTemporary({ level });
    await made.copy("template");
    await made.delete();
  },
});

const matches = { played: 0, ready_ms: 0, entered_ms: 0, actors: 0, late_steps: 0, step_gap_ms: 0 };
let watching = false;

/** Steps that catch up share one reading of the clock. */
async function watchSteps() {
  for (let before = Date.now(); watching; before = Date.now()) {
    await sleep(0);
    matches.late_steps += Number(Date.now() === before);
    matches.step_gap_ms = Math.max(matches.step_gap_ms, Date.now() - before);
  }
}

/** @param {string} source */
async function playMatch(source) {
  const began = Date.now();
  const arena = await worlds.createTemporary(source.includes(":") ? { level: source } : { from: source });
  await arena.hold([0, 0, 0], ARENA_CORNER);
  matches.ready_ms = Math.max(matches.ready_ms, Date.now() - began);
  matches.actors = arena.level.actors().length;
  const [player] = players.all();
  if (!(await player.travel(arena)) || arena.getBlock([0, 0, 0]) !== "base:stone") return;
  matches.entered_ms = Math.max(matches.entered_ms, Date.now() - began);
  await sleep(PAUSE_MS);
  await player.travel(worlds.main);
  await arena.delete();
  matches.played++;
}

/** @param {string} source @param {number} count */
async function playMatches(source, count) {
  Object.assign(matches, { played: 0, ready_ms: 0, entered_ms: 0, late_steps: 0, step_gap_ms: 0 });
  await sleep(PAUSE_MS);
  watching = true;
  watchSteps();
  for (let i = 0; i < count; i++) {
    await playMatch(source);
    await sleep(PAUSE_MS);
  }
  watching = false;
}

registerCommand("late-steps", {
  help: "Count the late steps since this was first asked",
  permission: "edit",
  run() {
    if (!watching) {
      watching = true;
      watchSteps();
    }
    return JSON.stringify({ late_steps: matches.late_steps });
  },
});

registerCommand("matches", {
  usage: "WORLD|MOD:LEVEL COUNT",
  help: "Begin so many matches in turn, each in a temporary world",
  permission: "edit",
  run: (_, [source, count]) => void playMatches(source, Number(count)),
});

registerCommand("match-times", {
  help: "Print, as JSON, how many of those have ended, and the worst of their times",
  permission: "inspect",
  run: () => JSON.stringify(matches),
});
