// The pages, each in pages/NAME.js. One is offered to those who may run its command, or have its
// permission.

/**
 * @typedef {object} Entry
 * @property {string} group
 * @property {string} name
 * @property {string} title
 * @property {string} [command]
 * @property {string} [permission]
 */

/** @type {Entry[]} */
export const PAGES = [
  { group: "Live", name: "health", title: "Health", command: "status" },
  { group: "Live", name: "map", title: "Map", permission: "watch" },
  { group: "Live", name: "chat", title: "Chat" },
  { group: "Live", name: "log", title: "Log", permission: "server.log" },
  { group: "Live", name: "console", title: "Console" },
  { group: "People", name: "players", title: "Players", command: "players" },
  { group: "People", name: "bans", title: "Bans", command: "bans" },
  { group: "People", name: "invites", title: "Invites", command: "invites" },
  { group: "People", name: "roles", title: "Roles", command: "role list" },
  { group: "People", name: "audit", title: "Audit", command: "audit" },
  { group: "Server", name: "worlds", title: "Worlds", command: "world list" },
  { group: "Server", name: "mods", title: "Mods", command: "mods" },
  { group: "Server", name: "backups", title: "Backups", command: "backups" },
  { group: "Server", name: "cluster", title: "Cluster", command: "cluster list" },
  { group: "Server", name: "tokens", title: "Tokens", command: "token list" },
  { group: "Server", name: "settings", title: "Settings", command: "settings" },
];
