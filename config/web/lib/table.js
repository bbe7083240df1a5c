// A table that sorts, filters, and shows a long list a part at a time.
import { button, h, input, row } from "./dom.js";
import { count } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title empty for a column of buttons
 * @property {(row: Row) => import("./dom.js").Child} cell
 * @property {(row: Row) => string | number} [sort]
 */

/**
 * @template Row
 * @typedef {object} Options
 * @property {(Column<Row> | false)[]} columns
 * @property {string} empty what it says without rows
 * @property {(row: Row) => string} [search] the text that the filter looks in
 * @property {(row: Row) => string} [key] what stays the same while a row's cells change
 */

/**
 * @template Row
 * @typedef {{element: HTMLElement, set: (rows: Row[]) => void}} Table
 */

const PAGE_ROWS = 50;
const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {string | number} a @param {string | number} b */
function compare(a, b) {
  return typeof a === "number" ? a - Number(b) : collator.compare(a, String(b));
}

/**
 * Leaves alone what has not changed, so that the focus and selected text outlast a refresh.
 * @param {HTMLElement} body @param {HTMLElement[]} rows
 */
function updateRows(body, rows) {
  const old = new Map([...body.children].map(line => [line.getAttribute("data-key"), line]));
  const wanted = rows.map(line => {
    const key = line.getAttribute("data-key"), kept = old.get(key);
    if (!kept) return line;
    old.delete(key);
    [...line.children].forEach((cell, index) => {
      if (!cell.isEqualNode(kept.children[index])) kept.children[index].replaceWith(cell);
    });
    return kept;
  });
  for (const line of [...body.children]) if (!wanted.includes(line)) line.remove();
  wanted.forEach((line, index) => {
    if (body.children[index] !== line) body.insertBefore(line, body.children[index] || null);
  });
}

/**
 * @template Row
 * @param {Options<Row>} options
 * @returns {Table<Row>}
 */
export function table({ columns: given, empty, search, key = each => JSON.stringify(each) }) {
  const columns = given.flatMap(column => column ? [column] : []);
  /** @type {Row[]} */
  let rows = [];
  let first = 0, sorted = -1, direction = 1;

  /** @param {number} index */
  function sortBy(index) {
    direction = sorted === index ? -direction : 1;
    sorted = index;
    const order = direction > 0 ? "ascending" : "descending";
    heads.forEach((head, at) => {
      if (columns[at].sort) head.setAttribute("aria-sort", at === index ? order : "none");
    });
    showFrom(0);
  }

  const heads = columns.map(({ title, sort }, index) => sort
    ? h("th", { scope: "col", "aria-sort": "none" }, button(title, () => sortBy(index)))
    : h("th", { scope: "col", "aria-label": title ? null : "Actions" }, title));
  const filter = input({
    type: "search", placeholder: "Filter", "aria-label": "Filter", hidden: !search,
    oninput: () => showFrom(0),
  });
  const range = h("span", { class: "note" });
  const previous = button("Previous", () => showFrom(first - PAGE_ROWS), "small");
  const next = button("Next", () => showFrom(first + PAGE_ROWS), "small");
  const bar = h("div", { class: "row spread", hidden: true }, filter, row(range, previous, next));
  const body = h("tbody");
  const grid = h("div", { class: "scroll", hidden: true },
    h("table", h("thead", h("tr", ...heads)), body));
  const nothing = h("p", { class: "empty" }, "Loading…");

  /** @param {number} wanted the index of the first row */
  function showFrom(wanted) {
    const text = filter.value.trim().toLowerCase();
    const found = rows.filter(each => !search || search(each).toLowerCase().includes(text));
    const by = sorted >= 0 && columns[sorted].sort;
    if (by) found.sort((a, b) => direction * compare(by(a), by(b)));
    first = Math.max(0, Math.min(wanted, (Math.ceil(found.length / PAGE_ROWS) - 1) * PAGE_ROWS));
    const shown = found.slice(first, first + PAGE_ROWS), paged = found.length > PAGE_ROWS;
    updateRows(body, shown.map(each => h("tr", { "data-key": key(each) },
      ...columns.map(({ title, cell }) => h("td", { "data-title": title }, cell(each))))));
    range.textContent = `${count(first + 1)}–${count(first + shown.length)} of ` +
      count(found.length);
    range.hidden = previous.hidden = next.hidden = !paged;
    previous.disabled = first === 0;
    next.disabled = first + PAGE_ROWS >= found.length;
    bar.hidden = !paged && !(search && rows.length);
    grid.hidden = !shown.length;
    nothing.hidden = shown.length > 0;
    nothing.textContent = rows.length ? "Nothing matches the filter." : empty;
  }

  return {
    element: h("div", { class: "table" }, bar, grid, nothing),
    set(latest) {
      rows = latest;
      showFrom(first);
    },
  };
}
