// Who may join: invites, and the allow list that they lead to.
import { admissionCard } from "../lib/admission.js";
import { command } from "../lib/api.js";
import { showSecret } from "../lib/dialog.js";
import { card, input, mono, row, select } from "../lib/dom.js";
import { stamp } from "../lib/format.js";
import { DURATIONS, LIST_SECONDS, action, endOf, listingCard } from "../lib/lists.js";
import { table } from "../lib/table.js";

/**
 * @typedef {object} Invite
 * @property {string} id
 * @property {string} reason
 * @property {string} by
 * @property {string} since
 * @property {string | null} until
 */

/** @param {import("../lib/page.js").Page} page */
function invitesCard(page) {
  /** @param {Invite} invite */
  const revoke = invite => action("uninvite", "Revoke", () => ({
    title: `Revoke the invite ${invite.id}?`,
    text: "Its code stops working.",
    verb: "Revoke",
    danger: true,
    run: () => command(["uninvite", invite.id]),
  }), refresh);
  /** @type {import("../lib/table.js").Table<Invite>} */
  const invites = table({
    columns: [
      { title: "Id", cell: each => mono(each.id) },
      { title: "Note", cell: each => each.reason },
      { title: "By", cell: each => each.by, sort: each => each.by },
      { title: "Made", cell: each => stamp(each.since), sort: each => each.since },
      { title: "Ends", cell: each => endOf(each.until) },
      { title: "", cell: each => row(revoke(each)) },
    ],
    empty: "No invite is waiting to be used.",
    search: each => `${each.id} ${each.reason} ${each.by}`,
  });
  const refresh = page.poll(LIST_SECONDS, async () => invites.set(await command(["invites"])));
  let code = "";
  const invite = action("invite", "Invite…", () => {
    const text = input(), duration = select(DURATIONS, "7d");
    return {
      title: "Invite someone",
      verb: "Invite",
      fields: { Note: text, Duration: duration },
      run: async () => ({ code } = await command(["invite", duration.value, text.value])),
    };
  }, () => Promise.all([refresh(), showSecret("The invite's code",
    "It puts one newcomer on the allow list. It is shown only now.", code)]), "");
  return card(["Unused invites", invite], invites.element);
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  page.root.append(admissionCard(page), invitesCard(page), listingCard(page, {
    title: "Allow list", empty: "The allow list is empty.", list: "allowed", add: "allow",
    remove: "disallow", duration: "forever", reason: "Note",
  }));
}
