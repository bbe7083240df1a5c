// Bans and mutes.
import { listingCard } from "../lib/lists.js";

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  page.root.append(
    listingCard(page, {
      title: "Banned", empty: "Nobody is banned.", list: "bans", add: "ban", remove: "unban",
      duration: "7d", reason: "Reason",
    }),
    listingCard(page, {
      title: "Muted", empty: "Nobody is muted.", list: "mutes", add: "mute", remove: "unmute",
      duration: "1h", reason: "Reason",
    }));
}
