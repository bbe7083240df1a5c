// Builds elements. Strings become text nodes, and are never parsed.
import { explain } from "./api.js";

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Attribute */

const TOAST_MS = 6000;
const MAX_TOASTS = 3;

/** @param {Element} element @param {Child[]} children null and false are left out */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter(child => child || child === 0)
    .map(child => child instanceof Node ? child : String(child)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Attribute> | Child} [attributes] a function under `onNAME` is a listener
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  if (attributes && typeof attributes === "object" && !(attributes instanceof Node)) {
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name.slice(2), value);
      else if (value || value === 0 || value === "")
        element.setAttribute(name, value === true ? "" : String(value));
    }
  } else {
    children.unshift(attributes);
  }
  fill(element, ...children);
  return element;
}

/** @param {string} text @param {"good" | "bad"} [tone] */
export function toast(text, tone = "good") {
  const toasts = /** @type {HTMLElement} */ (document.getElementById("toasts"));
  const element = h("p", { class: `notice ${tone}` }, text);
  toasts.append(element);
  if (toasts.children.length > MAX_TOASTS) toasts.children[0].remove();
  setTimeout(() => element.remove(), tone === "bad" ? 2 * TOAST_MS : TOAST_MS);
}

/**
 * It ignores presses while `act` runs, and shows a failure. It is not disabled meanwhile, which
 * would lose the keyboard's focus.
 * @param {string} label @param {() => unknown} act @param {string} [classes]
 */
export function button(label, act, classes) {
  const element = h("button", { type: "button", class: classes }, label);
  element.onclick = async () => {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    try {
      await act();
    } catch (error) {
      toast(explain(error), "bad");
    }
    element.removeAttribute("aria-busy");
  };
  return element;
}

/** @param {Child[]} children */
export function row(...children) {
  return h("div", { class: "row" }, ...children);
}

/** @param {string | [string, ...Child[]]} title with any buttons @param {Child[]} children */
export function card(title, ...children) {
  const [text, ...buttons] = Array.isArray(title) ? title : [title];
  return h("section", { class: "card", "aria-label": text || null },
    text && h("div", { class: "row spread" }, h("h2", text), row(...buttons)), ...children);
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return control.matches("[type=checkbox]")
    ? h("label", { class: "field check" }, control, h("span", label))
    : h("label", { class: "field" }, h("span", label), control);
}

/** @param {(string | string[])[]} options values, or pairs with a label @param {string} [value] */
export function select(options, value) {
  return h("select", ...options.map(option => {
    const [own, label] = Array.isArray(option) ? option : [option, option];
    return h("option", { value: own, selected: own === value }, label);
  }));
}

/** @param {Record<string, Attribute>} [attributes] */
export function input(attributes) {
  return h("input", { autocomplete: "off", autocapitalize: "off", ...attributes });
}

/** @param {string} text @param {string} [tone] good, warn or bad */
export function badge(text, tone = "note") {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {Child[]} children */
export function note(...children) {
  return h("p", { class: "note" }, ...children);
}

/** @param {Child} text */
export function mono(text) {
  return h("span", { class: "mono" }, text);
}

/**
 * Those without a value are left out.
 * @param {[string, Child][]} pairs
 */
export function facts(pairs) {
  return h("dl", { class: "facts" }, ...pairs.filter(([, value]) => value || value === 0)
    .flatMap(([label, value]) => [h("dt", label), h("dd", value)]));
}

/** @type {Map<string, Promise<unknown>>} */
const loaded = new Map();

/** @param {string} url @param {HTMLElement} element */
function loadOnce(url, element) {
  const promise = loaded.get(url) || new Promise((resolve, reject) => {
    element.onload = resolve;
    element.onerror = () => {
      loaded.delete(url);
      element.remove();
      reject(new Error(`${url} could not be loaded`));
    };
    document.head.append(element);
  });
  loaded.set(url, promise);
  return promise;
}

/** @param {string} url */
export function loadScript(url) {
  return loadOnce(url, h("script", { src: url }));
}

/** @param {string} url */
export function loadStyle(url) {
  return loadOnce(url, h("link", { rel: "stylesheet", href: url }));
}
