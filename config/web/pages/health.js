// The server's state now, and graphs of the last hour.
import { command } from "../lib/api.js";
import { countdownNotice } from "../lib/countdown.js";
import { badge, button, card, facts, fill, h, mono, note, select, toast } from "../lib/dom.js";
import { bytes, count, duration } from "../lib/format.js";
import { MAX_SERIES, graph, loadGraphs } from "../lib/graph.js";
import { capitalised } from "../lib/lists.js";
import { may } from "../lib/session.js";

/** @typedef {Record<string, any>} Status */
/**
 * @typedef {object} Sample
 * @property {number} time
 * @property {number} mean
 * @property {number} max
 * @property {number} players
 * @property {Map<string, number>} mods
 */

const POLL_SECONDS = 5;
const KEPT_SECONDS = 3600;
const SPANS = [["300", "Last 5 minutes"], ["900", "Last 15 minutes"], ["3600", "Last hour"]];

/** @param {Status} status @returns {[string | false, string][]} texts and their tones */
function troubles(status) {
  return [
    [status.storage === "failing" && `Saving fails: ${status.storage_error}`, "bad"],
    [status.storage === "behind" && "Saving is behind, so edits are refused.", "bad"],
    [status.damage_found > 0 && `The world is damaged: ${status.damage}`, "bad"],
    [status.guards_failed > 0 && `A mod has failed as a guard: ${status.guard_error}`, "bad"],
    [status.cluster_error && `The cluster cannot be reached: ${status.cluster_error}`, "bad"],
    [status.degradation > 0 &&
      `The server is overloaded, and skips some work (level ${status.degradation}).`, "warn"],
    [status.mods_throttled && `Slow mods run less often: ${status.mods_throttled}`, "warn"],
  ];
}

/** @param {string} label @param {string} value @param {string} detail @param {string} [tone] */
function figure(label, value, detail, tone) {
  return card("", note(label), h("strong", { class: tone }, value), note(detail));
}

/** @param {Status} status @param {Sample | undefined} latest */
function figures(status, latest) {
  const healthy = status.storage === "ok", age = status.backup_age_seconds;
  return [
    figure("Players", count(status.players), `of ${count(status.max_players)}`),
    figure("Step time", latest ? `${latest.mean.toFixed(2)} ms` : "–",
      `${count(status.steps_skipped)} skipped`),
    figure("Memory", bytes(status.memory_bytes), `${count(status.chunks_loaded)} chunks`),
    figure("Storage", healthy ? "OK" : capitalised(status.storage),
      age === null ? "no backup yet" : `backup ${duration(age)} ago`, healthy ? "good" : "bad"),
    figure("Uptime", duration(status.uptime_ms / 1000), `voxeld ${status.version}`),
  ];
}

/** @param {Status} status */
function details(status) {
  return facts([
    ["Message", status.motd],
    ["Address", mono(status.address)],
    ["Game", badge(status.game, status.game === "playing" ? "good" : "warn")],
    ["Worlds", `${count(status.worlds_loaded)} of ${count(status.worlds)} loaded`],
    ["Actors", count(status.actors)],
    ["Traffic", `${bytes(status.bytes_sent)} sent, ${bytes(status.bytes_received)} received`],
    ["Key", mono(status.key)],
  ]);
}

/**
 * Asks only for what is new.
 * @param {Sample[]} known
 * @param {number} seconds since the last time
 */
async function withNewSamples(known, seconds) {
  /** @type {{time: number[], step_ms: number[], step_max_ms: number[], players: number[],
   *          mods: Record<string, number[]>}} */
  const columns = await command(["samples", Math.min(KEPT_SECONDS, Math.ceil(seconds) + 10)]);
  const fresh = columns.time.map((time, at) => ({
    time,
    mean: columns.step_ms[at],
    max: columns.step_max_ms[at],
    players: columns.players[at],
    mods: new Map(Object.entries(columns.mods).map(([name, costs]) => [name, costs[at]])),
  }));
  if (!fresh.length) return known;
  const oldest = fresh[fresh.length - 1].time - KEPT_SECONDS * 1000;
  return [...known.filter(({ time }) => time >= oldest && time < fresh[0].time), ...fresh];
}

/**
 * The costliest mods, and the rest as one.
 * @param {Sample[]} samples
 */
function modSeries(samples) {
  /** @param {number[]} values */
  const sum = values => values.reduce((total, value) => total + value, 0);
  const all = [...new Set(samples.flatMap(sample => [...sample.mods.keys()]))]
    .map(label => ({ label, values: samples.map(sample => sample.mods.get(label) || 0) }))
    .sort((a, b) => sum(b.values) - sum(a.values));
  if (all.length <= MAX_SERIES) return all;
  const rest = all.splice(MAX_SERIES - 1);
  const values = samples.map((_, at) => sum(rest.map(each => each.values[at])));
  return [...all, { label: `${rest.length} others`, values }];
}

/** @param {import("../lib/page.js").Page} page */
export async function show(page) {
  await loadGraphs();
  const empty = "No samples yet.";
  const steps = graph("Step time", { digits: 2, unit: " ms", empty }, page.signal);
  const players = graph("Players online", { digits: 0, unit: "", empty }, page.signal);
  const mods = graph("Cost by mod, per step",
    { digits: 3, unit: " ms", empty: "No mod has run a script." }, page.signal);
  const notices = h("div", { class: "stack", hidden: true });
  const tiles = h("div", { class: "figures" }), about = h("div");
  const span = select(SPANS, "900");
  /** @type {Sample[]} */
  let samples = [];
  let askedAt = -Infinity;

  function draw() {
    const end = samples.length ? samples[samples.length - 1].time : 0;
    const shown = samples.filter(({ time }) => time >= end - Number(span.value) * 1000);
    const times = shown.map(sample => sample.time);
    steps.set(times, [
      { label: "Mean", values: shown.map(sample => sample.mean) },
      { label: "Longest", values: shown.map(sample => sample.max) },
    ]);
    players.set(times, [{ label: "Players", values: shown.map(sample => sample.players) }]);
    mods.set(times, modSeries(shown));
  }

  span.setAttribute("aria-label", "Span");
  span.onchange = draw;
  fill(page.actions, span,
    may("save") && button("Save now", () => command(["save"]).then(() => toast("Saved."))));
  page.root.append(countdownNotice(page), notices, tiles, h("div", { class: "grid pairs" },
    steps.element, players.element, mods.element, card("Server", about)));
  page.poll(POLL_SECONDS, async () => {
    const now = Date.now();
    const [status, latest] = await Promise.all([
      command(["status"]), withNewSamples(samples, Math.abs(now - askedAt) / 1000),
    ]);
    samples = latest;
    askedAt = now;
    fill(notices, ...troubles(status).map(([text, tone]) =>
      text && h("p", { class: `notice ${tone}` }, text)));
    notices.hidden = !notices.children.length;
    fill(tiles, ...figures(status, samples[samples.length - 1]));
    fill(about, details(status));
    draw();
  });
}
