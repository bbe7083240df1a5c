// The worlds, and those that are set aside.
import { command } from "../lib/api.js";
import { badge, card, fill, h, input, mono, row, select } from "../lib/dom.js";
import { count, stamp } from "../lib/format.js";
import { LIST_SECONDS, action } from "../lib/lists.js";
import { may } from "../lib/session.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} World
 * @property {string} name
 * @property {string} terrain
 * @property {number} players
 * @property {boolean} loaded
 * @property {string} group
 * @property {string | null} mode
 * @property {boolean} locked
 * @property {boolean} temporary
 * @property {boolean} ready
 */
/** @typedef {{number: number, name: string, terrain: string, since: string | null}} SetAside */
/** @typedef {import("../lib/dialog.js").Question} Question */

const BASE_TERRAINS = ["base:planetoids", "base:forest", "base:flat", "base:void"];

/** @returns {Question} */
function create() {
  const name = input({ required: true }), seed = input({ placeholder: "Random" });
  const terrain = input({ required: true, list: "terrains", placeholder: BASE_TERRAINS[0] });
  return {
    title: "New world",
    verb: "Create",
    fields: { Name: name, Terrain: terrain, Seed: seed },
    run: () => command(["world", "create", name.value, terrain.value, seed.value]),
  };
}

/** @param {World} world @returns {Question} */
function edit(world) {
  const name = input({ required: true, value: world.name, disabled: world.name === "main" });
  const mode = select(["default", "creative", "survival", "spectator"], world.mode || "default");
  const group = input({ required: true, value: world.group });
  const locked = input({ type: "checkbox", checked: world.locked });
  /** @param {string} key @param {string} value */
  const set = (key, value) => command(["world", "set", world.name, key, value]);
  return {
    title: `Edit ${world.name}`,
    verb: "Save",
    fields: {
      "Name": name, "Mode": mode, "Inventory group": group, "Locked against building": locked,
    },
    async run() {
      if (mode.value !== (world.mode || "default")) await set("mode", mode.value);
      if (group.value !== world.group) await set("group", group.value);
      if (locked.checked !== world.locked) await set("locked", locked.checked ? "on" : "off");
      if (name.value !== world.name) await command(["world", "rename", world.name, name.value]);
    },
  };
}

/** @param {World} world @returns {Question} */
function copy({ name }) {
  const other = input({ required: true });
  return {
    title: `Copy ${name}`,
    verb: "Copy",
    fields: { "Name of the copy": other },
    run: () => command(["world", "copy", name, other.value]),
  };
}

/** @param {World} world @param {"Reset" | "Delete"} verb @returns {Question} */
function discard({ name, temporary }, verb) {
  return {
    title: `${verb} ${name}?`,
    text: (verb === "Reset" ? "It starts afresh. " : "Its players are sent away. ") +
      (temporary ? "What is in it is lost." : "What is in it is set aside, and can be restored."),
    verb,
    danger: true,
    run: () => command(["world", verb.toLowerCase(), name]),
  };
}

/** @param {SetAside} world @returns {Question} */
function restore({ number, name }) {
  const wanted = input({ required: true, value: name }), replace = input({ type: "checkbox" });
  return {
    title: `Restore ${name}`,
    verb: "Restore",
    fields: { "Name": wanted, "Set aside the world that has this name": replace },
    run: () =>
      command(["world", "restore", number, wanted.value, replace.checked ? "replace" : ""]),
  };
}

/** @param {SetAside} world @returns {Question} */
function purge({ number, name }) {
  return {
    title: `Purge ${name}?`,
    text: "It is deleted for good.",
    verb: "Purge",
    danger: true,
    run: () => command(["world", "purge", number]),
  };
}

/** @param {World} world */
function state({ ready, loaded, locked, temporary }) {
  return row(!ready ? badge("not ready", "warn") : loaded ? badge("loaded", "good") : badge("idle"),
    locked && badge("locked", "warn"), temporary && badge("temporary"));
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  /** @type {import("../lib/table.js").Table<World>} */
  const worlds = table({
    columns: [
      { title: "World", cell: each => h("strong", each.name), sort: each => each.name },
      { title: "Terrain", cell: each => mono(each.terrain) },
      { title: "Players", cell: each => count(each.players), sort: each => each.players },
      { title: "Mode", cell: each => each.mode || "default" },
      { title: "Group", cell: each => each.group },
      { title: "State", cell: state },
      may("world set") && {
        title: "",
        cell: each => row(
          action("world set", "Edit", () => edit(each), refresh),
          action("world copy", "Copy", () => copy(each), refresh),
          action("world reset", "Reset", () => discard(each, "Reset"), refresh, "small danger"),
          each.name !== "main" && action("world delete", "Delete", () => discard(each, "Delete"),
            refresh, "small danger")),
      },
    ],
    empty: "There are no worlds.",
    search: each => `${each.name} ${each.terrain} ${each.group}`,
  });
  /** @type {import("../lib/table.js").Table<SetAside>} */
  const setAside = table({
    columns: [
      { title: "World", cell: each => h("strong", each.name) },
      { title: "Number", cell: each => each.number },
      { title: "Terrain", cell: each => mono(each.terrain) },
      { title: "Since", cell: each => each.since ? stamp(each.since) : badge("damaged", "bad") },
      may("world restore") && {
        title: "",
        cell: each => row(action("world restore", "Restore", () => restore(each), refresh),
          action("world purge", "Purge", () => purge(each), refresh, "small danger")),
      },
    ],
    empty: "Worlds that are deleted or reset wait here.",
  });
  const terrains = h("datalist", { id: "terrains" });
  const refresh = page.poll(LIST_SECONDS, async () => {
    /** @type {World[]} */
    const all = await command(["world", "list"]);
    worlds.set(all);
    fill(terrains, ...[...new Set([...BASE_TERRAINS, ...all.map(each => each.terrain)])]
      .map(value => h("option", { value })));
    if (may("world deleted")) setAside.set(await command(["world", "deleted"]));
  });
  fill(page.actions, action("world create", "New world…", create, refresh, "primary"));
  fill(page.root, card("", worlds.element, terrains),
    may("world deleted") && card("Set aside", setAside.element));
}
