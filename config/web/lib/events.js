// The tab's one stream of events. It asks only for the kinds that the page wants, and is closed
// while the tab is hidden.
import { goToLogin } from "./api.js";
import { changes, checkAfresh, session } from "./session.js";

/** @typedef {{kind: string, id: string, time: number} & Record<string, any>} ServerEvent */
/** @typedef {{kinds: string[], handle: (event: ServerEvent) => void}} Listener */

const REOPEN_MS = 2000;

/** @type {Set<Listener>} */
const listeners = new Set();
/** @type {EventSource | null} */
let source = null;
let lastId = "", timer = 0;

/** @param {ServerEvent} event */
function deliver(event) {
  for (const { kinds, handle } of [...listeners]) if (kinds.includes(event.kind)) handle(event);
}

function reportMissed() {
  deliver({ kind: "missed", id: "", time: Date.now() });
}

function close() {
  clearTimeout(timer);
  if (source) source.close();
  source = null;
}

/** @param {boolean} resumes whether there was a gap since the last stream */
function open(resumes) {
  close();
  if (document.hidden || session.away) return;
  const kinds = new Set([...listeners].flatMap(listener => listener.kinds));
  kinds.delete("missed");
  const after = lastId ? `&after=${encodeURIComponent(lastId)}` : "";
  let unsure = resumes && !lastId;
  source = new EventSource(`/api/v1/events?kinds=${[...kinds].join(",")}${after}`);
  source.onmessage = message => {
    lastId = message.lastEventId;
    deliver(JSON.parse(message.data));
  };
  source.addEventListener("ready", () => {
    if (unsure) reportMissed();
    unsure = false;
    checkAfresh(); // the role may have changed while no stream was open
  });
  source.addEventListener("missed", reportMissed);
  source.addEventListener("away", checkAfresh);
  source.addEventListener("ended", () => {
    close();
    goToLogin();
  });
  source.onerror = () => {
    openSoon(true, REOPEN_MS);
    checkAfresh();
  };
}

/** @param {boolean} resumes @param {number} delay */
function openSoon(resumes, delay) {
  close();
  timer = setTimeout(() => open(resumes), delay);
}

/**
 * @param {string[]} kinds `missed` stands for events that were lost
 * @param {Listener["handle"]} handle
 * @param {{signal?: AbortSignal, after?: string}} options the end, and the id to begin after
 */
export function listen(kinds, handle, { signal, after = "" } = {}) {
  if (signal && signal.aborted) return;
  const listener = { kinds, handle };
  listeners.add(listener);
  lastId = after;
  openSoon(false, 0);
  if (!signal) return;
  signal.addEventListener("abort", () => {
    listeners.delete(listener);
    lastId = "";
    openSoon(false, 0);
  });
}

changes.addEventListener("away", close);
changes.addEventListener("back", () => openSoon(true, 0));
document.addEventListener("visibilitychange", () => open(true));
