// Moves counted items between blocks, actors, players' records, players' storage and the mod's
// storage. Each move changes two of them in one step, so only a consistent cut keeps the total.
import { Actor, Script, level, on, players, registerClass, registerCommand, registerScript,
         storage, world } from "voxeld";

class Coin extends Actor {}
class Chest extends Actor { static properties = { items: 0 }; }
class Purse extends Script { static properties = { items: 0 }; }
registerClass("coin", Coin);
registerClass("chest", Chest);
registerScript("purse", Purse);

const add = (store, key, n) => store.set(key, (store.get(key) ?? 0) + n);
const chest = () => level.actors("chest")[0];
const purse = player => player.component("purse") ?? player.attach("purse");
const SHELF = Array.from({ length: 13 }, (_, i) => [5 * i - 30, 9, 0]);
let ready = false, lastKeptMove;

on("start", async () => {
  lastKeptMove = storage.get("moved");
  await world.hold([-32, 0, -16], [31, 15, 15]);
  if (storage.get("bank") === undefined) {
    storage.set("bank", 1000);
    level.spawn("chest", [20, 8, -8]);
  }
  ready = true;
});

const MOVES = [
  function mint(at) {
    add(storage, "bank", -1);
    level.spawn("coin", [at[0], 12, 0]);
  },
  function melt() {
    if (level.count("coin") < 5) return;
    level.actors("coin")[0].destroy();
    chest().items += 1;
  },
  function shelve(at) {
    const taken = world.getBlock(at) !== "base:air";
    world.setBlock(at, taken ? "base:air" : "base:planks");
    chest().items += taken ? 1 : -1;
  },
  function pay() {
    for (const player of players.all()) {
      chest().items -= 1;
      purse(player).items += 1;
    }
  },
];

on("step", () => {
  if (!ready) return;
  const turn = storage.get("turns") ?? 0;
  MOVES[turn % MOVES.length](SHELF[turn % SHELF.length]);
  storage.set("turns", turn + 1);
  storage.set("moved", Date.now());
});

function count(player) {
  add(player.storage, "edits", 1);
  if (player.name === "ann") console.log(`edit ${player.storage.get("edits")} at ${Date.now()}`);
}
on("placed", ({ player }) => { count(player); purse(player).items -= 1; });
on("removed", ({ player }) => { count(player); add(player.storage, "items", 1); });

registerCommand("tally", { run(_, names) {
  if (!ready || !names.every(name => players.find(name))) return "null";
  let total = storage.get("bank") + level.count("coin") + chest().items;
  const edits = {}, roof = [];
  for (const player of names.map(name => players.find(name))) {
    total += purse(player).items + (player.storage.get("items") ?? 0);
    edits[player.name] = player.storage.get("edits") ?? 0;
  }
  for (let x = -3; x <= 3; x++)
    for (let z = -3; z <= 3; z++)
      if (world.getBlock([x, 3, z]) !== "base:air") roof.push([x, z, world.getBlock([x, 3, z])]);
  total += roof.length + SHELF.filter(at => world.getBlock(at) !== "base:air").length;
  return JSON.stringify({ total, edits, roof, chests: level.count("chest"), lastKeptMove });
} });
