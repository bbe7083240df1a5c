// The public map: the worlds that the operator has named, from outside.
import { MapView, SIDES, sideName } from "./map_view.js";

const REFRESH_MS = 60000, RETRY_MS = 3000;

/** @param {string} id */
const find = id => /** @type {HTMLSelectElement} */ (document.getElementById(id));
const worlds = find("world"), sides = find("side"), problem = find("problem");

/**
 * Waits while the server is away or busy.
 * @param {string} path @returns {Promise<any>}
 */
async function get(path) {
  for (;;) {
    const response = await fetch(`/api/v1/map${path}?public=1`).catch(() => null);
    const waits = !response || response.status === 429 || response.status === 503;
    problem.hidden = Boolean(response && response.ok);
    if (response && response.ok) return response.json();
    problem.textContent = waits ? "The server is away or busy. This page goes on when it is back."
      : "This map is not public.";
    if (!waits) return null;
    await new Promise(resolve => setTimeout(resolve, RETRY_MS));
  }
}

/** @param {import("./map_view.js").World} world */
function offerSides(world) {
  sides.replaceChildren(
    ...SIDES.filter(side => world.outside[side]).map(side => new Option(sideName(side), side)));
  sides.disabled = sides.length < 2;
}

async function start() {
  /** @type {import("./map_view.js").Info | null} */
  const info = await get("");
  const first = info && await get(`/${info.public_worlds[0] || "main"}`);
  if (!info || !first) return;
  document.title = find("name").textContent = `Map of ${info.name}`;
  worlds.replaceChildren(...info.public_worlds.map(name => new Option(name)));
  offerSides(first);
  const view = new MapView(find("frame"), info, first, true);
  sides.onchange = () => view.look({ side: sides.value });
  worlds.onchange = async () => {
    const world = await get(`/${worlds.value}`);
    if (!world || world.world !== worlds.value) return;
    offerSides(world);
    view.look({ world, side: "y", focus: world.spawn });
  };
  setInterval(() => document.hidden || view.refresh(null), REFRESH_MS);
}

start();
