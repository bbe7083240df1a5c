// What is drawn over the tiles: players, areas, and the blocks of a history or a preview.
import { h } from "../lib/dom.js";

/** @typedef {import("./map_view.js").MapView} MapView */
/** @typedef {[string, number, number, number]} Player a name and a block */
/** @typedef {{area: string, owner: string | null, low: number[], high: number[]}} Area */

/** With more in view, a name shows only under the pointer. */
const MAX_LABELS = 30;
const PLAYER = { radius: 6, color: "#fff", weight: 2, fillColor: "#2f7df6" };
const AREA = { color: "#ffd23f", weight: 2, fillOpacity: 0.08 };

export class Players {
  /** @param {MapView} view */
  constructor(view) {
    this.view = view;
    /** @type {Player[]} */
    this.all = [];
    /** @type {Map<string, {marker: L.CircleMarker, labelled?: boolean}>} */
    this.marks = new Map();
    view.addEventListener("view", () => this.set(this.all));
  }

  /**
   * Those at a depth that is not seen are faint.
   * @param {Player[]} players
   */
  set(players) {
    const { view, marks } = this, bounds = view.map.getBounds(), gone = new Map(marks);
    const seen = new Set(players.filter(([, ...at]) => bounds.contains(view.middleOf(at))));
    this.all = players;
    for (const player of players) {
      const [name, ...at] = player, place = view.middleOf(at);
      const mark = marks.get(name) || { marker: L.circleMarker(place, PLAYER).addTo(view.map) };
      const opacity = view.reaches({ low: at, high: at }) ? 1 : 0.4;
      const labelled = seen.size <= MAX_LABELS && seen.has(player);
      mark.marker.setLatLng(place).setStyle({ opacity, fillOpacity: opacity });
      if (mark.labelled !== labelled) {
        mark.marker.unbindTooltip().bindTooltip(h("span", name),
          { permanent: labelled, direction: "top", offset: [0, -6], className: "player" });
      }
      marks.set(name, { marker: mark.marker, labelled });
      gone.delete(name);
    }
    for (const [name, { marker }] of gone) {
      marker.remove();
      marks.delete(name);
    }
  }
}

export class Areas {
  /** @param {MapView} view */
  constructor(view) {
    this.view = view;
    /** @type {Area[]} */
    this.all = [];
    this.group = L.layerGroup().addTo(view.map);
    view.map.on("moveend", () => this.set(this.all));
    view.addEventListener("view", () => this.set(this.all));
  }

  /** @param {Area[]} areas */
  set(areas) {
    const { view } = this, bounds = view.map.getBounds();
    const { low, high } = view.boxBetween(bounds.getNorthWest(), bounds.getSouthEast());
    const seen = areas.filter(area => area.low && area.low.every(
      (each, axis) => each <= high[axis] && area.high[axis] >= low[axis]));
    this.all = areas;
    this.group.clearLayers();
    for (const area of seen) {
      const label = h("span", area.owner ? `${area.area} (${area.owner})` : area.area);
      L.rectangle(view.cornersOf(area), AREA).addTo(this.group).bindTooltip(label,
        { permanent: seen.length <= MAX_LABELS, direction: "center", className: "area" });
    }
  }
}

export class Blocks {
  /** @param {MapView} view */
  constructor(view) {
    this.view = view;
    /** @type {number[][]} */
    this.all = [];
    this.colour = "";
    this.group = L.layerGroup().addTo(view.map);
    view.addEventListener("view", () => this.set(this.all, this.colour));
  }

  /** @param {number[][]} blocks @param {string} colour */
  set(blocks, colour) {
    this.all = blocks;
    this.colour = colour;
    this.group.clearLayers();
    for (const at of blocks) {
      L.rectangle(this.view.cornersOf({ low: at, high: at }),
        { color: colour, weight: 1.5, fillOpacity: 0.6, interactive: false }).addTo(this.group);
    }
  }
}
