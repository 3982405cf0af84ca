// A view's twin in the API: its JSON, and the same request for curl and Python.

import { apiURL } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { openDialog } from "./dialog.js";

const needsKey = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

/** @param {string} address */
export function twin(address) {
  const url = apiURL(address);
  return h(
    "div.choice.twin",
    { role: "group", "aria-label": "This view in the API" },
    h("a", { href: url, target: "_blank", title: "Open as JSON" }, "JSON"),
    h("button", { title: "Copy as curl", onclick: () => copy("Copy as curl", curl(url)) }, "curl"),
    h("button", { title: "Copy as Python", onclick: () => copy("Copy as Python", python(url)) }, "Python"),
  );
}

/** @param {URL} url */
function curl(url) {
  const key = needsKey ? ` -H "Authorization: Bearer $LALTWEB_API_KEY"` : "";
  return `curl --compressed${key} '${url.href.replaceAll("'", "%27")}'`;
}

/** @param {URL} url */
function python(url) {
  const params = [...url.searchParams].map(
    ([name, value]) => `"${name}": ${/^(0|-?[1-9]\d*)$/.test(value) ? value : JSON.stringify(value)}`,
  );
  const lines = [
    needsKey && "import os",
    "import requests\n\nresponse = requests.get(",
    `    ${JSON.stringify(url.origin + url.pathname)},`,
    params.length && `    params={${params.join(", ")}},`,
    needsKey && `    headers={"Authorization": "Bearer " + os.environ["LALTWEB_API_KEY"]},`,
    ")\nresponse.raise_for_status()\ndata = response.json()",
  ];
  return lines.filter(Boolean).join("\n");
}

/**
 * @param {string} title
 * @param {string} code
 */
async function copy(title, code) {
  const listing = h("pre", code);
  const status = h("p.note", { role: "status" });
  openDialog(title, listing, status);
  try {
    await navigator.clipboard.writeText(code);
    status.textContent = "Copied to the clipboard.";
  } catch {
    // Browsers keep the clipboard from plain HTTP on other hosts.
    getSelection()?.selectAllChildren(listing);
    status.textContent = "Press Ctrl+C or ⌘C to copy.";
  }
}
