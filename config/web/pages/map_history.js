// Who changed what in the selected box, and rolling that back.
import { command, explain } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { button, field, fill, h, input, note, row, select } from "../lib/dom.js";
import { count, position, stamp } from "../lib/format.js";
import { may } from "../lib/session.js";
import { table } from "../lib/table.js";
import { Blocks } from "./map_marks.js";

/** @typedef {{time: string, who: string, at: number[], before: string, after: string}} Change */
/** @typedef {{total: number, authors: {who: string, count: number}[], changes: Change[]}} Found */
/** @typedef {{rollback: number, blocks: number, kept: number, failed: number}} Outcome */

const LISTED = 1000, TYPING_MS = 300;
const CHANGED = "#ff9f1c", PREVIEWED = "#ff3b5c";
const SPANS = [["15m", "15 minutes"], ["1h", "Hour"], ["6h", "6 hours"], ["1d", "Day"],
  ["7d", "Week"], ["all", "All that is kept"], ["", "Between two times"]];

/** @param {number} number @param {string} thing */
const some = (number, thing) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;

/** @param {Outcome} outcome */
function exceptions({ kept, failed }) {
  return (kept ? ` It leaves ${some(kept, "block")} that others changed later.` : "") +
    (failed ? ` ${some(failed, "block")} cannot be changed.` : "");
}

export class History {
  /**
   * @param {import("./map_view.js").MapView} view
   * @param {import("./map_selection.js").Selection} selection
   */
  constructor(view, selection) {
    this.view = view;
    this.selection = selection;
    this.marks = new Blocks(view);
    this.span = select(SPANS, "1d");
    this.times = [0, 1].map(() => input({ type: "datetime-local" }));
    this.between = h("div", { class: "stack", hidden: true },
      field("From", this.times[0]), field("Until", this.times[1]));
    this.who = select([]);
    this.summary = h("div", { class: "stack", role: "status" });
    this.rollback = h("div", { class: "stack", role: "status" });
    this.element = h("div", { class: "stack" },
      field("In the last", this.span), this.between, this.summary, this.rollback);
    /** @type {Change[]} */
    this.changes = [];
    /** @type {import("../lib/table.js").Table<Change>} */
    this.table = table({
      columns: [
        { title: "Time", cell: each => stamp(each.time), sort: each => each.time },
        { title: "Who", cell: each => each.who, sort: each => each.who },
        { title: "Where", cell: each => position(each.at) },
        { title: "Before", cell: each => each.before, sort: each => each.before },
        { title: "After", cell: each => each.after, sort: each => each.after },
      ],
      empty: "Select a box to see who changed it.",
      search: each => `${each.who} ${each.before} ${each.after}`,
    });
    /** Grows with each new question, so that a late answer to an old one is dropped. */
    this.question = 0;
    for (const each of [selection, this.span, ...this.times])
      each.addEventListener("change", () => this.askSoon());
    this.who.onchange = () => this.showChanges();
    this.askSoon();
  }

  /** The words for the box and the span; null while either is incomplete. */
  get scope() {
    const { box } = this.selection;
    const span = this.span.value || this.times.every(each => each.value) && this.times.map(
      each => new Date(each.value).toISOString().replace(".000", "")).join("..");
    const options = { world: this.view.world.world };
    return box && span ? { corners: [...box.low, ...box.high], span, options } : null;
  }

  askSoon() {
    const question = ++this.question;
    this.between.hidden = Boolean(this.span.value);
    this.changes = [];
    this.showChanges();
    fill(this.summary, note(this.scope ? "Searching…"
      : "Press “Select a box” and drag on the map, or type two corners."));
    setTimeout(() => this.search(question).catch(error => {
      if (question === this.question) fill(this.summary, h("p", { class: "bad" }, explain(error)));
    }), TYPING_MS);
  }

  /** @param {number} question */
  async search(question) {
    const { scope } = this;
    if (!scope || question !== this.question) return;
    /** @type {Found} */
    const found = await command(["history", "box", ...scope.corners, scope.span, LISTED],
      scope.options);
    if (question !== this.question) return;
    fill(this.who, h("option", { value: "" }, `Everyone (${count(found.total)})`),
      ...found.authors.map(
        each => h("option", { value: each.who }, `${each.who} (${count(each.count)})`)));
    fill(this.summary, note(found.total > found.changes.length
      ? `${some(found.total, "change")}. The latest ${count(found.changes.length)} are shown.`
      : `${some(found.total, "change")}.`), found.total > 0 && field("Changed by", this.who));
    this.changes = found.changes;
    this.showChanges();
  }

  showChanges() {
    const shown = this.changes.filter(each => !this.who.value || each.who === this.who.value);
    this.table.set(shown);
    this.table.element.hidden = !shown.length;
    this.marks.set(shown.map(each => each.at), CHANGED);
    fill(this.rollback, this.changes.length > 0 && may("rollback-box") &&
      row(button("Preview rollback", () => this.preview())));
  }

  /** Only what was previewed can be run: any other choice takes the button away. */
  async preview() {
    const { scope, question } = this, who = this.who.value;
    if (!scope) return;
    const words = who ? ["rollback", who, scope.span, ...scope.corners]
      : ["rollback-box", ...scope.corners, scope.span];
    /** @type {Outcome & {places: number[][]}} */
    const plan = await command([...words, "dry-run"], scope.options);
    if (question !== this.question || who !== this.who.value) return;
    this.marks.set(plan.places, PREVIEWED);
    const run = () => ask({
      title: `Roll back ${some(plan.blocks, "block")}?`, verb: "Roll back", danger: true,
      text: `What ${who || "everyone"} changed in this box goes back. It can be undone.`,
      run: async () => this.showDone(await command(words, scope.options), scope.options),
    });
    const partly = plan.places.length < plan.blocks ? `${count(plan.places.length)} ` : "";
    const back = button("Back", () => this.showChanges());
    fill(this.rollback,
      h("p", `${some(plan.blocks, "block")} would go back` +
        `${plan.blocks ? `, ${partly}marked in red` : ""}.${exceptions(plan)}`),
      row(plan.blocks > 0 && button("Roll back…", run, "primary danger"), back));
    back.focus({ preventScroll: true });
  }

  /** @param {Outcome} done @param {{world: string}} options */
  showDone(done, options) {
    this.marks.set([], PREVIEWED);
    const undo = async () => {
      await command(["undo-rollback", done.rollback], options);
      this.askSoon();
    };
    fill(this.rollback,
      h("p", { class: "good" }, `Rolled back ${some(done.blocks, "block")}` +
        `${done.rollback ? `, as rollback ${done.rollback}` : ""}.${exceptions(done)}`),
      row(done.rollback > 0 && button("Undo", undo), button("Search again", () => this.askSoon())));
  }
}
