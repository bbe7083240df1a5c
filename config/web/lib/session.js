// Who is logged in, what they may do, and whether the server is there.
import { ApiError, answers, command, get, logOut, shadowed } from "./api.js";

/** @typedef {{name: string, usage: string, help: string, built_in: boolean}} Command */

const RETRY_MS = 2000;
const PATIENCE_MS = 10000;

export const session = {
  player: "",
  role: "",
  /** @type {string[]} */
  permissions: [],
  /**
   * Those that the caller may run.
   * @type {Command[]}
   */
  commands: [],
  away: false,
};

/** Has the events `away`, `back`, and `role` when the caller is first known or may do more. */
export const changes = new EventTarget();

/** @param {string} name of a built-in command */
export function may(name) {
  return session.commands.some(
    known => known.built_in && (known.name === name || known.name === `server ${name}`));
}

/** @param {string} permission */
export function has(permission) {
  return session.permissions.includes(permission);
}

export async function loadCommands() {
  session.commands = await command(["server", "commands"]);
  shadowed.clear();
  for (const { name } of session.commands)
    if (name.startsWith("server ")) shadowed.add(name.split(" ")[1]);
}

async function load() {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), PATIENCE_MS);
  /** @type {{player: string, role: string, permissions: string[]}} */
  const now = await get("/api/v1/session", limit.signal).finally(() => clearTimeout(timer));
  const lost = session.permissions.filter(permission => !now.permissions.includes(permission));
  // A role also loses the permissions of a mod that is unloaded.
  if (lost.length && now.role !== session.role) return logOut("demoted");
  const same = now.role === session.role && String(now.permissions) === String(session.permissions);
  const before = session.commands.filter(known => known.built_in).length;
  if (!same || session.away) await loadCommands();
  const after = session.commands.filter(known => known.built_in).length;
  const differs = now.role !== session.role || after !== before;
  Object.assign(session, { player: now.player, role: now.role, permissions: now.permissions });
  if (differs) changes.dispatchEvent(new Event("role"));
}

/** @param {boolean} away */
function setAway(away) {
  if (away === session.away) return;
  session.away = away;
  changes.dispatchEvent(new Event(away ? "away" : "back"));
}

/** @type {Promise<void> | null} */
let checking = null;
let retry = 0;

async function askServer() {
  clearTimeout(retry);
  try {
    await load();
    setAway(false);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 401) return;
    setAway(true);
    retry = setTimeout(() => document.hidden || check(), RETRY_MS);
  }
}

/** Asks who we are, and goes on asking while the server is away and the tab is shown. */
export function check() {
  checking = checking || askServer().finally(() => {
    checking = null;
  });
}

/** For after a change, which a check that is under way may have missed. */
export async function checkAfresh() {
  await checking;
  check();
}

answers.addEventListener("doubt", check);
document.addEventListener("visibilitychange", () => document.hidden || check());
