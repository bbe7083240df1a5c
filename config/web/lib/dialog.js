// Modal questions and forms.
import { explain } from "./api.js";
import { button, field, h, toast } from "./dom.js";

export { toast };

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {import("./dom.js").Child} [text]
 * @property {string} verb the label of the button that does it
 * @property {boolean} [danger]
 * @property {Record<string, HTMLElement>} [fields] by their labels
 * @property {() => Promise<unknown>} [run] if it fails, the dialog stays and says why
 * @property {string} [done] is said once it has run
 */

/** @param {string} title @param {HTMLElement} content @returns {Promise<boolean>} */
function open(title, content) {
  const dialog = h("dialog", { "aria-label": title }, content);
  const close = () => dialog.close();
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", close);
  return new Promise(resolve => dialog.addEventListener("close", () => {
    removeEventListener("hashchange", close);
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

/** @param {HTMLElement} content @param {string} answer */
function close(content, answer) {
  /** @type {HTMLDialogElement} */ (content.parentElement).close(answer);
}

/**
 * Whether it was done. Cancel has the focus unless there are fields.
 * @param {Question} question
 */
export function ask({ title, text, verb, danger, fields = {}, run, done }) {
  const problem = h("p", { class: "notice bad", role: "alert", hidden: true });
  const submit = h("button", { class: danger ? "primary danger" : "primary" }, verb);
  const form = h("form", { class: "stack" }, h("h2", title), text && h("p", text),
    ...Object.entries(fields).map(([label, control]) => field(label, control)), problem);
  form.append(h("div", { class: "row buttons" }, button("Cancel", () => close(form, "")), submit));
  form.onsubmit = async event => {
    event.preventDefault();
    if (submit.hasAttribute("aria-busy")) return;
    submit.setAttribute("aria-busy", "true");
    try {
      if (run) await run();
      if (done) toast(done);
      close(form, "yes");
    } catch (error) {
      if (!form.isConnected) toast(explain(error), "bad");
      problem.textContent = explain(error);
      problem.hidden = false;
    }
    submit.removeAttribute("aria-busy");
  };
  return open(title, form);
}

/**
 * For what is destructive.
 * @param {string} title
 * @param {string} text
 * @param {string} verb
 */
export function confirmed(title, text, verb) {
  return ask({ title, text, verb, danger: true });
}

/** @param {string} title @param {string} text @param {string} secret */
export function showSecret(title, text, secret) {
  const content = h("div", { class: "stack" }, h("h2", title), h("p", text),
    h("code", { class: "secret" }, secret));
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(secret);
    copy.textContent = "Copied";
  });
  content.append(h("div", { class: "row buttons" }, navigator.clipboard && copy,
    button("Done", () => close(content, ""), "primary")));
  return open(title, content);
}
