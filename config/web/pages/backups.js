// The backups in the server's own folder.
import { command } from "../lib/api.js";
import { card, fill, h, mono, note, toast } from "../lib/dom.js";
import { ago, bytes, count, stamp } from "../lib/format.js";
import { LIST_SECONDS, action } from "../lib/lists.js";
import { table } from "../lib/table.js";

/** @typedef {{name: string, bytes: number, time: string}} Backup */

async function backUp() {
  const made = await command(["backups", "create"]);
  if (made.damaged) toast(`The backup has ${count(made.damaged)} damaged records.`, "bad");
  else if (made.unsaved) toast("The backup lacks changes that could not be saved.", "bad");
  else toast("The backup is written and verified.");
}

/** @param {import("../lib/page.js").Page} page */
export function show(page) {
  /** @type {import("../lib/table.js").Table<Backup>} */
  const backups = table({
    columns: [
      { title: "File", cell: each => mono(each.name) },
      { title: "Made", cell: each => stamp(each.time) },
      { title: "Age", cell: each => ago(each.time) },
      { title: "Size", cell: each => bytes(each.bytes) },
    ],
    empty: "There is no backup in the server's backups folder.",
  });
  const refresh = page.poll(LIST_SECONDS, async () => backups.set(await command(["backups"])));
  fill(page.actions, action("backups create", "Back up now…", () => ({
    title: "Make a backup?",
    text: "Players play on meanwhile. The oldest backups beyond backup.keep are deleted.",
    verb: "Back up",
    run: backUp,
  }), refresh, "primary"));
  page.root.append(card("", backups.element), note(
    "A backup holds the server's secret key, so it cannot be downloaded here. To restore one, " +
    "stop the server and run ", h("code", "voxel-world restore FILE"), "."));
}
