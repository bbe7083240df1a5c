// The frame around the pages: the menu, and the page that the fragment names.
import { logOut } from "./lib/api.js";
import { button, fill, h, note } from "./lib/dom.js";
import { listen } from "./lib/events.js";
import { Page } from "./lib/page.js";
import { PAGES } from "./lib/page_list.js";
import { changes, check, checkAfresh, has, loadCommands, may, session } from "./lib/session.js";

/** @param {string} selector */
const find = selector => /** @type {HTMLElement} */ (document.querySelector(selector));
const main = find("main"), menu = find("#menu");
let leaving = new AbortController();
/** What to do when the server is back, if the page could not be started. */
let recover = () => {};

function offered() {
  return PAGES.filter(({ command, permission }) =>
    (!command || may(command)) && (!permission || has(permission)));
}

/** @param {string} current */
function showMenu(current) {
  fill(find("#pages"), ...offered().flatMap(({ group, name, title }, index, all) => [
    (!index || all[index - 1].group !== group) && h("h2", group),
    h("a", { href: `#/${name}`, "aria-current": name === current && "page" }, title),
  ]));
  fill(find("#account"), h("div", h("strong", session.player), note(session.role)),
    button("Log out", () => logOut("out"), "small"));
  menu.setAttribute("aria-expanded", "false");
}

function readFragment() {
  try {
    return location.hash.split("/").slice(1).filter(Boolean).map(decodeURIComponent);
  } catch (error) {
    return [location.hash];
  }
}

/** @param {boolean} takesFocus */
async function showPage(takesFocus) {
  if (!session.role) return;
  const [name = offered()[0].name, ...path] = readFragment();
  const entry = offered().find(each => each.name === name);
  leaving.abort();
  leaving = new AbortController();
  recover = () => {};
  const page = new Page(entry ? entry.title : "No such page", path, leaving.signal);
  document.title = `${page.heading.textContent} · voxeld`;
  showMenu(name);
  main.setAttribute("aria-busy", "true");
  main.dataset.fragment = location.hash;
  fill(main, h("header", { class: "row spread" }, page.heading, page.actions), page.problems,
    page.root);
  if (takesFocus) page.heading.focus();
  try {
    if (entry) {
      const module = await import(`./pages/${entry.name}.js`);
      if (!page.signal.aborted) await module.show(page);
    } else {
      page.root.append(note("There is no such page, or your role may not see it."));
    }
    await Promise.all(page.loads);
  } catch (error) {
    if (page.signal.aborted) return;
    page.report(showPage, error);
    // A browser does not fetch a module again that it once failed to get.
    recover = () => location.reload();
    check();
  }
  if (!page.signal.aborted) main.setAttribute("aria-busy", "false");
}

menu.onclick = () =>
  menu.setAttribute("aria-expanded", String(menu.getAttribute("aria-expanded") === "false"));
find("#skip").onclick = () => find("h1").focus();
addEventListener("hashchange", () => showPage(true));
changes.addEventListener("role", () => showPage(false));
changes.addEventListener("away", () => {
  find("#away").hidden = false;
});
changes.addEventListener("back", () => {
  find("#away").hidden = true;
  recover();
});
listen(["roles"], checkAfresh);
listen(["mods"], () => loadCommands().catch(check));
check();
