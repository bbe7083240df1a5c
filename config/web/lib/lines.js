// Scrolling lines of text, as chat, the log and the console have.
import { command } from "./api.js";
import { h } from "./dom.js";

/** @typedef {import("./events.js").ServerEvent} ServerEvent */

const MAX_LINES = 1000;
const NEAR_END_PX = 40;

/**
 * It follows the end unless the reader has scrolled up.
 * @param {string} label
 * @param {string} empty
 */
export function lines(label, empty) {
  const element = h("div",
    { class: "lines", role: "log", tabindex: 0, "aria-label": label, "data-empty": empty });
  let measured = false;

  function toEnd() {
    element.scrollTop = element.scrollHeight;
  }

  /** @param {HTMLElement} line */
  function add(line) {
    // Measuring lays out the page, so a burst of lines does it once.
    if (!measured) {
      const follows = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      measured = true;
      requestAnimationFrame(() => {
        measured = false;
        if (follows) toEnd();
      });
    }
    element.append(line);
    if (element.children.length > MAX_LINES) element.children[0].remove();
  }

  return { element, add, toEnd };
}

/**
 * Shows the recent events of these kinds, and then new ones.
 * @param {import("./page.js").Page} page
 * @param {string[]} kinds
 * @param {ReturnType<typeof lines>} view
 * @param {(event: ServerEvent) => HTMLElement} describe
 */
export function follow(page, kinds, view, describe) {
  let following = false;
  page.poll(0, async () => {
    if (following) return;
    /** @type {{events: ServerEvent[], last: string}} */
    const { events, last } = await command(["events", ...kinds]);
    following = true;
    for (const event of events) view.add(describe(event));
    page.on([...kinds, "missed"], event => view.add(event.kind === "missed"
      ? h("div", { class: "warn" }, "Some lines may be missing here.") : describe(event)), last);
  });
}
