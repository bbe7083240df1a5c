// Graphs over time.
import { card, fill, h, loadScript, loadStyle } from "./dom.js";
import { clock } from "./format.js";

/** @typedef {{label: string, values: number[]}} Series */

/** They can be told apart on both backgrounds. */
const COLOURS = ["#17a57a", "#e08a1e", "#3f8cea", "#d65b9d", "#9470e0", "#8b98a5"];
export const MAX_SERIES = COLOURS.length;

export async function loadGraphs() {
  await Promise.all([
    loadScript("/lib/dygraphs/dygraph.min.js"), loadStyle("/lib/dygraphs/dygraph.css"),
  ]);
  // Its legend writes HTML with inline styles, which the content security policy refuses.
  Dygraph.PLUGINS = Dygraph.PLUGINS.filter(plugin => plugin !== Dygraph.Plugins.Legend);
}

/**
 * @param {string} title
 * @param {{digits: number, unit: string, empty: string}} style
 * @param {AbortSignal} signal
 */
export function graph(title, { digits, unit, empty }, signal) {
  const area = h("div", { class: "graph", role: "img", "aria-label": title });
  const legend = h("div", { class: "row legend" });
  const nothing = h("p", { class: "empty graph", hidden: true }, empty);
  /** @type {Dygraph | null} */
  let drawn = null;
  /** @type {{times: number[], series: Series[]}} */
  let shown = { times: [], series: [] };

  /** @param {number} value */
  const axisLabel = value => String(Number(value.toFixed(digits + 1)));

  /** @param {number} [index] the sample under the pointer; by default the latest */
  function showLegend(index) {
    const at = index === undefined ? shown.times.length - 1 : index;
    fill(legend, ...shown.series.map(({ label, values }, number) => {
      const swatch = h("i");
      swatch.style.background = COLOURS[number];
      return h("span", swatch, `${label} `, h("strong", `${values[at].toFixed(digits)}${unit}`));
    }), index !== undefined && h("span", { class: "note" }, clock(shown.times[at])));
  }

  /** @param {number[]} times Unix milliseconds @param {Series[]} series */
  function set(times, series) {
    if (signal.aborted) return;
    shown = { times, series };
    area.hidden = legend.hidden = !times.length || !series.length;
    nothing.hidden = !area.hidden;
    if (area.hidden) return;
    const file = times.map((time, at) => [new Date(time), ...series.map(each => each.values[at])]);
    const highest = Math.max(...series.map(each => Math.max(...each.values)));
    const changing = {
      labels: ["time", ...series.map((_, number) => `series ${number}`)],
      valueRange: [0, Math.max(highest * 1.15, 5 / 10 ** digits)],
      drawPoints: times.length === 1,
      fillGraph: series.length === 1,
    };
    if (drawn) drawn.updateOptions({ file, ...changing });
    else drawn = new Dygraph(area, file, {
      ...changing,
      colors: COLOURS,
      strokeWidth: 1.6,
      interactionModel: {}, // leaves scrolling by touch to the page
      gridLineColor: "#8b98a555",
      axisLineColor: "#8b98a5",
      axes: {
        x: { drawGrid: false, pixelsPerLabel: 80 },
        y: { axisLabelWidth: 42, axisLabelFormatter: axisLabel },
      },
      highlightCallback: (_event, _x, _points, index) => showLegend(index),
      unhighlightCallback: () => showLegend(),
    });
    drawn.resize();
    showLegend();
  }

  signal.addEventListener("abort", () => drawn && drawn.destroy());
  return { element: card(title, area, legend, nothing), set };
}
