// Numbers and times for people. Times are in the browser's zone.
import { h } from "./dom.js";

/** @typedef {string | number} Time ISO 8601, or Unix milliseconds */

const numbers = new Intl.NumberFormat();
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const clocks = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @param {number} value */
export function count(value) {
  return numbers.format(value);
}

/** @param {number} value */
export function bytes(value) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(value, 1)) / 10));
  const scaled = value / 1024 ** power;
  return `${scaled.toFixed(power && scaled < 10 ? 1 : 0)} ` +
    ["B", "KiB", "MiB", "GiB", "TiB"][power];
}

/**
 * In its two largest units.
 * @param {number} seconds
 */
export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const parts = [whole / 86400, whole / 3600 % 24, whole / 60 % 60, whole % 60].map(Math.floor);
  const largest = parts.findIndex(part => part > 0);
  return parts.map((part, index) => part && index <= largest + 1 &&
    `${part} ${["d", "h", "min", "s"][index]}`).filter(Boolean).join(" ") || "0 s";
}

/** @param {Time} when */
export function time(when) {
  return dates.format(new Date(when));
}

/** @param {Time} when */
export function clock(when) {
  return clocks.format(new Date(when));
}

/** @param {Time} when */
export function ago(when) {
  const minutes = Math.floor((Date.now() - new Date(when).getTime()) / 60000);
  return minutes < 1 ? "just now" : `${duration(minutes * 60)} ago`;
}

/**
 * An element whose tooltip has the exact time.
 * @param {Time} when
 * @param {string} [text]
 */
export function stamp(when, text = time(when)) {
  const exact = new Date(when).toISOString();
  return h("time", { datetime: exact, title: exact }, text);
}

/** @param {number[]} place */
export function position(place) {
  return place.map(Math.floor).join(" ");
}
