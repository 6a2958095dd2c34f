// Usage: node hostile.js ROOT MARKUP MARKED_PAGE HUGE_PAGE PAGE...
import assert from "node:assert/strict";
import { PHONE, overflow, searched, withPage } from "./session.js";

const [root, markup, marked, huge, ...paths] = process.argv.slice(2);
// Characters after the backtick are invisible, and so are spelt out.
const visible = markup.slice(0, markup.indexOf("`"));

// The policy is switched off, so that escaping alone must hold.
await withPage(root, { bypassCSP: true, viewport: PHONE }, async (page) => {
  for (const path of [...paths, "search.html?q=onfocus", `search.html?q=${encodeURIComponent(markup)}`]) {
    await page.goto(path);
    if (path.includes("?q=")) await searched(page);
    assert.equal(await overflow(page), 0, `${path} scrolls sideways`);
    const found = await page.evaluate(() => ({
      ran: "ran" in window,
      elements: document.querySelectorAll("x-bad, [onfocus], script:not([src])").length,
      links: [...document.links].filter((link) => !/^https?:$/.test(link.protocol)).length,
    }));
    assert.deepEqual(found, { ran: false, elements: 0, links: 0 }, path);
  }

  await page.goto(marked);
  const places = ["h1", ".lede", ".note", ".check q", ".check pre", ".tools summary > code", ".tools dd", ".diff h3", "aside dl"];
  for (const place of places) {
    assert((await page.textContent(place))?.includes(visible), `${place} lost its text`);
  }
  assert((await page.textContent("h1"))?.includes("<U+202E>"));

  await page.goto("search.html?q=onfocus");
  await searched(page);
  assert((await page.textContent("#results"))?.includes(visible));

  await page.goto(huge);
  assert.equal(await page.locator("#tools .tools > details").count(), 2000);
  await page.fill("input[name=tool]", "tool_1999");
  assert.equal(await page.textContent("#tools output"), "1 of 2,000");

  /** The text of an XML file, which must be well formed. @param {string} path */
  const xml = async (path) => {
    const text = await (await page.request.get(path)).text();
    const [broken, shown] = await page.evaluate((text) => {
      const parsed = new DOMParser().parseFromString(text, "application/xml");
      return [parsed.querySelector("parsererror, x-bad, script")?.textContent, parsed.documentElement.textContent];
    }, text);
    assert.equal(broken, undefined, path);
    return shown ?? "";
  };
  assert((await xml("feed.xml")).includes(visible));
  assert((await xml("sitemap.xml")).includes(marked));
  assert((await xml(marked.replace("servers/", "badges/").replace(".html", ".svg"))).includes("needs a key"));
});

// The policy alone stops a script that did get into a page.
await withPage(root, {}, async (page) => {
  await page.goto(marked);
  page.removeAllListeners("console");
  const ran = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
    return "ran" in window;
  });
  assert.equal(ran, false);
});
