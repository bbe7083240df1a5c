// The game's chat as it happens, with joins and leaves.
import { command, explain } from "../lib/api.js";
import { card, h, input, toast } from "../lib/dom.js";
import { clock, stamp } from "../lib/format.js";
import { follow, lines } from "../lib/lines.js";
import { playerLink } from "../lib/lists.js";
import { may } from "../lib/session.js";

/** @param {import("../lib/events.js").ServerEvent} event */
function describe({ kind, time, name, text }) {
  const when = stamp(time, clock(time));
  const who = name && may("players") ? playerLink(name) : name;
  if (kind !== "chat")
    return h("div", { class: "note" }, when, who, kind === "join" ? " joined" : " left");
  // bdi keeps right-to-left text from moving the name.
  return name ? h("div", when, h("strong", who), " ", h("bdi", text))
    : h("div", { class: "warn" }, when, h("bdi", text));
}

function sayForm() {
  const label = "Say to everyone, as the server";
  const text = input({ required: true, placeholder: label, "aria-label": label });
  const form = h("form", { class: "prompt" }, text, h("button", { class: "primary" }, "Say"));
  form.onsubmit = event => {
    event.preventDefault();
    const said = text.value;
    text.value = "";
    command(["say", said]).catch(error => {
      text.value = text.value || said;
      toast(explain(error), "bad");
    });
  };
  return form;
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  const view = lines("Chat", "Nothing has been said yet.");
  page.root.append(card("", view.element, may("say") && sayForm()));
  follow(page, ["chat", "join", "leave"], view, describe);
}
