// Usage: node search.js ROOT
// Types queries a key at a time, each into a freshly loaded page, with no cache and no compression.
// A key's time runs from its keydown event until the results are in the page and laid out.
import assert from "node:assert/strict";
import { searched, withPage } from "../../crates/site/tests/site/browser/session.js";

const QUERIES = [
  "get",
  "search",
  "server",
  "create_issue",
  "list_tables",
  "getWeather",
  "query database",
  "read file",
  "browser screenshot",
  "send an email",
  "mcp server for the api",
  "stock price",
];

const [root] = process.argv.slice(2);
/** @type {number[]} */
const times = [];
/** @type {number[]} */
const keyBytes = [];
/** @type {number[]} */
const queryBytes = [];

await withPage(root, {}, async (page) => {
  for (const query of QUERIES) {
    await page.goto("search.html");
    await page.evaluate(() => {
      const list = /** @type {HTMLElement} */ (document.getElementById("results"));
      let pressed = 0;
      performance.setResourceTimingBufferSize(10_000);
      addEventListener("keydown", (event) => (pressed = event.timeStamp));
      new MutationObserver(() => {
        if (list.ariaBusy !== "false") return;
        list.getBoundingClientRect();
        list.dataset.ms = String(performance.now() - pressed);
      }).observe(list, { attributeFilter: ["aria-busy"] });
    });
    let before = 0;
    for (const key of query) {
      await page.keyboard.type(key);
      await searched(page);
      const { ms, bytes } = await page.evaluate(() => {
        const loads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
        const shards = loads.filter((load) => load.name.includes("/search/"));
        return {
          ms: Number(document.getElementById("results")?.dataset.ms),
          bytes: shards.reduce((sum, load) => sum + load.decodedBodySize, 0),
        };
      });
      times.push(ms);
      keyBytes.push(bytes - before);
      before = bytes;
    }
    assert(await page.locator("#results li").count(), `nothing was found for ${query}`);
    queryBytes.push(before);
  }
});

/** @param {number[]} values @param {number} scale @param {string} unit */
function spread(values, scale, unit) {
  const sorted = [...values].sort((a, b) => a - b);
  const at = (/** @type {number} */ share) => (sorted[Math.ceil(share * sorted.length) - 1] / scale).toFixed(0);
  return `median ${at(0.5)} ${unit}, 95th percentile ${at(0.95)} ${unit}, most ${at(1)} ${unit}`;
}
console.log(`Search, ${times.length} key presses: ${spread(times, 1, "ms")}`);
console.log(`Fetched for a key press: ${spread(keyBytes, 1000, "kB")}`);
console.log(`Fetched while typing a whole query: ${spread(queryBytes, 1000, "kB")}`);
