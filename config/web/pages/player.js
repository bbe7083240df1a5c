// One player, online or not: their record, warnings, notes and inventory.
import { command } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { badge, button, card, facts, fill, h, input, mono, row, select } from "../lib/dom.js";
import { ago, count, duration, stamp, time } from "../lib/format.js";
import { LIST_SECONDS, action, capitalised } from "../lib/lists.js";
import { addNote, ban, kick, mute, warn } from "../lib/moderation.js";
import { may } from "../lib/session.js";
import { table } from "../lib/table.js";

/** @typedef {import("../lib/page.js").Page} Page */
/** @typedef {import("../lib/lists.js").Listing} Listing */
/**
 * @typedef {object} Note
 * @property {number} id
 * @property {string} kind
 * @property {string} text
 * @property {string} by
 * @property {string} time
 * @property {boolean} seen
 */
/** @typedef {{inventory: string, slot: number, item: string, count: number, wear: number}} Stack */
/**
 * @typedef {object} Player
 * @property {string} name
 * @property {string} key
 * @property {string[]} names
 * @property {string} role
 * @property {boolean} online
 * @property {string | null} first_seen
 * @property {string | null} last_seen
 * @property {number} visits
 * @property {number} played_s
 * @property {Listing | null} ban
 * @property {Listing | null} mute
 * @property {{address: string, last_seen: string}[] | null} addresses
 * @property {Note[]} notes
 */

/** @param {Listing | null} listing */
function terms(listing) {
  return listing && h("span", { class: "bad" },
    `By ${listing.by}, ${listing.until ? `until ${time(listing.until)}` : "for ever"}`,
    listing.reason && `: ${listing.reason}`);
}

/** @param {Player} player */
function record(player) {
  const { addresses, first_seen: first, last_seen: last } = player;
  return facts([
    ["State", player.online ? badge("online", "good") : badge("offline")],
    ["Banned", terms(player.ban)],
    ["Muted", terms(player.mute)],
    ["Role", player.role],
    ["Other names", player.names.filter(name => name !== player.name).join(", ")],
    ["First seen", first && stamp(first)],
    ["Last seen", !player.online && last && stamp(last, ago(last))],
    ["Visits", `${count(player.visits)}, ${duration(player.played_s)} in all`],
    ["Addresses", addresses && addresses.length > 0 && h("div", ...addresses.map(each =>
      h("div", mono(each.address), h("span", { class: "note" }, ` ${ago(each.last_seen)}`))))],
    ["Key", mono(player.key)],
  ]);
}

/** @param {Player} player @param {"ban" | "mute"} kind @param {() => unknown} refresh */
function lift(player, kind, refresh) {
  const listing = player[kind], verb = capitalised(`un${kind}`);
  return listing && action(`un${kind}`, verb, () => ({
    title: `${verb} ${player.name}?`,
    text: kind === "ban" && "A ban of their address stays until it is lifted under Bans.",
    verb,
    run: () => command([`un${kind}`, listing.target]),
  }), refresh);
}

/** @param {Player} player @param {() => unknown} refresh */
function changeRole({ name, key, role }, refresh) {
  return may("role assign") && button("Change role", async () => {
    /** @type {{role: string}[]} */
    const roles = await command(["role", "list"]);
    const chosen = select(roles.map(each => each.role), role);
    const run = () => command(["role", "assign", key, chosen.value]);
    if (await ask({ title: `Role of ${name}`, verb: "Change", fields: { Role: chosen }, run }))
      await refresh();
  }, "small");
}

/** @param {Player} player */
async function download({ name, key }) {
  const text = JSON.stringify(await command(["player", "export", key]), null, 2);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: `${name}.json` }).click();
  URL.revokeObjectURL(href);
}

