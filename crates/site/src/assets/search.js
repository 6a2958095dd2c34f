// Searches the sharded index as the reader types. Shards are scripts, so this works from disk.
// Everything in them is a stranger's text, and only ever reaches the page as text nodes.
"use strict";

(() => {
  /** @typedef {{ terms: string[], documents: number[] }} Index */
  /** @typedef {[term: string, postings: string, merged: number]} Row */
  /** @typedef {[path: string, title: string, id: string, description: string, tone: string,
   *   label: string, facts: string, tools: string[]]} Found */

  const PAGE = 12;
  const MAX_WORDS = 6;
  const MAX_TERM_CHARS = 40;
  const WEIGHTS = 8;
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const DIGIT_VALUES = new Uint8Array(128);
  [...DIGITS].forEach((digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value));

  const form = /** @type {HTMLFormElement} */ (document.getElementById("finder"));
  const input = /** @type {HTMLInputElement} */ (form.elements.namedItem("q"));
  const list = /** @type {HTMLElement} */ (document.getElementById("results"));
  const status = /** @type {HTMLElement} */ (document.getElementById("found"));
  const more = /** @type {HTMLButtonElement} */ (document.getElementById("more"));
  const version = form.dataset.version;

  /** @type {Map<string, Promise<any>>} */
  const shards = new Map();
  /** @type {Map<string, unknown>} */
  const arrived = new Map();
  Object.assign(window, {
    /** @type {(built: string, name: string, data: unknown) => void} */
    tooltallyShard: (built, name, data) => void (built === version && arrived.set(name, data)),
  });

  /** @param {string} name @returns {Promise<any>} */
  function load(name) {
    const loading =
      shards.get(name) ??
      new Promise((resolve, reject) => {
        const script = document.createElement("script");
        script.src = `search/${name}.js?v=${version}`;
        script.onload = script.onerror = () => {
          script.remove();
          if (arrived.has(name)) return resolve(arrived.get(name));
          shards.delete(name);
          reject(new Error(`${name} is missing, or belongs to another build`));
        };
        document.head.append(script);
      });
    shards.set(name, loading);
    return loading;
  }

  /** Cuts text as the index was cut. @param {string} text @returns {string[]} */
  function words(text) {
    const spaced = text
      .replace(/[^\p{Alphabetic}\p{N}]|[\u{10000}-\u{10ffff}]/gu, " ")
      .replace(/[\u0e00-\u0eff\u2e80-\u9fff]/g, " $& ");
    return spaced
      .split(" ")
      .map((word) => word.toLowerCase().replace(/[^\p{Alphabetic}\p{N}]/gu, ""))
      .map((word) => word.slice(0, MAX_TERM_CHARS))
      .filter(Boolean);
  }

  /** @template T @param {T[]} firsts @param {T} key @returns {number} */
  function shardOf(firsts, key) {
    const after = firsts.findIndex((first) => first > key);
    return Math.max(0, (after < 0 ? firsts.length : after) - 1);
  }

  /** The weight of each document's best term that begins with `prefix`.
   * @param {Index} index @param {string} prefix @returns {Promise<Map<number, number>>} */
  async function weigh(index, prefix) {
    const first = shardOf(index.terms, prefix);
    /** @type {Row[]} */
    let rows = index.terms.length ? await load(`t${first}`) : [];
    const merged = rows.find(([term, , isMerged]) => isMerged && term === prefix);
    if (merged) {
      rows = [merged];
    } else {
      const rest = [];
      for (let next = first + 1; index.terms[next]?.startsWith(prefix); next++) {
        rest.push(load(`t${next}`));
      }
      rows = rows.concat(...(await Promise.all(rest))).filter(([term]) => term.startsWith(prefix));
    }
    const weights = new Map();
    for (const [term, postings] of rows) {
      for (let at = 0, number = 0, value = 0, shift = 0; at < postings.length; at++) {
        const digit = DIGIT_VALUES[postings.charCodeAt(at)];
        value |= (digit & 31) << shift;
        shift += 5;
        if (digit >= 32) continue;
        number += Math.floor(value / WEIGHTS);
        const weight = (value % WEIGHTS) - (term === prefix ? 0 : 1);
        if (weight > (weights.get(number) ?? 0)) weights.set(number, weight);
        value = shift = 0;
      }
    }
    return weights;
  }

  /** The documents that have every word, best first.
   * @param {Index} index @param {string[]} query @returns {Promise<number[]>} */
  async function rank(index, query) {
    const joined = query.join("").slice(0, MAX_TERM_CHARS);
    const wanted = [joined, ...new Set(query.length > 1 ? query : [])].slice(0, MAX_WORDS + 1);
    const [asName, ...each] = await Promise.all(wanted.map((word) => weigh(index, word)));
    /** @type {Map<number, number>} */
    const scores = new Map();
    // A name that is the whole query counts for more than all of its words found apart.
    asName.forEach((weight, number) => scores.set(number, weight * WEIGHTS * MAX_WORDS));
    each.sort((a, b) => a.size - b.size);
    for (const number of each[0]?.keys() ?? []) {
      if (scores.has(number) || !each.every((weights) => weights.has(number))) continue;
      scores.set(number, each.reduce((sum, weights) => sum + (weights.get(number) ?? 0), 0));
    }
    /** @type {number[][]} */
    const byScore = [];
    scores.forEach((score, number) => (byScore[score] ??= []).push(number));
    return byScore.reverse().flatMap((numbers) => numbers.sort((a, b) => a - b));
  }

  /** @param {string} tag @param {string} className @param {(string | Node)[]} children */
  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  /** @param {string} href @param {string | Node} content */
  function link(href, content) {
    return Object.assign(element("a", "", content), { href });
  }

  /** @param {Found} found @param {string[]} query */
  function result([path, title, id, description, tone, label, facts, tools], query) {
    const joined = query.join("");
    const weighed = tools.map((name) => {
      const plain = name.toLowerCase().replace(/[^\p{Alphabetic}\p{N}]/gu, "");
      return { name, plain, count: query.filter((word) => plain.includes(word)).length };
    });
    // The tools with the most words of the query, which may be spread over several.
    const most = weighed.reduce((best, { count }) => Math.max(best, count), 1);
    const hits = weighed
      .filter(({ count }) => count === most)
      .sort((a, b) => Number(b.plain === joined) - Number(a.plain === joined));
    const target = (/** @type {string} */ name) => `${path}#tool=${encodeURIComponent(name)}`;
    const item = element(
      "li",
      "",
      element("h2", "", link(path, title), " ", element("span", `state ${tone}`, label)),
      element("p", "quiet", [id === title ? "" : id, facts].filter(Boolean).join(" · ")),
      element("p", "", description),
    );
    if (hits.length) {
      const shown = hits.slice(0, 4).map(({ name }) => link(target(name), element("code", "", name)));
      const rest = hits.length > shown.length ? `and ${hits.length - shown.length} more` : "";
      item.append(element("p", "hits", "Tools:", ...shown, rest));
    }
    return item;
  }

  let latest = 0;
  /** @param {number} count How many results to show. */
  async function search(count) {
    const turn = ++latest;
    const query = words(input.value);
    list.ariaBusy = "true";
    /** @type {HTMLElement[]} */
    let items = [];
    let total = 0;
    let message = "";
    try {
      if (query.length) {
        /** @type {Index} */
        const index = await load("index");
        const numbers = await rank(index, query);
        if (turn !== latest) return;
        const shown = numbers.slice(0, count).map(async (number) => {
          const shard = shardOf(index.documents, number);
          return result((await load(`d${shard}`))[number - index.documents[shard]], query);
        });
        items = await Promise.all(shown);
        total = numbers.length;
        message = total
          ? `${total.toLocaleString("en")} ${total === 1 ? "match" : "matches"}`
          : "Nothing matches. Try fewer words, or the beginning of one.";
        if (new Set(query).size > MAX_WORDS) message += ` (only the first ${MAX_WORDS} words count)`;
      }
    } catch {
      message = "The search index could not be loaded. Reload the page to try again.";
    }
    if (turn !== latest) return;
    list.replaceChildren(...items);
    list.ariaBusy = "false";
    status.textContent = message;
    more.hidden = items.length >= total;
  }

  const titles = () => /** @type {HTMLElement[]} */ ([...list.querySelectorAll("h2 a")]);
  let searching = Promise.resolve();

  input.addEventListener("input", () => {
    searching = search(PAGE);
    const address = new URL(location.href);
    address.search = input.value ? `?${new URLSearchParams({ q: input.value })}` : "";
    history.replaceState(null, "", address);
  });
  input.addEventListener("focus", () => load("index").catch(() => {}));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await searching;
    titles()[0]?.focus();
  });
  more.addEventListener("click", async () => {
    const shown = list.children.length;
    await search(shown + PAGE);
    titles()[shown]?.focus();
  });
  for (const area of [input, list]) {
    area.addEventListener("keydown", (event) => {
      const { key, isComposing } = /** @type {KeyboardEvent} */ (event);
      if (isComposing || !["ArrowDown", "ArrowUp", "Escape"].includes(key)) return;
      const at = [...list.children].findIndex((item) => item.contains(document.activeElement));
      const to = key === "Escape" ? -1 : at + (key === "ArrowDown" ? 1 : -1);
      if (at < 0 && to < 0) return;
      event.preventDefault();
      (to < 0 ? input : titles()[to])?.focus();
    });
  }

  input.value = new URLSearchParams(location.search).get("q") ?? "";
  if (input.value) searching = search(PAGE);
})();
