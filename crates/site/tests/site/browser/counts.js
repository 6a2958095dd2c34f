// Usage: node counts.js ROOT [QUERY COUNT]... Each query must have that many matches.
import assert from "node:assert/strict";
import { searched, withPage } from "./session.js";

const [root, ...pairs] = process.argv.slice(2);

await withPage(root, {}, async (page) => {
  await page.goto("search.html");
  for (let at = 0; at < pairs.length; at += 2) {
    const [query, count] = [pairs[at], Number(pairs[at + 1])];
    await page.fill("#finder input", query);
    await searched(page);
    const said = (await page.textContent("#found")) ?? "";
    assert.equal(said.startsWith("Nothing") ? 0 : parseInt(said.replace(",", "")), count, query);
    assert.equal(await page.locator("#results li").count(), Math.min(count, 12), query);
  }
});
