// The switch that says who may join, for stopping a raid.
import { command } from "./api.js";
import { badge, card, fill, h, note, row } from "./dom.js";
import { time } from "./format.js";
import { LIST_SECONDS, action } from "./lists.js";
import { may } from "./session.js";

const CHOICES = [
  ["everyone", "Everyone", "Everyone who is not banned may join."],
  ["known", "Known players", "Newcomers are refused, unless they are on the allow list."],
  ["listed", "Allow list only", "Only staff and those on the allow list may join."],
];

/** @param {import("./page.js").Page} page */
export function admissionCard(page) {
  if (!may("admit")) return "";
  const state = h("span"), about = note();
  /** @param {string[]} choice */
  const choose = ([word, label, text]) => action("admit", label, () => ({
    title: "Change who may join?",
    text,
    verb: "Change",
    run: () => command(["admit", word]),
  }), () => refresh(), "") || h("span");
  const buttons = CHOICES.map(choose);
  const reset = choose(["default", "Follow server.conf", "The settings decide again."]);

  const refresh = page.poll(LIST_SECONDS, async () => {
    /** @type {{admit: string, source: string, by: string, since: string}} */
    const now = await command(["admit"]);
    const chosen = CHOICES.findIndex(([word]) => word === now.admit);
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", String(index === chosen)));
    reset.hidden = now.source !== "command";
    fill(state, chosen ? badge("Restricted", "warn") : badge("Open", "good"));
    fill(about, CHOICES[chosen][2], !reset.hidden && ` Set by ${now.by} on ${time(now.since)}.`);
  });
  return card(["Who may join", state], row(...buttons, reset), about);
}
