// For test_script_api.py: a mod that logs, as JSON in pieces, all that it can reach of the API.
import * as voxeld from "voxeld";
import { standard } from "./standard.js";

const api = {}, shapes = {};

function addMembers(owner, object) {
  for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
    if (name === "constructor") continue;
    const writable = member.writable || member.set;
    api[`${owner}.${name}`] =
      typeof member.value === "function" ? "function" : writable ? "writable" : "readonly";
  }
}

function addValue(name, value) {
  if (typeof value !== "function") {
    api[name] = `instance of ${value.constructor.name}`;
    addMembers(name, value);
  } else if (value.prototype) {
    api[name] = `class of ${Object.getPrototypeOf(value.prototype).constructor.name}`;
    addMembers(name, value.prototype);
  } else {
    api[name] = "function";
  }
}

function addShape(name, ...samples) {
  const names = new Set();
  for (let object of samples)
    for (; object && object !== Object.prototype; object = Object.getPrototypeOf(object))
      for (const key of Object.getOwnPropertyNames(object)) if (key !== "constructor") names.add(key);
  shapes[name] = [...names].sort();
}

for (const [name, value] of Object.entries(voxeld)) addValue(name, value);
for (const name of Object.getOwnPropertyNames(globalThis))
  if (!standard.includes(name)) addValue(`globalThis.${name}`, globalThis[name]);

voxeld.decorate((chunk) => addShape("NewChunk", chunk));

voxeld.on("start", async () => {
  const { world, level } = voxeld;
  await world.hold([0, -8, 0], [8, 8, 8]);
  level.spawn("base:critter", [4.5, 0, 4.5]);
  await new Promise((resolve) => setTimeout(resolve, 50));
  const down = (x) => world.ray([x, 6, x], [0, -1, 0], 12, { actors: true });
  world.setBlock([1, 1, 1], "base:stone", 3);
  addShape("RayHit", down(1.5), down(4.5));
  addShape("Vector", world.spawn);
  addShape("BlockType", world.blockType("base:stone"));
  addShape("BlockBox", world.getBlocks([0, 0, 0], [1, 1, 1]));
  for (const piece of JSON.stringify({ api, shapes }).match(/.{1,800}/g)) console.log(`<${piece}>`);
  console.log("that is all");
});
