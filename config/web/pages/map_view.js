// A world seen along an axis: Leaflet, the tiles, and the way between blocks and its coordinates.
// The public page uses it too, so it imports nothing that needs a login.

/**
 * @typedef {object} Info
 * @property {string} name
 * @property {string[]} public_worlds
 * @property {number} public_radius
 * @property {number} tile_cells
 * @property {number} max_level
 * @property {number} cut_depth
 */

/** @typedef {{world: string, spawn: number[], outside: Record<string, number[]>}} World */
/** @typedef {{low: number[], high: number[]}} Box both corners belong to it */
/** @typedef {{axis: number, sign: number}} Way */

export const WORLD_LIMIT = 1024000000;
const PIXELS_PER_CELL = 2, NATIVE_ZOOM = 1, FIRST_ZOOM = 2, MAX_ZOOM = 5;
const RETRY_MS = 1500;

/**
 * For each side, the directions to the right and down.
 * @type {Record<string, string[]>}
 */
const VIEWS = {
  "y": ["x", "z"], "-y": ["x", "-z"], "x": ["-z", "-y"], "-x": ["z", "-y"],
  "z": ["x", "-y"], "-z": ["-x", "-y"],
};

export const SIDES = Object.keys(VIEWS);

/** @param {string} side */
export function sideName(side) {
  return side.length > 1 ? `−${side[1]}` : `+${side}`;
}

/** @param {string} side @returns {Way} */
function wayOf(side) {
  return { axis: "xyz".indexOf(side.slice(-1)), sign: side.length > 1 ? -1 : 1 };
}

/** One square of the map. Its picture stays until the next has arrived. */
class Tile {
  /** @param {string} url @param {Box} box @param {number} cells @param {() => void} changed */
  constructor(url, box, cells, changed) {
    this.url = url;
    this.box = box;
    this.changed = changed;
    this.canvas = document.createElement("canvas");
    this.canvas.width = this.canvas.height = cells;
    this.leaving = new AbortController();
    this.loading = this.outdated = this.drawn = false;
    this.problem = "";
  }

  async load() {
    this.outdated = true;
    if (this.loading) return;
    this.loading = true;
    while (this.outdated && !this.leaving.signal.aborted) {
      this.outdated = false;
      const settled = await this.draw().catch(() => false);
      this.changed();
      if (settled) continue;
      this.outdated = true;
      await new Promise(resolve => setTimeout(resolve, RETRY_MS * (1 + Math.random())));
    }
    this.loading = false;
  }

  /** False if another try may help. */
  async draw() {
    const response = await fetch(this.url, { signal: this.leaving.signal });
    if (response.status === 429 || response.status === 503) return false;
    this.problem = response.ok ? "" : (await response.json()).message;
    const context = this.canvas.getContext("2d");
    if (response.ok && context)
      context.drawImage(await createImageBitmap(await response.blob()), 0, 0);
    this.drawn = true;
    return true;
  }
}

export class MapView extends EventTarget {
  /**
   * Has the event `view` when the world, the side or the cut has changed.
   * @param {HTMLElement} parent
   * @param {Info} info
   * @param {World} world
   * @param {boolean} isPublic
   */
  constructor(parent, info, world, isPublic) {
    super();
    this.info = info;
    this.world = world;
    this.isPublic = isPublic;
    this.side = "y";
    /** @type {number | null} */
    this.cut = null;
    /** The block in the middle, which stays there when the side changes. */
    this.focus = [...world.spawn];
    /** @type {Map<HTMLElement, Tile>} */
    this.tiles = new Map();
    /** @type {L.GridLayer | null} */
    this.layer = null;

    /** @param {string} name */
    const add = name => parent.appendChild(
      Object.assign(document.createElement("div"), { className: name }));
    this.element = add("map");
    this.element.setAttribute("role", "application");
    this.element.setAttribute("aria-label", "Map. The arrow keys move it, and + and - zoom.");
    this.compass = add("map-note compass");
    this.readout = add("map-note readout");
    this.state = add("map-note state");
    this.map = L.map(this.element, {
      crs: L.CRS.Simple, minZoom: NATIVE_ZOOM - info.max_level, maxZoom: MAX_ZOOM,
      attributionControl: false, preferCanvas: true, boxZoom: false, fadeAnimation: false,
    });
    this.map.on("mousemove click", event => this.showPlace(event.latlng));
    this.map.on("moveend", () => this.showPlace(this.map.getCenter()));
    this.resizing = new ResizeObserver(() => this.map.invalidateSize());
    this.resizing.observe(this.element);
    this.show(FIRST_ZOOM);
  }

  /** Toward the viewer, to the right, and down. */
  get ways() {
    return [this.side, ...VIEWS[this.side]].map(wayOf);
  }

  /** The lowest and the highest coordinate that is seen along the line of sight. */
  get depths() {
    const ends = this.cut === null ? this.world.outside[this.side]
      : [this.cut, this.cut - this.ways[0].sign * (this.info.cut_depth - 1)];
    return [Math.min(...ends), Math.max(...ends)];
  }

  /** @param {number[]} point */
  placeOf(point) {
    const [, right, down] = this.ways;
    return L.latLng(-down.sign * point[down.axis], right.sign * point[right.axis]);
  }

