// Usage: node tour.js ROOT. Does what a reader of the harbour census would.
import assert from "node:assert/strict";
import { searched, withPage } from "./session.js";

const [root] = process.argv.slice(2);

await withPage(root, {}, async (page) => {
  /** @param {string} selector */
  const texts = (selector) => page.locator(`${selector}:visible`).allTextContents();
  /** @param {string} query */
  const find = async (query) => {
    await page.fill("#finder input", query);
    await searched(page);
    return texts("#results h2 a");
  };

  await page.goto("index.html");
  assert.deepEqual(await find("create_issue"), ["Issue Desk", "Ticket Stub"]);
  assert.deepEqual(await find("listTables"), ["Quarry SQL", "Burrow"]);
  assert.deepEqual(await texts(".hits code"), ["list_tables", "burrow_list_tables"]);
  assert.deepEqual(await find("POSTGRES"), ["Quarry SQL"]);
  assert.deepEqual(await find("sql read-only"), ["Burrow"]);
  assert.deepEqual(await find("plan_route"), ["Sextant"]);
  assert.deepEqual(await find("deckh"), ["Deckhand"]);
  assert.deepEqual(await find("zzz"), []);
  assert.equal((await find("s")).length, 12);
  await page.click("#more");
  await page.waitForSelector("#results li:nth-child(13)");

  // By keyboard alone, from a tool's name to that tool.
  await page.goto("outcomes.html");
  await page.keyboard.press("/");
  await page.keyboard.type("slack");
  await page.keyboard.press("Enter");
  await page.waitForURL(/search\.html\?q=slack$/);
  await searched(page);
  await page.focus("#finder input");
  await page.keyboard.press("End");
  await page.keyboard.type(" water");
  await searched(page);
  assert.match(page.url(), /\?q=slack\+water$/);
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await texts(":focus"), ["Harbour Tides"]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.waitForSelector(".tools details[open]");
  assert.deepEqual(await texts(".tools details[open] summary > code"), ["find_slack_water"]);
  assert.deepEqual(await texts(".tools details[open] dt code"), ["port", "units"]);

  await page.goto("rankings/directory.html");
  const names = () => texts(".listing tbody th a");
  const downloads = page.getByRole("button", { name: "Downloads" });
  await downloads.click();
  assert.deepEqual((await names()).slice(0, 3), ["Page Pilot", "Shelf", "Issue Desk"]);
  await downloads.click();
  assert.equal((await names())[0], "Dry Dock", "what was not measured is not the least");
  await page.selectOption("select[name=status]", "needs_key");
  assert.deepEqual(await names(), ["Sextant", "Ledgerline", "Strongbox"]);
  await page.reload();
  assert.deepEqual(await names(), ["Sextant", "Ledgerline", "Strongbox"]);
  await page.selectOption("select[name=status]", "");
  await page.selectOption("select[name=category]", "databases");
  assert.deepEqual(await names(), ["Burrow", "Quarry SQL"]);

  await page.click("header nav >> text=Changes");
  await page.click(".changes >> text=Harbour Tides");
  await page.waitForSelector(".diff[open]");
  assert.deepEqual(await texts(".diff .words del"), ["three"]);
  assert((await texts(".diff .words ins")).includes("seven"));
  const config = JSON.parse((await texts("pre.copy"))[0]);
  assert.deepEqual(config.mcpServers["harbour-tides"].args, ["-y", "@harbour/tides@2.4.0"]);
  assert(await page.$eval("aside img", (img) => /** @type {HTMLImageElement} */ (img).naturalWidth));
});

await withPage(root, { javaScriptEnabled: false }, async (page) => {
  await page.goto("index.html");
  await page.click("noscript a");
  await page.click("text=Databases");
  await page.click("text=Quarry SQL");
  await page.click("summary >> text=run_query");
  assert(await page.isVisible("details[open] >> text=What to act on."));
});
