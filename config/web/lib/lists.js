// Cards that list what a command gives, and the forms and cells that several pages have.
import { command } from "./api.js";
import { ask } from "./dialog.js";
import { button, card, h, input, mono, select } from "./dom.js";
import { stamp } from "./format.js";
import { may } from "./session.js";
import { table } from "./table.js";

/**
 * @typedef {object} Listing an entry of the bans, the mutes or the allow list
 * @property {string} target
 * @property {string | null} name
 * @property {string} reason
 * @property {string} by
 * @property {string} since
 * @property {string | null} until
 */

export const LIST_SECONDS = 30;
export const DURATIONS = [
  ["10m", "10 minutes"], ["1h", "1 hour"], ["1d", "1 day"], ["7d", "7 days"], ["30d", "30 days"],
  ["forever", "For ever"],
];

/**
 * A button that asks, and refreshes if it was done; false if the caller may not run the command.
 * @param {string} needs the command
 * @param {string} label
 * @param {() => import("./dialog.js").Question} question
 * @param {() => unknown} refresh
 * @param {string} [classes]
 */
export function action(needs, label, question, refresh, classes = "small") {
  return may(needs) && button(label, async () => await ask(question()) && refresh(), classes);
}

/** @param {string} name @param {string} [id] a key, where the name may be another's by now */
export function playerLink(name, id = name) {
  return h("a", { href: `#/players/${encodeURIComponent(id)}` }, name);
}

/** @param {string | null} until */
export function endOf(until) {
  return until ? stamp(until) : "Never";
}

/**
 * @typedef {object} ListKind
 * @property {string} title
 * @property {string} empty
 * @property {string} list the command that lists it
 * @property {string} add the command that adds to it, which capitalised is the button's label
 * @property {string} remove the command that removes from it
 * @property {string} duration the one that is offered first
 * @property {string} reason what the reason is called
 */

/** @param {string} word */
export function capitalised(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** @param {import("./page.js").Page} page @param {ListKind} kind */
export function listingCard(page, kind) {
  /** @param {Listing} entry */
  const remove = entry => action(kind.remove, capitalised(kind.remove), () => ({
    title: `${capitalised(kind.remove)} ${entry.name || entry.target}?`,
    verb: capitalised(kind.remove),
    run: () => command([kind.remove, entry.target]),
  }), refresh);

  function add() {
    const target = input({ required: true }), reason = input();
    const duration = select(DURATIONS, kind.duration);
    return {
      title: `${capitalised(kind.add)} someone`,
      verb: capitalised(kind.add),
      danger: kind.add !== "allow",
      fields: { "Name, key or address range": target, "Duration": duration, [kind.reason]: reason },
      run: () => command([kind.add, target.value.trim() || " ", duration.value, reason.value]),
    };
  }

  /** @type {import("./table.js").Table<Listing>} */
  const entries = table({
    columns: [
      {
        title: "Who",
        cell: ({ name, target }) =>
          name && name !== target ? playerLink(name, target) : mono(target),
        sort: entry => entry.name || entry.target,
      },
      { title: kind.reason, cell: entry => entry.reason },
      { title: "By", cell: entry => entry.by, sort: entry => entry.by },
      { title: "Since", cell: entry => stamp(entry.since), sort: entry => entry.since },
      { title: "Ends", cell: entry => endOf(entry.until), sort: entry => entry.until || "9999" },
      may(kind.remove) && { title: "", cell: entry => h("div", { class: "row" }, remove(entry)) },
    ],
    empty: kind.empty,
    search: entry => `${entry.name || ""} ${entry.target} ${entry.reason} ${entry.by}`,
  });
  const refresh = page.poll(LIST_SECONDS, async () => {
    /** @type {Listing[]} */
    const all = await command([kind.list]);
    entries.set(all.sort((a, b) => b.since.localeCompare(a.since)));
  });
  return card([kind.title, action(kind.add, `${capitalised(kind.add)}…`, add, refresh, "")],
    entries.element);
}
