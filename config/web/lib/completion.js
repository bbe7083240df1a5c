// What may come next in a command line, from the commands' names and usages.
import { command } from "./api.js";
import { may, session } from "./session.js";

/** @typedef {{line: string, label: string, help: string}} Completion `line` is "" for a hint */

const MAX_COMPLETIONS = 50;
const NAMES_KEPT_MS = 15000;

/** By a usage's word: the command that lists its values, and their key. */
const SOURCES = new Map([
  ...["PLAYER", "TARGET", "ACTOR", "WHO"].map(word => [word, "who", "name"]),
  ["ROLE", "role list", "role"],
  ["BASE", "role list", "role"],
  ["PERMISSION", "permissions", "permission"],
  ["WORLD", "world list", "name"],
  ["MOD", "mods", "name"],
  ["COMMAND", "commands", "name"],
].map(([word, list, key]) => [word, { list, key }]));

/** @type {Map<string, {asked: number, rows: Promise<Record<string, string>[]>}>} */
const kept = new Map();

/** @param {string} name of the command @param {string} word of its usage */
async function valuesOf(name, word) {
  if (/^[a-z]/.test(word)) return word.split("|");
  const named = name.startsWith("world ") ? "WORLD" : name.endsWith("-mod") ? "MOD" : "";
  const source = SOURCES.get(word === "NAME" ? named : word);
  if (!source || !may(source.list)) return [];
  let entry = kept.get(source.list);
  if (!entry || Date.now() - entry.asked > NAMES_KEPT_MS) {
    entry = { asked: Date.now(), rows: command(source.list.split(" ")).catch(() => []) };
    kept.set(source.list, entry);
  }
  return (await entry.rows).map(each => each[source.key]);
}

/** @param {string} typed @returns {Promise<Completion[]>} */
export async function complete(typed) {
  const line = typed.replace(/^[\s/]+/, "");
  if (!line) return [];
  const found = session.commands.filter(({ name }) => name.startsWith(line.toLowerCase()))
    .sort((a, b) => a.name.localeCompare(b.name))
    .map(({ name, usage, help }) => ({ line: `${name} `, label: `${name} ${usage}`, help }));
  const [current] = session.commands.filter(({ name }) => line.startsWith(`${name} `))
    .sort((a, b) => b.name.length - a.name.length);
  if (current) {
    const given = line.slice(current.name.length + 1).split(/\s+/);
    const start = given[given.length - 1], before = line.slice(0, line.length - start.length);
    const word = current.usage.replace(/[[\].]/g, "").split(" ")[given.length - 1] || "";
    for (const value of await valuesOf(current.name, word))
      if (value.toLowerCase().startsWith(start.toLowerCase()))
        found.push({ line: `${before}${value} `, label: value, help: "" });
    found.unshift({ line: "", label: `${current.name} ${current.usage}`, help: current.help });
  }
  return found.slice(0, MAX_COMPLETIONS);
}
