// A block that holds one of everything, and does all that a block can.
import { on, registerBlock, world } from "voxeld";

const AT = { x: 1, y: 3, z: 0 };

on("join", () => {
  if (world.getBlock(AT) !== "base:air") return;
  world.setBlock(AT, "box");
  world.setData(AT, { uses: 0n });
  world.setText(AT, 3, "a\nb", { colour: "#f00" });
  world.startTimer(AT, 0.2);
  world.inventory(AT)?.add({ item: "base:stone", count: 3, data: [1] });
});

registerBlock("box", {
  use({ at, side }) {
    world.setText(at, side, `${world.getData(at)?.uses} ${world.inventory(at)?.count()}`);
  },
  timer: ({ at, late }) => world.startTimer(at, 1000 + Math.min(late, 1)),
  neighbour: ({ at, changed }) => world.setData(at, { uses: changed.x }),
});
