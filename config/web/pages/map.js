// The live map, for staff.
import { command, explain, get } from "../lib/api.js";
import { card, field, h, input, loadScript, loadStyle, select, toast } from "../lib/dom.js";
import { may } from "../lib/session.js";
import { History } from "./map_history.js";
import { Areas, Players } from "./map_marks.js";
import { Selection } from "./map_selection.js";
import { MapView, SIDES, WORLD_LIMIT, sideName } from "./map_view.js";

/** @typedef {import("../lib/page.js").Page} Page */
/** @typedef {import("./map_view.js").World} World */

/**
 * @typedef {object} Live
 * @property {number} version
 * @property {number} next_ms
 * @property {number[][] | null} regions
 * @property {import("./map_marks.js").Player[]} players
 */

const REGION_SIDE = 128, AREAS_SECONDS = 20, RETRY_SECONDS = 3, MARGIN_MS = 20;
/** Blocks between a place that is looked for and a cut that shows it. */
const HEADROOM = 1;

/** @param {string} name @returns {Promise<World>} */
const describe = name => get(`/api/v1/map/${encodeURIComponent(name)}`);

/** @param {MapView} view @param {string} side @param {number[]} focus @param {boolean} cuts */
function lookAt(view, side, focus, cuts) {
  const depth = focus["xyz".indexOf(side.slice(-1))];
  const cut = depth + (side.length > 1 ? -HEADROOM : HEADROOM);
  view.look({ side, focus, cut: cuts || !view.world.outside[side] ? cut : null });
}

/** @param {MapView} view @param {Players} players @param {string} text */
function goTo(view, players, text) {
  const player = players.all.find(([name]) => name.toLowerCase() === text.toLowerCase());
  const at = player ? player.slice(1).map(Number) : /^(spawn)?$/i.test(text) ? view.world.spawn
    : text.split(/[ ,]+/).map(word => Math.floor(Number(word)));
  if (at.length === 3 && at.every(each => Math.abs(each) < WORLD_LIMIT))
    lookAt(view, view.side, at, view.cut !== null || !view.reaches({ low: at, high: at }));
  else
    toast("Give a player who is in this world, three coordinates, or “spawn”.", "bad");
}

/** @param {MapView} view @param {Players} players */
function viewControls(view, players) {
  const side = select(SIDES.map(each => [each, sideName(each)]));
  const mode = select([["outside", "Outside"], ["cut", "A cut"]]);
  const depth = input({ type: "number", min: -WORLD_LIMIT, max: WORLD_LIMIT - 1, required: true });
  const place = input({ placeholder: "Player, or X Y Z", enterkeyhint: "go" });
  const depthField = field("Cut at", depth);
  side.onchange = mode.onchange =
    () => lookAt(view, side.value, view.centre, mode.value === "cut");
  depth.onchange = () => {
    if (!depth.reportValidity()) return;
    const focus = view.centre, { axis, sign } = view.ways[0];
    focus[axis] = depth.valueAsNumber - sign * HEADROOM;
    view.look({ cut: depth.valueAsNumber, focus });
  };
  place.onkeydown = event => {
    if (event.key === "Enter") goTo(view, players, place.value.trim());
  };
  const show = () => {
    side.value = view.side;
    mode.value = view.cut === null ? "outside" : "cut";
    mode.options[0].disabled = !view.world.outside[view.side];
    depthField.hidden = view.cut === null;
    depth.value = String(view.cut || 0);
  };
  view.addEventListener("view", show);
  show();
  return [field("Look from", side), field("Show", mode), depthField, field("Go to", place)];
}

/**
 * Asks again just after the server has published its next changes.
 * @param {Page} page @param {MapView} view @param {Players} players @param {Live} first
 */
function follow(page, view, players, first) {
  let known = { world: view.world.world, version: first.version }, timer = 0;
  const refresh = page.poll(RETRY_SECONDS, async () => {
    const { world } = view.world;
    /** @type {Live} */
    const live = await command(["map", "live", world, world === known.world ? known.version : 0]);
    if (page.signal.aborted || world !== view.world.world) return;
    known = { world, version: live.version };
    players.set(live.players);
    view.refresh(live.regions &&
      live.regions.map(low => ({ low, high: low.map(each => each + REGION_SIDE - 1) })));
    clearTimeout(timer);
    timer = setTimeout(refresh, live.next_ms + MARGIN_MS);
  });
  return refresh;
}

/** @param {Page} page */
export async function show(page) {
  const name = page.path[0] || "main";
  const [info, world, live, worlds] = await Promise.all([
    get("/api/v1/map"), describe(name), command(["map", "live", name]),
    may("world list") ? command(["world", "list"]) : [{ name, ready: true }],
    loadScript("/lib/leaflet/leaflet.min.js"),
    loadStyle("/lib/leaflet/leaflet.css"), loadStyle("/pages/map.css"),
  ]);
  if (page.signal.aborted) return;
  const frame = h("div", { class: "map-frame" }), tools = h("div", { class: "map-tools" });
  const layout = h("div", { class: "map-layout" }, frame);
  page.root.append(tools, layout);
  const view = new MapView(frame, info, world, false);
  page.signal.addEventListener("abort", () => view.close());
  const areas = new Areas(view), players = new Players(view), selection = new Selection(view);

  const refreshLive = follow(page, view, players, live);
  const refreshAreas = page.poll(AREAS_SECONDS, async () => {
    const asked = view.world, found = await command(["area", "list"], { world: asked.world });
    if (!page.signal.aborted && asked === view.world) areas.set(found);
  });
  const choice = select(/** @type {{name: string, ready: boolean}[]} */ (worlds)
    .filter(each => each.ready).map(each => each.name), world.world);
  choice.onchange = () => describe(choice.value).then(next => {
    if (page.signal.aborted || next.world !== choice.value) return;
    selection.set(null);
    players.set([]);
    areas.set([]);
    view.look({ world: next, side: "y", cut: null, focus: next.spawn });
    refreshLive();
    refreshAreas();
  }, error => {
    choice.value = view.world.world;
    toast(explain(error), "bad");
  });
  tools.append(field("World", choice), ...viewControls(view, players));
  if (info.public_worlds.length) page.actions.append(h("a", { href: "/map" }, "The public map"));

  if (!may("history box")) return;
  const history = new History(view, selection);
  tools.append(selection.toggle);
  layout.append(card("Changes in a box", selection.element, history.element));
  history.table.element.classList.add("card");
  page.root.append(history.table.element);
}
