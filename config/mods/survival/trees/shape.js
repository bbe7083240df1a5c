/** @typedef {import("voxeld").Vector} Vector */

/** The blocks of a tree, counted from the air at its foot.
 * @param {Vector} up An axis.
 * @param {number} height Of the trunk.
 * @returns {{ x: number, y: number, z: number, id: string }[]} */
export function treeShape(up, height) {
  const blocks = [];
  for (let step = 0; step < height; step++) blocks.push({ x: up.x * step, y: up.y * step, z: up.z * step, id: "log" });
  for (let x = -2; x <= 2; x++)
    for (let y = -2; y <= 2; y++)
      for (let z = -2; z <= 2; z++) {
        const along = x * up.x + y * up.y + z * up.z, across = x * x + y * y + z * z - along * along;
        if (along >= -1 && along <= 1 && across <= [5, 4, 1][along + 1] && (across > 0 || along >= 0))
          blocks.push({ x: x + up.x * height, y: y + up.y * height, z: z + up.z * height, id: "leaves" });
      }
  return blocks;
}
