// The numbers that an operator can change with /rules. They are stored with the world.
import { storage } from "voxeld";

export const RULES = {
  seconds: { initial: 180, min: 1, max: 3600 },
  goal: { initial: 25, min: 1, max: 1000 },
  countdown: { initial: 5, min: 1, max: 60 },
  beetles: { initial: 4, min: 0, max: 50 },
  wisps: { initial: 1, min: 0, max: 50 },
  regrow: { initial: 15, min: 1, max: 3600 },
};

/** @typedef {keyof typeof RULES} Rule */

export const RULE_NAMES = /** @type {Rule[]} */ (Object.keys(RULES));

/** @type {(name: Rule) => number} */
export const rule = (name) => storage.get(`rule/${name}`) ?? RULES[name].initial;

/** @type {(name: Rule, value: number) => void} */
export const setRule = (name, value) => storage.set(`rule/${name}`, value);
