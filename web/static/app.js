// Shows the view that the URL's fragment names, and redraws it or warns as the data changes.
// The window gets "viewdrawn" when a view replaces the last, and "viewshown" when all its panels have loaded.

import { drawBanner } from "./banner.js";
import { drawHeader } from "./header.js";
import { sleep } from "./lib/api.js";
import { takeKeyFromURL } from "./lib/apikey.js";
import { catalog } from "./lib/catalog.js";
import { byId, fill } from "./lib/dom.js";
import { watchEdits } from "./lib/edits.js";
import { saveFocus } from "./lib/focus.js";
import { shortcut } from "./lib/keyboard.js";
import { Visit } from "./lib/visit.js";
import { viewOf } from "./routes.js";

// The old view stays up this long for the new one, and then for its panels, so that quick changes do not flicker.
const VIEW_PATIENCE_MS = 300;
const PANEL_PATIENCE_MS = 60;

takeKeyFromURL();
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
  scrolls.set(previous.address, scrollY);
  // A change of options or of page stays put, and a view that was seen before opens where it was left.
  const staysPut = visit.route === previous.route;
  main.ariaBusy = "true";

  const content = visit.panel(async (get) => {
    const view = await viewOf(visit, firstList);
    drawHeader(current);
    return view(visit, get);
  });
  await Promise.race([visit.loads[0], sleep(VIEW_PATIENCE_MS)]);
  await Promise.race([visit.settled(), sleep(staysPut ? VIEW_PATIENCE_MS : PANEL_PATIENCE_MS)]);
  if (visit !== current) return;
  const restoreFocus = saveFocus(main);
  main.style.minHeight = staysPut ? `${main.offsetHeight}px` : ""; // A placeholder is shorter than its content.
  fill(main, content);
  byId("tooltip").hidden = true;
  if (!staysPut) scrollTo({ top: scrolls.get(visit.address) ?? 0 });
  restoreFocus();
  drawBanner(visit, show);
  dispatchEvent(new Event("viewdrawn"));

  await visit.settled();
  if (visit !== current) return;
  main.style.minHeight = "";
  restoreFocus();
  document.title = [main.querySelector("h1")?.textContent, "laltweb"].filter(Boolean).join(" · ");
  if (visit.query.has("mark")) main.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  main.dataset.address = visit.address;
  main.ariaBusy = "false";
  dispatchEvent(new Event("viewshown"));
}

/** Tells whether the view shows a failure that the latest poll has ended. */
function isMended() {
  const { dataset, worthRetrying } = current;
  const now = dataset && catalog.find(dataset.name);
  const opensNow = now && !dataset.n_samples && now.revision !== dataset.revision;
  return !catalog.problem && (worthRetrying || opensNow);
}

function onCatalogChange() {
  drawHeader(current);
  if (catalog.problem?.needsKey() || isMended()) return show();
  if (catalog.problem) current.interrupt(catalog.problem);
  return drawBanner(current, show);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("keydown", shortcut);
watchEdits();
firstList.then(() => {
  catalog.addEventListener("change", onCatalogChange);
  catalog.watch();
});
show();
