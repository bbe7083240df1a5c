// No axis is down, so whatever stands on the ground has to ask which way is up.
import { world } from "voxeld";

/** @typedef {import("voxeld").Vector} Vector */

// By orientation / 4: where a block's x, y and z point before it is turned about its y.
const TILTS = [
  [[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
  [[1, 0, 0], [0, 0, 1], [0, -1, 0]], [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
  [[0, -1, 0], [1, 0, 0], [0, 0, 1]], [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
];

/** @param {Vector} at
 * @param {Vector} direction
 * @returns {Vector} */
export const offset = (at, direction, times = 1) =>
  ({ x: at.x + direction.x * times, y: at.y + direction.y * times, z: at.z + direction.z * times });

/** The axis that points most against the field, and the orientation of a block that stands there.
 * @param {Vector} at */
export function upAt(at) {
  const { x, y, z } = world.field(at) ?? { x: 0, y: -1, z: 0 };
  const against = [-y, y, -z, z, -x, x];
  const orientation = 4 * against.indexOf(Math.max(...against));
  return { up: upOf(orientation), orientation };
}

/** Whether something may be built there: in air, or over grass and flowers.
 * @param {Vector} at */
export function isOpen(at) {
  const type = world.blockType(world.getBlock(at) ?? "base:stone");
  return type?.id === "base:air" || (type?.solid === false && type.tags.includes("base:plant"));
}

/** Where the top of a block with this orientation points.
 * @param {number} orientation
 * @returns {Vector} */
export function upOf(orientation) {
  const [x, y, z] = TILTS[orientation >> 2][1];
  return { x, y, z };
}

/** The side of a block that faces the player who placed it.
 * @param {number} orientation */
export function facing(orientation) {
  const turns = orientation % 4;
  const axis = TILTS[orientation >> 2][turns % 2 ? 0 : 2].map((part) => (turns < 2 ? -part : part));
  const index = axis.findIndex((part) => part !== 0);
  return 2 * index + (axis[index] < 0 ? 1 : 0);
}
