// Writes a request to the API as a curl command or as Python.

/** @import {Access} from "../../types.js" */
import { storedKey } from "./apikey.js";

const KEY_VARIABLE = "LALTWEB_API_KEY";

/** @param {string} text */
const shellQuote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** @param {string} value */
const pythonValue = (value) => (/^(0|-?[1-9]\d*)$/.test(value) ? value : JSON.stringify(value));

/**
 * As in the terminal, a generated key is written out, since it ends with the server.
 * A key that the user chose is read from the environment, since code gets shared.
 */
export class CodeWriter {
  /** @param {Access} access */
  constructor({ needs_key, key_is_generated }) {
    this.needsKey = needs_key;
    this.key = key_is_generated ? storedKey() : null;
  }

  /** Returns what the reader must know of the key in the code. */
  note() {
    if (!this.needsKey) return "";
    return this.key ? "It holds the key, which works until laltweb stops." : `Set ${KEY_VARIABLE} to the key first.`;
  }

  /**
   * @param {URL} url
   * @param {unknown} [body] JSON to POST.
   */
  curl(url, body) {
    const header = this.key
      ? shellQuote(`Authorization: Bearer ${this.key}`)
      : `"Authorization: Bearer $${KEY_VARIABLE}"`;
    const words = [
      "curl --compressed",
      this.needsKey && `-H ${header}`,
      body && `-H 'Content-Type: application/json' -d ${shellQuote(JSON.stringify(body))}`,
      shellQuote(url.href.replaceAll("'", "%27")),
    ];
    return words.filter(Boolean).join(" ");
  }

  /** @param {URL} url */
  python({ origin, pathname, searchParams }) {
    const params = [...new Set(searchParams.keys())].map((name) => {
      const values = searchParams.getAll(name).map(pythonValue);
      return `${JSON.stringify(name)}: ${values.length > 1 ? `[${values.join(", ")}]` : values[0]}`;
    });
    const isArrays = searchParams.get("format") === "npz";
    const key = this.key ? JSON.stringify(`Bearer ${this.key}`) : `"Bearer " + os.environ["${KEY_VARIABLE}"]`;
    const lines = [
      isArrays && "import io",
      this.needsKey && !this.key && "import os",
      isArrays && "import numpy as np",
      "import requests\n\nresponse = requests.get(",
      `    ${JSON.stringify(origin + pathname)},`,
      params.length && `    params={${params.join(", ")}},`,
      this.needsKey && `    headers={"Authorization": ${key}},`,
      ")\nresponse.raise_for_status()",
      isArrays
        ? "data = dict(np.load(io.BytesIO(response.content)))  # input_ids, attention_mask, any labels"
        : "data = response.json()",
    ];
    return lines.filter(Boolean).join("\n");
  }
}
