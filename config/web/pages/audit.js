// What staff did, newest first.
import { command } from "../lib/api.js";
import { badge, card, input, mono, note, select } from "../lib/dom.js";
import { count, stamp } from "../lib/format.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} Entry
 * @property {string} time
 * @property {string} who
 * @property {string} action
 * @property {string} outcome
 * @property {string} [server]
 */

const SPANS = [["1h", "Last hour"], ["1d", "Last day"], ["7d", "Last 7 days"],
  ["30d", "Last 30 days"], ["365d", "Last year"]];
/** What the command gives at most. */
const MAX_ENTRIES = 1000;

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  const span = select(SPANS, "7d");
  const who = input({ type: "search", placeholder: "Only by name", "aria-label": "Only by name" });
  const cut = note(`These are the latest ${count(MAX_ENTRIES)}. Give a name to look further back.`);
  /** @type {import("../lib/table.js").Table<Entry>} */
  const entries = table({
    columns: [
      { title: "When", cell: each => stamp(each.time) },
      { title: "Who", cell: each => each.server ? `${each.who} on ${each.server}` : each.who },
      { title: "Action", cell: each => mono(each.action) },
      {
        title: "Outcome",
        cell: ({ outcome }) => badge(outcome, outcome === "done" ? "good" : "warn"),
      },
    ],
    empty: "Nothing was done in this time.",
    search: each => `${each.who} ${each.action} ${each.outcome} ${each.server || ""}`,
  });
  const refresh = page.poll(0, async () => {
    /** @type {Entry[]} */
    const all = await command(["audit", span.value, who.value.trim()]);
    cut.hidden = all.length < MAX_ENTRIES;
    entries.set(all.reverse());
  });
  cut.hidden = true;
  span.setAttribute("aria-label", "Span");
  span.onchange = who.onchange = refresh;
  page.refreshOn(["audit"], refresh);
  page.actions.append(who, span);
  page.root.append(card("", entries.element, cut));
}
