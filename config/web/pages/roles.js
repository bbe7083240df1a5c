// The roles. #/roles/NAME shows who has one, and what it allows.
import { command } from "../lib/api.js";
import { badge, card, fill, h, input, mono, note, row, select } from "../lib/dom.js";
import { LIST_SECONDS, action, capitalised, playerLink } from "../lib/lists.js";
import { may } from "../lib/session.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} Role
 * @property {string} role
 * @property {string | null} base
 * @property {boolean} built_in
 * @property {string[]} permissions
 * @property {string[]} granted
 * @property {string[]} revoked
 */
/** @typedef {{permission: string, help: string, allowed: boolean, own: boolean}} Permission */

/** @param {string} role */
function roleLink(role) {
  return h("a", { href: `#/roles/${encodeURIComponent(role)}` }, role);
}

/** @param {import("../lib/page.js").Page} page */
function showAll(page) {
  /** @param {Role} each */
  const remove = ({ role }) => action("role delete", "Delete", () => ({
    title: `Delete the role ${role}?`,
    verb: "Delete",
    danger: true,
    run: () => command(["role", "delete", role]),
  }), refresh, "small danger");
  /** @type {import("../lib/table.js").Table<Role>} */
  const roles = table({
    columns: [
      { title: "Role", cell: each => row(roleLink(each.role), each.built_in && badge("built in")) },
      { title: "Based on", cell: each => each.base },
      { title: "Permissions", cell: each => each.permissions.length },
      {
        title: "Changes",
        cell: ({ granted, revoked }) => granted.length + revoked.length > 0 && row(
          ...granted.map(name => badge(`+ ${name}`, "good")),
          ...revoked.map(name => badge(`− ${name}`, "bad"))),
      },
      may("role delete") && { title: "", cell: each => !each.built_in && row(remove(each)) },
    ],
    empty: "There are no roles.",
  });
  /** @type {Role[]} */
  let all = [];
  const refresh = page.poll(LIST_SECONDS, async () => {
    all = await command(["role", "list"]);
    roles.set(all);
  });
  page.refreshOn(["roles"], refresh);
  fill(page.actions, action("role create", "New role…", () => {
    const name = input({ required: true }), base = select(all.map(each => each.role), "player");
    return {
      title: "New role",
      verb: "Create",
      fields: { "Name": name, "Based on": base },
      run: () => command(["role", "create", name.value, base.value]),
    };
  }, refresh, "primary"));
  page.root.append(card("", roles.element));
}

/** @param {import("../lib/page.js").Page} page @param {string} name */
function showOne(page, name) {
  /** @param {string} verb @param {Permission} each */
  const change = (verb, each) => action(`role ${verb}`, capitalised(verb), () => ({
    title: `${capitalised(verb)} ${each.permission}?`,
    text: `It applies at once to everyone who is ${name}, or has a role based on it.`,
    verb: capitalised(verb),
    danger: verb === "revoke",
    run: () => command(["role", verb, name, each.permission]),
  }), refresh);
  /** @type {import("../lib/table.js").Table<Permission>} */
  const permissions = table({
    columns: [
      { title: "Permission", cell: each => mono(each.permission) },
      { title: "Allows", cell: each => each.help },
      { title: "Has it", cell: each => each.allowed ? badge("yes", "good") : badge("no") },
      may("role grant") && name !== "admin" && {
        title: "",
        cell: each => row(each.own && change("reset", each),
          change(each.allowed ? "revoke" : "grant", each)),
      },
    ],
    empty: "There are no permissions.",
  });
  /** @type {import("../lib/table.js").Table<string>} */
  const members = table({
    columns: [{ title: "Name", cell: each => playerLink(each) }],
    empty: name === "player" ? "Everyone who has no other role." : "Nobody has this role.",
  });
  const base = note();
  const refresh = page.poll(LIST_SECONDS, async () => {
    /** @type {[Role & {members: string[]}, Permission[]]} */
    const [role, known] = await Promise.all([
      command(["role", "show", name]), command(["permissions"]),
    ]);
    base.textContent = role.base && `Based on ${role.base}`;
    members.set(role.members);
    permissions.set(known.map(each => ({
      ...each,
      allowed: role.permissions.includes(each.permission),
      own: [...role.granted, ...role.revoked].includes(each.permission),
    })));
  });
  const assign = action("role assign", "Add…", () => {
    const player = input({ required: true });
    return {
      title: `Make someone ${name}`,
      verb: "Add",
      fields: { Player: player },
      run: () => command(["role", "assign", player.value, name]),
    };
  }, refresh, "");
  page.refreshOn(["roles"], refresh);
  page.heading.textContent = `Role: ${name}`;
  page.root.append(card(["Members", assign], members.element),
    card(["Permissions", base], permissions.element));
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  if (page.path.length) showOne(page, page.path[0]);
  else showAll(page);
}
