// Everybody's results, by key, so that a change of name loses nothing.
import { storage } from "voxeld";

const SHOWN = 10;

/** @type {(key: string, name: string, won: boolean, crystals: number) => void} */
export function record(key, name, won, crystals) {
  const old = storage.get(`result/${key}`) ?? { rounds: 0, wins: 0, crystals: 0 };
  const result = {
    name,
    rounds: old.rounds + 1,
    wins: old.wins + Number(won),
    crystals: old.crystals + crystals,
  };
  storage.set(`result/${key}`, result);

  // Results only grow, so the best few can be kept without ever reading the rest.
  const best = [...top().filter((entry) => entry.key !== key), { key, ...result }];
  best.sort((a, b) => b.wins - a.wins || b.crystals - a.crystals);
  storage.set("top", best.slice(0, SHOWN));
}

/** @returns {{key: string, name: string, rounds: number, wins: number, crystals: number}[]} */
const top = () => storage.get("top") ?? [];

export const leaderboard = () =>
  top().map(({ name, wins, crystals, rounds }, index) =>
    `${index + 1}. ${name}: wins ${wins}, crystals ${crystals}, rounds ${rounds}`);
