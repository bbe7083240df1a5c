// Tokens for programs, and people's logins.
import { command } from "../lib/api.js";
import { ask, showSecret } from "../lib/dialog.js";
import { badge, button, card, h, input, note, row, select } from "../lib/dom.js";
import { stamp } from "../lib/format.js";
import { LIST_SECONDS, action, endOf } from "../lib/lists.js";
import { may } from "../lib/session.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} Token
 * @property {string} id
 * @property {string} name
 * @property {string} kind
 * @property {string} role
 * @property {string} by
 * @property {string} since
 * @property {string} until
 */

const DURATIONS = [["1d", "1 day"], ["7d", "7 days"], ["30d", "30 days"], ["90d", "90 days"],
  ["365d", "1 year"]];

/** @param {() => unknown} refresh */
async function create(refresh) {
  /** @type {{role: string}[]} */
  const roles = may("role list") ? await command(["role", "list"]) : [];
  const role = roles.length ? select(roles.map(each => each.role), "player")
    : input({ required: true });
  const name = input({ required: true }), duration = select(DURATIONS, "90d");
  let token = "";
  const made = await ask({
    title: "New token",
    verb: "Create",
    fields: { Name: name, Role: role, Duration: duration },
    run: async () =>
      ({ token } = await command(["token", "create", name.value, role.value, duration.value])),
  });
  if (!made) return;
  refresh();
  await showSecret(`The token ${name.value}`, "Copy it now: the server keeps only a hash.", token);
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  /** @param {Token} token */
  const revoke = ({ id, name, kind }) => action("token revoke", "Revoke", () => ({
    title: `Revoke the ${kind} of ${name}?`,
    text: "It stops working at once.",
    verb: "Revoke",
    danger: true,
    run: () => command(["token", "revoke", id]),
  }), refresh, "small danger");
  /** @type {import("../lib/table.js").Table<Token>} */
  const tokens = table({
    columns: [
      { title: "Name", cell: each => h("strong", each.name), sort: each => each.name },
      { title: "Kind", cell: each => badge(each.kind), sort: each => each.kind },
      { title: "Role", cell: each => each.role },
      { title: "By", cell: each => each.by },
      { title: "Made", cell: each => stamp(each.since), sort: each => each.since },
      { title: "Ends", cell: each => endOf(each.until), sort: each => each.until },
      { title: "", cell: each => row(revoke(each)) },
    ],
    empty: "There are no tokens.",
    search: each => `${each.name} ${each.kind} ${each.role} ${each.by}`,
  });
  const refresh = page.poll(LIST_SECONDS, async () => tokens.set(await command(["token", "list"])));
  page.actions.append(button("New token…", () => create(refresh), "primary"));
  page.root.append(card("", tokens.element), note("A program sends its token as ",
    h("code", "Authorization: Bearer TOKEN"), ". The API is described in ",
    h("a", { href: "/api/v1/openapi.json" }, "openapi.json"), "."));
}