/** @param {Player} player */
function privacyButtons(player) {
  return [
    may("player export") && button("Export data", () => download(player), "small"),
    action("player erase", "Erase data", () => ({
      title: `Erase ${player.name}?`,
      text: "What the server knows of them is deleted, with their belongings. It cannot be undone.",
      verb: "Erase",
      danger: true,
      run: () => command(["player", "erase", player.key, "confirm"]),
      done: `${player.name} is erased.`,
    }), () => location.assign("#/players"), "small danger"),
  ];
}

/** @param {Page} page @param {string} id */
function recordCards(page, id) {
  const about = h("div"), buttons = row(), noteButtons = row();
  let key = id, state = "";
  /** @param {Note} each */
  const remove = each => action("unnote", "Delete", () => ({
    title: `Delete this ${each.kind}?`,
    text: each.text,
    verb: "Delete",
    danger: true,
    run: () => command(["unnote", key, each.id]),
  }), refresh);
  /** @type {import("../lib/table.js").Table<Note>} */
  const notes = table({
    columns: [
      { title: "Kind", cell: each => badge(each.kind, each.kind === "warning" ? "warn" : "note") },
      { title: "Text", cell: each => each.text },
      { title: "By", cell: each => each.by },
      { title: "When", cell: each => stamp(each.time) },
      { title: "", cell: each => row(remove(each)) },
    ],
    empty: "There are no warnings or notes.",
  });
  const cards = [card("Record", about, buttons),
    card(["Warnings and notes", noteButtons], notes.element)];
  for (const each of cards) each.hidden = true;

  const refresh = page.poll(LIST_SECONDS, async () => {
    /** @type {Player} */
    const player = await command(["whois", key]);
    key = player.key;
    page.heading.textContent = player.name;
    for (const each of cards) each.hidden = false;
    fill(about, record(player));
    notes.set(player.notes);
    // New buttons would lose the keyboard's focus.
    const now = JSON.stringify([player.name, player.online, player.role, player.ban, player.mute]);
    if (now === state) return;
    state = now;
    fill(page.actions, player.online && kick(player, refresh),
      lift(player, "mute", refresh) || mute(player, refresh),
      lift(player, "ban", refresh) || ban(player, refresh));
    fill(buttons, changeRole(player, refresh), ...privacyButtons(player));
    fill(noteButtons, warn(player, refresh), addNote(player, refresh));
  });
  page.refreshOn(["join", "leave"], refresh);
  return cards;
}

/** @param {Page} page @param {string} id */
function inventoryCard(page, id) {
  /** @param {"give" | "take"} verb @param {Stack} [stack] */
  function question(verb, stack) {
    const item = input({ required: true, value: stack && stack.item, placeholder: "base:stone" });
    const amount = input({ type: "number", required: true, min: 1 });
    amount.valueAsNumber = stack ? stack.count : 1;
    return {
      title: `${capitalised(verb)} items`,
      verb: capitalised(verb),
      danger: verb === "take",
      fields: { Item: item, Count: amount },
      run: () => command([verb, id, item.value, amount.value]),
    };
  }

  /** @type {import("../lib/table.js").Table<Stack>} */
  const stacks = table({
    columns: [
      { title: "Item", cell: each => mono(each.item), sort: each => each.item },
      { title: "Count", cell: each => count(each.count), sort: each => each.count },
      { title: "Slot", cell: each => `${each.inventory} ${each.slot}` },
      may("take") && {
        title: "",
        cell: each => row(action("take", "Take", () => question("take", each), refresh)),
      },
    ],
    empty: "The inventory is empty.",
  });
  const element = card(
    ["Inventory", action("give", "Give", () => question("give"), () => refresh())], stacks.element);
  element.hidden = true;
  const refresh = page.poll(LIST_SECONDS, async () => {
    stacks.set(await command(["inventory", id]));
    element.hidden = false;
  });
  return element;
}

/** @param {Page} page @param {string} id a name or a key */
export function showPlayer(page, id) {
  page.heading.textContent = id;
  const [about = "", notes = ""] = may("whois") ? recordCards(page, id) : [];
  page.root.append(h("div", { class: "grid" }, about, inventoryCard(page, id)), notes);
}
