// The selected box: dragged on the map with a mouse or a finger, or typed into its fields.
import { button, field, h, input, row } from "../lib/dom.js";
import { WORLD_LIMIT } from "./map_view.js";

/** @typedef {import("./map_view.js").Box} Box */

const OUTLINE = {
  color: "#fff", weight: 2, dashArray: "6 4", fillOpacity: 0.1, interactive: false,
};

/** Has the event `change`. */
export class Selection extends EventTarget {
  /** @param {import("./map_view.js").MapView} view */
  constructor(view) {
    super();
    this.view = view;
    /** @type {Box | null} */
    this.box = null;
    this.group = L.layerGroup().addTo(view.map);
    this.inputs = Array.from({ length: 6 }, () => input({
      type: "number", min: -WORLD_LIMIT, max: WORLD_LIMIT - 1, required: true,
      oninput: () => this.readFields(),
    }));
    this.toggle = button("Select a box", () => this.arm(!this.armed));
    this.armed = false;
    this.element = h("div", { class: "stack" },
      row(button("Select all in view", () => {
        const bounds = view.map.getBounds();
        this.set(view.boxBetween(bounds.getNorthWest(), bounds.getSouthEast()));
      }, "small"), button("Clear", () => this.set(null), "small")),
      h("div", { class: "corners" }, ...this.inputs.map(
        (each, i) => field(`${"XYZ"[i % 3]}${i < 3 ? 1 : 2}`, each))));
    this.arm(false);
    this.followPointer();
    view.addEventListener("view", () => this.draw(this.box));
  }

  /**
   * While it is armed, dragging selects and does not move the map.
   * @param {boolean} armed
   */
  arm(armed) {
    this.armed = armed;
    this.toggle.setAttribute("aria-pressed", String(armed));
    this.view.element.classList.toggle("selecting", armed);
    this.view.map.dragging[armed ? "disable" : "enable"]();
  }

  followPointer() {
    const { view } = this, { element } = view;
    /** @type {L.LatLng | null} */
    let start = null;
    /** @param {PointerEvent} event */
    const dragged = event => start && view.boxBetween(start, view.map.mouseEventToLatLng(event));
    const giveUp = () => {
      start = null;
      this.arm(false);
      this.draw(this.box);
    };
    element.addEventListener("pointerdown", event => {
      const target = /** @type {Element} */ (event.target);
      if (!(this.armed || event.shiftKey) || event.button || target.closest(".leaflet-control"))
        return;
      start = view.map.mouseEventToLatLng(event);
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", event => start && this.draw(dragged(event)));
    element.addEventListener("pointerup", event => {
      if (!start) return;
      this.set(dragged(event));
      giveUp();
    });
    element.addEventListener("pointercancel", giveUp);
    element.onkeydown = this.toggle.onkeydown = event => {
      if (event.key === "Escape") giveUp();
    };
  }

  /** @param {Box | null} box */
  draw(box) {
    this.group.clearLayers();
    if (box) L.rectangle(this.view.cornersOf(box), OUTLINE).addTo(this.group);
  }

  /** @param {Box | null} box */
  set(box) {
    this.inputs.forEach((each, i) => {
      each.value = box ? String([...box.low, ...box.high][i]) : "";
    });
    this.readFields();
  }

  readFields() {
    const numbers = this.inputs.map(each => each.valueAsNumber);
    /** @param {(a: number, b: number) => number} pick */
    const corner = pick => [0, 1, 2].map(axis => pick(numbers[axis], numbers[axis + 3]));
    this.box = this.inputs.every(each => each.validity.valid)
      ? { low: corner(Math.min), high: corner(Math.max) } : null;
    this.draw(this.box);
    this.dispatchEvent(new Event("change"));
  }
}
