// Usage: node audit.js ROOT PAGE...
// Fails on sideways scrolling on a phone, and on serious findings of axe-core, light or dark.
import assert from "node:assert/strict";
import axe from "axe-core";
import { PHONE, overflow, searched, withPage } from "./session.js";

const [root, ...paths] = process.argv.slice(2);
/** @type {string[]} */
const faults = [];

await withPage(root, {}, async (page) => {
  /** @param {import("axe-core").RunOptions} options */
  const audit = async (options) => {
    // axe would fetch the stylesheet again, which the pages' policy forbids.
    const run = `axe.run(${JSON.stringify({ ...options, preload: false, resultTypes: ["violations"] })})`;
    /** @type {import("axe-core").Result[]} */
    const violations = await page.evaluate(`${run}.then((found) => found.violations)`);
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical") faults.push(`${page.url()}: ${id}: ${nodes[0].html}`);
    }
  };
  for (const path of paths) {
    await page.emulateMedia({ colorScheme: "light" });
    await page.setViewportSize(PHONE);
    await page.goto(path);
    if (path.includes("?q=")) await searched(page);
    const excess = await overflow(page);
    if (excess > 0) faults.push(`${path} scrolls sideways by ${excess} px`);
    await page.evaluate(axe.source);
    await audit({});
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 1280, height: 900 });
    await audit({ runOnly: ["color-contrast", "link-in-text-block"] });
  }
});
assert.deepEqual(faults, []);
