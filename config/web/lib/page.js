// What a page's show() is given. All that it starts ends when the page is left.
import { explain } from "./api.js";
import { h } from "./dom.js";
import { listen } from "./events.js";
import { changes, session } from "./session.js";

const MIN_REFRESH_GAP_MS = 4000;

export class Page {
  /** @param {string} title @param {string[]} path @param {AbortSignal} signal */
  constructor(title, path, signal) {
    /** The parts of the fragment after the page's name. */
    this.path = path;
    this.signal = signal;
    this.heading = h("h1", { tabindex: -1 }, title);
    this.actions = h("div", { class: "row" });
    this.problems = h("div", { class: "stack", role: "alert", hidden: true });
    this.root = h("div", { class: "stack" });
    /**
     * The first run of each poll.
     * @type {Promise<void>[]}
     */
    this.loads = [];
    /** @type {Map<unknown, string>} */
    this.failures = new Map();
  }

  /** @param {unknown} task @param {unknown} error null once the task works again */
  report(task, error) {
    if (error) this.failures.set(task, explain(error));
    else if (!this.failures.delete(task)) return;
    const texts = [...new Set(this.failures.values())];
    this.problems.replaceChildren(...texts.map(text => h("p", { class: "notice bad" }, text)));
    this.problems.hidden = !texts.length;
  }

  /**
   * Runs `load` now, and every so often while the tab is shown and the server is there.
   * @param {number} seconds 0 for no repeats
   * @param {() => Promise<unknown>} load
   * @returns {() => Promise<void>} runs it again, after any run that is under way
   */
  poll(seconds, load) {
    const { signal } = this;
    let timer = 0, latest = Promise.resolve(), queued = false;
    const run = async () => {
      queued = false;
      clearTimeout(timer);
      if (signal.aborted || document.hidden || session.away) return;
      await load().then(() => this.report(load, null), error => this.report(load, error));
      if (seconds) timer = setTimeout(refresh, seconds * 1000);
    };
    const refresh = () => {
      if (!queued) latest = latest.then(run);
      queued = true;
      return latest;
    };
    document.addEventListener("visibilitychange", refresh, { signal });
    changes.addEventListener("back", refresh, { signal });
    this.loads.push(refresh());
    return refresh;
  }

  /**
   * @param {string[]} kinds
   * @param {(event: import("./events.js").ServerEvent) => void} handle
   * @param {string} [after] the id of the last event that the page knows
   */
  on(kinds, handle, after) {
    listen(kinds, handle, { signal: this.signal, after });
  }

  /**
   * Refreshes upon these events, but seldom however many there are.
   * @param {string[]} kinds @param {() => unknown} refresh
   */
  refreshOn(kinds, refresh) {
    let timer = 0, allowedAt = 0;
    this.on([...kinds, "missed"], () => {
      timer = timer || setTimeout(() => {
        timer = 0;
        allowedAt = performance.now() + MIN_REFRESH_GAP_MS;
        refresh();
      }, allowedAt - performance.now());
    });
  }
}
