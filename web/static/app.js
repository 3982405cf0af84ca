// Shows the view that the URL's fragment names, and keeps it honest as the data changes.

import { drawBanner, drawHeader } from "./header.js";
import { sleep } from "./lib/api.js";
import { catalog } from "./lib/catalog.js";
import { byId, fill } from "./lib/dom.js";
import { shortcut } from "./lib/keys.js";
import { Visit } from "./lib/visit.js";
import { loadAllViews, viewOf } from "./routes.js";

// The old view stays up this long for the new one, and then for its panels, so that quick changes do not flicker.
const VIEW_PATIENCE_MS = 300;
const PANEL_PATIENCE_MS = 60;

const main = byId("main");
const firstList = catalog.refresh();
/** @type {Map<string, number>} How far each address was scrolled. */
const scrolls = new Map();
let current = new Visit("");

async function show() {
  const previous = current;
  const visit = new Visit(location.hash.replace(/^#\/?/, ""));
  previous.leave();
  current = visit;
  const top = scrollFor(visit, previous);
  main.ariaBusy = "true";

  const content = visit.panel(async (get) => {
    const [view] = await Promise.all([viewOf(visit), firstList]);
    drawHeader(current);
    return view(visit, get);
  });
  await Promise.race([visit.loads[0], sleep(VIEW_PATIENCE_MS)]);
  await Promise.race([visit.settled(), sleep(PANEL_PATIENCE_MS)]);
  if (visit !== current) return;
  replaceKeepingFocus(content);
  scrollTo({ top });
  drawBanner(visit, show);

  await visit.settled();
  if (visit !== current) return;
  document.title = [main.querySelector("h1")?.textContent, "laltweb"].filter(Boolean).join(" · ");
  main.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  main.dataset.address = visit.address;
  main.ariaBusy = "false";
}

/**
 * A change of options stays put, and a view that was seen before opens where it was left.
 * @param {Visit} visit
 * @param {Visit} previous
 */
function scrollFor(visit, previous) {
  scrolls.set(previous.address, scrollY);
  const turned = ["offset", "start"].some((name) => visit.text(name) !== previous.text(name));
  return visit.route === previous.route && !turned ? scrollY : (scrolls.get(visit.address) ?? 0);
}

/** @param {HTMLElement} content */
function replaceKeepingFocus(content) {
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  const name = focused?.getAttribute("data-focus");
  fill(main, content);
  byId("tooltip").hidden = true;
  if (!focused) return;
  const successor = name && main.querySelector(`[data-focus="${CSS.escape(name)}"]`);
  (successor instanceof HTMLElement ? successor : main).focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("keydown", shortcut);
firstList.then(() => {
  catalog.addEventListener("change", () => {
    drawHeader(current);
    if (current.worthRetrying && !catalog.problem) show();
    else drawBanner(current, show);
  });
  catalog.watch();
});
show()
  .then(() => sleep(1000))
  .then(loadAllViews);