  /** @param {number[]} block */
  middleOf(block) {
    return this.placeOf(block.map(each => each + 0.5));
  }

  /** @param {Box} box */
  cornersOf({ low, high }) {
    return [this.placeOf(low), this.placeOf(high.map(each => each + 1))];
  }

  /**
   * At the depth of the focus.
   * @param {L.LatLng} place
   */
  blockAt(place) {
    const [, right, down] = this.ways, block = [...this.focus];
    block[right.axis] = Math.floor(right.sign * place.lng);
    block[down.axis] = Math.floor(-down.sign * place.lat);
    return block;
  }

  /**
   * All that is seen between two places.
   * @param {L.LatLng[]} places @returns {Box}
   */
  boxBetween(...places) {
    const [a, b] = places.map(place => this.blockAt(place)), { axis } = this.ways[0];
    [a[axis], b[axis]] = this.depths;
    /** @param {(a: number, b: number) => number} pick */
    const corner = pick => a.map(
      (each, i) => Math.max(-WORLD_LIMIT, Math.min(WORLD_LIMIT - 1, pick(each, b[i]))));
    return { low: corner(Math.min), high: corner(Math.max) };
  }

  /**
   * Whether a box lies partly at a depth that is seen.
   * @param {Box} box
   */
  reaches({ low, high }) {
    const [least, most] = this.depths, { axis } = this.ways[0];
    return low[axis] <= most && high[axis] >= least;
  }

  /** @param {L.LatLng} place */
  showPlace(place) {
    const block = this.blockAt(place), hidden = this.ways[0].axis;
    this.readout.textContent =
      block.map((each, axis) => `${"xyz"[axis]} ${each}`).filter((_, axis) => axis !== hidden)
        .join("   ");
  }

  /** The block in the middle now. */
  get centre() {
    return this.blockAt(this.map.getCenter());
  }

  /** @param {{world?: World, side?: string, cut?: number | null, focus?: number[]}} change */
  look({ world = this.world, side = this.side, cut = this.cut, focus = this.centre }) {
    Object.assign(this, { world, side, cut, focus });
    this.show(this.map.getZoom());
    this.dispatchEvent(new Event("view"));
  }

  /** @param {number} zoom */
  show(zoom) {
    if (this.layer) this.layer.remove();
    const [right, down] = VIEWS[this.side];
    this.compass.textContent = `→ ${sideName(right)}   ↓ ${sideName(down)}`;
    const { spawn } = this.world, radius = this.info.public_radius;
    const bounds = this.isPublic
      ? [-1, 1].map(sign => this.middleOf(spawn.map(each => each + sign * radius)))
      : [-1, 1].map(sign => L.latLng(sign * (WORLD_LIMIT - 1), sign * (WORLD_LIMIT - 1)));
    this.map.setView(this.middleOf(this.focus), zoom, { animate: false });
    this.layer = L.gridLayer({
      tileSize: this.info.tile_cells * PIXELS_PER_CELL, bounds, keepBuffer: 1,
      minZoom: NATIVE_ZOOM - this.info.max_level, maxNativeZoom: NATIVE_ZOOM,
      updateWhenZooming: false, updateWhenIdle: false,
    });
    this.layer.createTile = (coords, done) => this.addTile(coords, done);
    this.layer.on("tileunload", ({ tile }) => {
      const gone = this.tiles.get(tile);
      if (gone) gone.leaving.abort();
      this.tiles.delete(tile);
      this.showState();
    });
    this.layer.addTo(this.map);
  }

  /** @param {L.Coords} coords @param {(error: null, tile: HTMLElement) => void} done */
  addTile({ x, y, z }, done) {
    const level = NATIVE_ZOOM - z, cells = this.info.tile_cells, span = cells << level;
    const cut = this.cut === null ? "outside" : this.cut;
    const path = [this.world.world, this.side, cut, level, x, y];
    const box = this.boxBetween(L.latLng(-y * span - 0.5, x * span + 0.5),
      L.latLng(-(y + 1) * span + 0.5, (x + 1) * span - 0.5));
    let shown = false;
    const tile = new Tile(`/api/v1/map/${path.join("/")}.png${this.isPublic ? "?public=1" : ""}`,
      box, cells, () => {
        if (!shown && tile.drawn && this.tiles.has(tile.canvas)) done(null, tile.canvas);
        shown = tile.drawn;
        this.showState();
      });
    this.tiles.set(tile.canvas, tile);
    tile.load();
    this.showState();
    return tile.canvas;
  }

  showState() {
    const tiles = [...this.tiles.values()], failed = tiles.find(tile => tile.problem);
    const waits = tiles.some(tile => !tile.drawn);
    this.state.textContent = failed ? failed.problem : waits ? "Drawing…" : "";
    this.element.setAttribute("aria-busy", String(waits));
  }

  /**
   * Fetches the tiles again that show any of these boxes.
   * @param {Box[] | null} boxes null for all
   */
  refresh(boxes) {
    for (const tile of this.tiles.values()) {
      const { low, high } = tile.box;
      if (!boxes || boxes.some(
        box => low.every((each, axis) => each <= box.high[axis] && high[axis] >= box.low[axis])))
        tile.load();
    }
  }

  close() {
    this.resizing.disconnect();
    if (this.layer) this.layer.remove();
    this.map.remove();
  }
}
