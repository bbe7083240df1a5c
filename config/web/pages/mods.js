// The mods in load order, with their errors.
import { command } from "../lib/api.js";
import { badge, button, card, fill, h, input, note, row, toast } from "../lib/dom.js";
import { bytes, count } from "../lib/format.js";
import { action } from "../lib/lists.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} Mod
 * @property {string} name
 * @property {string} version
 * @property {string} description
 * @property {string} state
 * @property {string | null} error
 * @property {number} failures
 * @property {number} memory_bytes
 * @property {boolean} throttled
 */

const POLL_SECONDS = 15;
const TONES = new Map([["running", "good"], ["off", "bad"]]);

/** @param {Mod} mod */
function state(mod) {
  return row(badge(mod.state, TONES.get(mod.state)), mod.throttled && badge("throttled", "warn"),
    mod.failures > 0 && badge(`${count(mod.failures)} failed`, "bad"));
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  const errors = h("div", { class: "stack", hidden: true });
  /**
   * Why a reload failed, by mod. The daemon keeps no trace.
   * @type {Map<string, string>}
   */
  const refusals = new Map();

  /** @param {string} name */
  async function reload(name) {
    refusals.delete(name);
    await command(["reload-mod", name]).then(() => toast(`${name} is reloaded.`),
      error => refusals.set(name, error.message));
    await refresh();
  }

  /** @param {Mod} mod */
  const buttons = ({ name }) => row(
    button("Reload", () => reload(name), "small"),
    name !== "base" && action("unload-mod", "Unload", () => ({
      title: `Unload ${name}?`,
      text: "It is off until it is loaded or the server restarts. Its blocks and data are kept, " +
        "but what it guards is no longer protected.",
      verb: "Unload",
      danger: true,
      run: () => command(["unload-mod", name]),
    }), refresh, "small danger"));
  /** @type {import("../lib/table.js").Table<Mod>} */
  const mods = table({
    columns: [
      {
        title: "Mod",
        cell: each => h("div", h("strong", each.name), note(each.description)),
        sort: each => each.name,
      },
      { title: "Version", cell: each => each.version },
      { title: "State", cell: state, sort: each => each.state },
      {
        title: "Memory",
        cell: each => each.memory_bytes > 0 && bytes(each.memory_bytes),
        sort: each => each.memory_bytes,
      },
      { title: "", cell: buttons },
    ],
    empty: "No mod is loaded.",
    search: each => `${each.name} ${each.description} ${each.state}`,
    key: each => each.name,
  });
  /** @param {string} title @param {string} text */
  const notice = (title, text) =>
    h("div", { class: "notice bad" }, h("strong", title), h("pre", text));
  const refresh = page.poll(POLL_SECONDS, async () => {
    /** @type {Mod[]} */
    const all = await command(["mods"]);
    mods.set(all);
    fill(errors, ...[...refusals].map(([name, text]) => notice(`${name} was not reloaded`, text)),
      ...all.map(({ name, error }) => error && notice(`The last error of ${name}`, error)));
    errors.hidden = !errors.children.length;
  });
  page.refreshOn(["mods"], refresh);
  fill(page.actions, action("reload-mod", "Load a mod…", () => {
    const name = input({ required: true });
    return {
      title: "Load a mod",
      text: "It must be in the server's mods folder.",
      verb: "Load",
      fields: { Name: name },
      run: () => command(["reload-mod", name.value]),
    };
  }, refresh, "primary"));
  page.root.append(errors, card("", mods.element));
}
