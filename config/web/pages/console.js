// Runs any command that the role allows, with completion and a history.
import { command, explain, post } from "../lib/api.js";
import { complete } from "../lib/completion.js";
import { card, fill, h, input, select } from "../lib/dom.js";
import { lines } from "../lib/lines.js";
import { may } from "../lib/session.js";

/** @typedef {import("../lib/completion.js").Completion} Completion */

// These outlast a visit to another page, but are not stored: answers may hold secrets.
const view = lines("Answers",
  "Type a command, or help for a list. Tab completes it, and ↑ brings back earlier ones.");
/** @type {string[]} */
const earlier = [];

/** @param {string} line @param {string} world */
async function run(line, world) {
  const answer = h("pre", { class: "note" }, "Running…");
  view.add(h("div", h("strong", { class: "good" }, `${world}> ${line}`), answer));
  view.toEnd();
  try {
    const { text } = await post("/api/v1/command", { line, world: world || undefined, text: true });
    answer.textContent = text.trimEnd() || "Done.";
    answer.className = "";
  } catch (error) {
    answer.textContent = explain(error);
    answer.className = "bad";
  }
  view.toEnd();
}

/** @param {HTMLInputElement} line */
function completionList(line) {
  const element = h("div", {
    id: "completions", class: "completions", role: "listbox", "aria-label": "Completions",
    tabindex: -1, hidden: true, onmousedown: event => event.preventDefault(),
  });
  /** @type {Completion[]} */
  let found = [];
  let chosen = -1, latest = 0;

  /** @param {Completion[]} completions @param {number} index */
  function set(completions, index) {
    latest++;
    [found, chosen] = [completions, index];
    fill(element, ...found.map((each, at) => h("div", {
      id: `completion-${at}`, role: "option", "aria-selected": String(at === chosen),
      "aria-disabled": String(!each.line), onclick: () => take(each),
    }, h("code", each.label), " ", h("span", { class: "note" }, each.help))));
    element.hidden = !found.length;
    line.setAttribute("aria-expanded", String(!element.hidden));
    line.setAttribute("aria-activedescendant", chosen < 0 ? "" : `completion-${chosen}`);
    if (chosen >= 0) element.children[chosen].scrollIntoView({ block: "nearest" });
  }

  async function update() {
    const own = ++latest, completions = await complete(line.value);
    if (own === latest) set(completions, -1);
  }

  /** @param {Completion | undefined} completion */
  function take(completion) {
    if (!completion || !completion.line) return false;
    line.value = completion.line;
    set([], -1);
    update();
    return true;
  }

  /**
   * Whether the key was the list's.
   * @param {KeyboardEvent} event
   */
  function press({ key, shiftKey }) {
    if (!found.length) return false;
    if (key === "Tab" && !shiftKey) return take(found[chosen] || found.find(each => each.line));
    if (key === "Enter") return take(found[chosen]);
    if (key === "Escape") set([], -1);
    else if (key === "ArrowDown") set(found, (chosen + 1) % found.length);
    else if (key === "ArrowUp") set(found, (chosen > 0 ? chosen : found.length) - 1);
    else return false;
    return true;
  }

  line.oninput = update;
  line.onblur = () => set([], -1);
  return { element, press, close: () => set([], -1) };
}

/** @param {import("../lib/page.js").Page} page */
function worldChoice(page) {
  const world = select([["", "Default world"]]);
  world.setAttribute("aria-label", "World");
  if (may("world list")) {
    page.actions.append(world);
    page.poll(0, async () => {
      /** @type {{name: string}[]} */
      const worlds = await command(["world", "list"]);
      for (const { name } of worlds)
        if (![...world.options].some(option => option.value === name)) world.add(h("option", name));
    });
  }
  return world;
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  const line = input({
    class: "mono", role: "combobox", spellcheck: "false", placeholder: "Command",
    "aria-label": "Command", "aria-controls": "completions", "aria-autocomplete": "list",
    "aria-expanded": "false",
  });
  const list = completionList(line), world = worldChoice(page);
  const form = h("form", { class: "prompt" }, list.element, line,
    h("button", { class: "primary" }, "Run"));
  let recalled = earlier.length;

  line.onkeydown = event => {
    if (list.press(event)) return event.preventDefault();
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    recalled = Math.max(0, Math.min(earlier.length, recalled + (event.key === "ArrowUp" ? -1 : 1)));
    line.value = earlier[recalled] || "";
  };
  form.onsubmit = event => {
    event.preventDefault();
    const typed = line.value.trim().replace(/^\//, "");
    if (!typed) return;
    if (earlier[earlier.length - 1] !== typed) earlier.push(typed);
    recalled = earlier.length;
    line.value = "";
    list.close();
    run(typed, world.value);
  };
  view.element.classList.add("mono");
  page.root.append(card("", view.element, form));
  view.toEnd();
  line.focus();
}
