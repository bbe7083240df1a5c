// The servers that share this one's accounts.
import { command } from "../lib/api.js";
import { badge, card, h, input, mono, note, row } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { action } from "../lib/lists.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} Member
 * @property {string} name
 * @property {boolean} up
 * @property {boolean} draining
 * @property {number} players
 * @property {number} places
 * @property {string} address
 * @property {string | null} group
 * @property {string} inventory_group
 * @property {string} version
 */

const POLL_SECONDS = 15;

/** @param {Member} member */
function state({ up, draining }) {
  return !up ? badge("down", "bad") : draining ? badge("draining", "warn") : badge("up", "good");
}

/** @param {Member} member */
function send({ name }) {
  const player = input({ required: true });
  return {
    title: `Send a player to ${name}`,
    verb: "Send",
    fields: { Player: player },
    run: () => command(["cluster", "send", player.value, name]),
    done: "They have arrived.",
  };
}

/** @param {import("../lib/page.js").Page} page */
export async function show(page) {
  const { cluster_name: own } = await command(["status"]);
  if (!own) {
    page.root.append(card("", h("p", { class: "empty" }, "This server runs alone.")),
      note("Servers that have the same ", h("code", "cluster.database"),
        " in server.conf share their accounts, and players can move between them."));
    return;
  }
  /** @type {import("../lib/table.js").Table<Member>} */
  const members = table({
    columns: [
      {
        title: "Server",
        cell: each => row(h("strong", each.name), each.name === own && badge("this one")),
        sort: each => each.name,
      },
      { title: "State", cell: state },
      {
        title: "Players",
        cell: each => `${count(each.players)} of ${count(each.places)}`,
        sort: each => each.players,
      },
      { title: "Address", cell: each => mono(each.address) },
      { title: "Group", cell: each => each.group },
      { title: "Inventories", cell: each => each.inventory_group },
      { title: "Version", cell: each => each.version },
      {
        title: "",
        cell: each => each.up && each.name !== own &&
          row(action("cluster send", "Send a player", () => send(each), refresh)),
      },
    ],
    empty: "No server has joined the cluster yet.",
    key: each => each.name,
  });
  const refresh = page.poll(POLL_SECONDS,
    async () => members.set(await command(["cluster", "list"])));
  page.root.append(card("", members.element));
}
