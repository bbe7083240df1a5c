// The daemon's log as it is written.
import { card, h, input, select } from "../lib/dom.js";
import { clock, stamp } from "../lib/format.js";
import { follow, lines } from "../lib/lines.js";

const TONES = new Map([["debug", "note"], ["warning", "warn"], ["error", "bad"]]);

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  const view = lines("Log", "Nothing has been logged yet.");
  const filter = input({ type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const level = select([["", "All levels"], [".warn, .bad", "Warnings"], [".bad", "Errors"]]);

  /** @param {HTMLElement} line */
  function filtered(line) {
    line.hidden = !line.matches(level.value || "*") ||
      !String(line.textContent).toLowerCase().includes(filter.value.toLowerCase());
    return line;
  }

  filter.oninput = level.onchange = () => {
    view.element.querySelectorAll("div").forEach(filtered);
    view.toEnd();
  };
  level.setAttribute("aria-label", "Level");
  view.element.classList.add("mono", "tall");
  page.actions.append(filter, level);
  page.root.append(card("", view.element));
  follow(page, ["log"], view, event => filtered(h("div", { class: TONES.get(event.level) },
    stamp(event.time, clock(event.time)), TONES.has(event.level) && `${event.level}: `,
    event.text)));
}
