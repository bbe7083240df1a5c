// Luanti's arena: 128 by 128 m, walled, with a step on a twentieth of the floor. Three creatures in
// four wander, and the fourth chases something that circles. More creatures get more arenas.
import { Actor, game, level, on, players, registerClass, registerCommand, world } from "voxeld";

const SIDE = 128;
const SPACING = 512;
const WALL_HEIGHT = 6;
const CREATURES_PER_ARENA = 5000;
const CIRCLE_METRES = 40;
const CIRCLE_SPEED = 10;

const target = { x: 0, z: 0 };
let updates = 0;
let busy = false;

/** The same callback as that of the Luanti mod. */
class ScriptedMob extends Actor {
  static components = { body: { width: 0.6, height: 1.7, weight: 25, step_height: 1.1, walk_speed: 2 } };
  timer = 0;
  chaser = false;

  /** @param {number} seconds */
  update(seconds) {
    updates++;
    this.timer -= seconds;
    if (this.timer > 0) return;
    this.timer = 0.5 + Math.random();
    let angle = Math.random() * 2 * Math.PI;
    if (this.chaser) {
      const { x, z } = this.position;
      angle = Math.atan2(target.z - z, target.x - (x % SPACING));
    }
    this.steer([Math.cos(angle), 0, Math.sin(angle)]);
  }
}

registerClass("scripted_mob", ScriptedMob);

on("step", () => {
  const angle = (game.tick * 0.016 * CIRCLE_SPEED) / CIRCLE_METRES;
  target.x = SIDE / 2 + CIRCLE_METRES * Math.cos(angle);
  target.z = SIDE / 2 + CIRCLE_METRES * Math.sin(angle);
});

const nextStep = () => new Promise((resolve) => setTimeout(() => resolve(undefined)));

/** @param {number} arena */
async function build(arena) {
  const left = arena * SPACING;
  await world.hold([left - 16, -16, -16], [left + SIDE + 15, 15, SIDE + 15]);
  for (let x = 0; x < SIDE; x++) {
    for (let z = 0; z < SIDE; z++) {
      const wall = x === 0 || z === 0 || x === SIDE - 1 || z === SIDE - 1;
      const height = wall ? WALL_HEIGHT : Math.random() < 0.05 ? 1 : 0;
      for (let y = 0; y < height; y++) world.setBlock([left + x, y, z], "base:stone");
    }
    if (x % 8 === 0) await nextStep();
  }
  // Native creatures chase only players, so each arena has one to run the circle.
  const runner = players.find(`bot-${arena + 1}`);
  if (!runner) throw new Error(`arena ${arena} has no runner`);
  runner.teleport([left + SIDE / 2 + CIRCLE_METRES, 1, SIDE / 2]);
  runner.speed = CIRCLE_SPEED;
}

/** @param {string} classId @param {number} count */
async function populate(classId, count) {
  const inside = () => 2 + (SIDE - 5) * Math.random();
  for (let i = 0; i < count; i++) {
    const left = Math.floor(i / CREATURES_PER_ARENA) * SPACING;
    const mob = level.spawn(classId, [left + inside(), 1, inside()]);
    if (mob instanceof ScriptedMob) mob.chaser = i % 4 === 0;
    else if (i % 4 === 0) mob.component("base:controller").sight = SIDE;
    if (i % 250 === 0) await nextStep();
  }
}

/** @param {() => Promise<void>} work */
function begin(work) {
  busy = true;
  work().then(() => (busy = false));
}

registerCommand("arenas", {
  usage: "COUNT",
  help: "Build so many arenas",
  permission: "edit",
  run: (_, [count]) =>
    begin(async () => {
      for (let arena = 0; arena < Number(count); arena++) await build(arena);
    }),
});

registerCommand("populate", {
  usage: "CLASS COUNT",
  help: "Fill the arenas with creatures",
  permission: "edit",
  run: (_, [classId, count]) => begin(() => populate(classId, Number(count))),
});

registerCommand("progress", {
  help: "Print, as JSON, whether work is under way and how many updates have run",
  permission: "inspect",
  run: () => JSON.stringify({ busy: Number(busy), updates, tick: game.tick }),
});

registerCommand("census", {
  usage: "CLASS",
  help: "Print, as JSON, how many creatures are in the arenas, moving and chasing",
  permission: "inspect",
  run(_, [classId]) {
    const inside = level.actors(classId).filter(({ position: { x, y, z } }) =>
      x % SPACING > 0 && x % SPACING < SIDE && y >= 0 && z > 0 && z < SIDE);
    return JSON.stringify({
      inside: inside.length,
      moving: inside.filter(({ velocity }) => velocity.x || velocity.z).length,
      chasing: inside.filter((mob) =>
        mob instanceof ScriptedMob ? mob.chaser : mob.component("base:controller").state === "chase").length,
    });
  },
});
