// Eyes for a test that steers bots. It changes nothing.
import { registerCommand, world } from "voxeld";

registerCommand("find", {
  usage: "ID X Y Z RADIUS",
  run(_, [id, ...numbers]) {
    const [x, y, z, radius] = numbers.map(Number);
    const found = world.findBlocks([x - radius, y - radius, z - radius], [x + radius, y + radius, z + radius], id,
      { nearest: [x, y, z], limit: 50 });
    return JSON.stringify(found?.map((at) => [at.x, at.y, at.z]) ?? []);
  },
});

// A row of letters for each z: "." is open, "i" iron ore, and "#" anything else.
registerCommand("layer", {
  usage: "X Y Z RADIUS",
  run(_, numbers) {
    const [x, y, z, radius] = numbers.map(Number), side = 2 * radius + 1;
    const box = world.getBlocks([x - radius, y, z - radius], [x + radius, y, z + radius]);
    if (!box) return "[]";
    const letters = box.palette.map((id) => (id === "base:iron_ore" ? "i" : world.blockType(id)?.solid ? "#" : "."));
    const all = Array.from(box.blocks, (index) => letters[index]).join("");
    return JSON.stringify(Array.from({ length: side }, (_, row) => all.slice(row * side, (row + 1) * side)));
  },
});
