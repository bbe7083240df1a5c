// The settings in force, and where each comes from.
import { command } from "../lib/api.js";
import { badge, button, card, field, fill, h, input, mono, note } from "../lib/dom.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} Setting
 * @property {string} key
 * @property {string} value
 * @property {string} default
 * @property {string} source
 * @property {boolean} live
 * @property {string} help
 */

/** @param {{changed: string[], needs_restart: string[], overridden: string[]}} reloaded */
function describe({ changed, needs_restart: later, overridden }) {
  /** @param {string} label @param {string[]} keys */
  const line = (label, keys) => keys.length > 0 && h("p", `${label}: `, mono(keys.join(", ")));
  return [
    line("Changed", changed) || h("p", "Nothing in force has changed."),
    line("These need a restart", later),
    line("These are overridden", overridden),
  ];
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  const outcome = h("div", { class: "notice good", role: "status", hidden: true });
  const onlyChanged = input({ type: "checkbox" });
  /** @type {import("../lib/table.js").Table<Setting>} */
  const settings = table({
    columns: [
      { title: "Setting", cell: each => h("div", h("strong", mono(each.key)), note(each.help)) },
      {
        title: "Value",
        cell: each => h("div", each.value ? mono(each.value) : note("empty"),
          each.value !== each.default && each.default && note("default ", mono(each.default))),
      },
      {
        title: "From",
        cell: each => badge(each.source, each.value === each.default ? "note" : "good"),
      },
      { title: "Changes at", cell: each => each.live ? "reload" : "restart" },
    ],
    empty: "All settings have their defaults.",
    search: each => `${each.key} ${each.value} ${each.help}`,
  });
  const refresh = page.poll(0, async () => {
    /** @type {Setting[]} */
    const all = await command(["settings"]);
    settings.set(all.filter(each => !onlyChanged.checked || each.value !== each.default));
  });
  onlyChanged.onchange = refresh;
  page.actions.append(field("Hide defaults", onlyChanged));
  page.actions.append(button("Reload server.conf", async () => {
    outcome.hidden = true;
    fill(outcome, ...describe(await command(["reload"])));
    outcome.hidden = false;
    await refresh();
  }, "primary"));
  page.root.append(outcome, card("", settings.element));
}
