// Buttons that act on one player. They name the key, since a name can pass to someone else.
import { command } from "./api.js";
import { input, select, toast } from "./dom.js";
import { DURATIONS, action } from "./lists.js";
import { may } from "./session.js";

/** @typedef {{name: string, key: string}} Person */
/** @typedef {(player: Person, refresh: () => unknown) => HTMLElement | false} PlayerAction */

/** @type {PlayerAction} */
export const kick = ({ name, key }, refresh) => action("kick", "Kick", () => {
  const reason = input();
  return {
    title: `Kick ${name}`,
    text: "They can join again at once.",
    verb: "Kick",
    danger: true,
    fields: { Reason: reason },
    run: () => command(["kick", key, reason.value]),
    done: `${name} is kicked.`,
  };
}, refresh);

/** @type {PlayerAction} */
export const mute = ({ name, key }, refresh) => action("mute", "Mute", () => {
  const reason = input(), duration = select(DURATIONS, "1h");
  return {
    title: `Mute ${name}`,
    verb: "Mute",
    danger: true,
    fields: { Reason: reason, Duration: duration },
    run: () => command(["mute", key, duration.value, reason.value]),
    done: `${name} is muted.`,
  };
}, refresh);

/** @type {PlayerAction} */
export const ban = ({ name, key }, refresh) => action("ban", "Ban", () => {
  const reason = input(), duration = select(DURATIONS, "7d");
  const address = input({ type: "checkbox", disabled: !may("ban-all") });
  return {
    title: `Ban ${name}`,
    verb: "Ban",
    danger: true,
    fields: { "Reason": reason, "Duration": duration, "Ban their address too": address },
    async run() {
      const verb = address.checked ? "ban-all" : "ban";
      const banned = await command([verb, key, duration.value, reason.value]);
      if (!address.checked) toast(`${name} is banned.`);
      else if (banned.address_banned) toast(`${name} and their address are banned.`);
      else toast(`${name} is banned, but their address is not.`, "bad");
    },
  };
}, refresh, "small danger");

/** @type {PlayerAction} */
export const warn = ({ name, key }, refresh) => action("warn", "Warn", () => {
  const text = input({ required: true });
  return {
    title: `Warn ${name}`,
    text: "They are told now, or when they next join.",
    verb: "Warn",
    fields: { Text: text },
    run: () => command(["warn", key, text.value]),
  };
}, refresh);

/** @type {PlayerAction} */
export const addNote = ({ name, key }, refresh) => action("note", "Add note", () => {
  const text = input({ required: true });
  return {
    title: `Note on ${name}`,
    text: "They are not told.",
    verb: "Add note",
    fields: { Text: text },
    run: () => command(["note", key, text.value]),
  };
}, refresh);
