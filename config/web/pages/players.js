// Who is online, and who has been. #/players/NAME is one player's page.
import { admissionCard } from "../lib/admission.js";
import { command } from "../lib/api.js";
import { badge, card, h, input, mono, row } from "../lib/dom.js";
import { ago, count, position, stamp } from "../lib/format.js";
import { playerLink } from "../lib/lists.js";
import { ban, kick, mute } from "../lib/moderation.js";
import { may } from "../lib/session.js";
import { table } from "../lib/table.js";
import { showPlayer } from "./player.js";

/**
 * @typedef {object} Online
 * @property {string} name
 * @property {string} key
 * @property {string} world
 * @property {number[]} position
 * @property {string | null} address
 * @property {number} ping_ms
 */
/** @typedef {{name: string, key: string, last_seen: string, online: boolean}} Seen */

const POLL_SECONDS = 15;
const TYPING_MS = 300;

/** @param {import("../lib/page.js").Page} page */
function onlineCard(page) {
  const total = h("span", { class: "note" });
  /** @type {import("../lib/table.js").Table<Online>} */
  const players = table({
    columns: [
      { title: "Name", cell: each => playerLink(each.name), sort: each => each.name },
      { title: "World", cell: each => each.world, sort: each => each.world },
      { title: "Position", cell: each => each.position && position(each.position) },
      {
        title: "Address",
        cell: each => each.address && mono(each.address),
        sort: each => each.address || "",
      },
      { title: "Ping", cell: each => `${each.ping_ms} ms`, sort: each => each.ping_ms },
      may("kick") && {
        title: "",
        cell: each => row(kick(each, refresh), mute(each, refresh), ban(each, refresh)),
      },
    ],
    empty: "Nobody is online.",
    search: each => `${each.name} ${each.world} ${each.address} ${each.key}`,
    key: each => `${each.key} ${each.name}`,
  });
  const refresh = page.poll(POLL_SECONDS, async () => {
    /** @type {Online[]} */
    const all = await command(["players"]);
    total.textContent = `${count(all.length)} ${all.length === 1 ? "player" : "players"}`;
    players.set(all);
  });
  page.refreshOn(["join", "leave"], refresh);
  return card(["Online", total], players.element);
}

/** @param {import("../lib/page.js").Page} page */
function seenCard(page) {
  const search = input({ type: "search", placeholder: "Find anyone", "aria-label": "Find anyone" });
  /** @type {import("../lib/table.js").Table<Seen>} */
  const seen = table({
    columns: [
      { title: "Name", cell: each => playerLink(each.name, each.key) },
      {
        title: "Last seen",
        cell: each => each.online ? badge("online", "good")
          : each.last_seen && stamp(each.last_seen, ago(each.last_seen)),
      },
    ],
    empty: "Nobody was found.",
  });
  const refresh = page.poll(60, async () => seen.set(await command(["seen", search.value.trim()])));
  let timer = 0;
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_MS);
  };
  return card(["Seen lately", search], seen.element);
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  if (page.path.length) showPlayer(page, page.path[0]);
  else page.root.append(admissionCard(page), onlineCard(page), may("seen") ? seenCard(page) : "");
}
