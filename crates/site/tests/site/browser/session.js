// Opens a site in the Chromium on PATH, and fails on any error or request to another origin.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const PHONE = { width: 360, height: 740 };
const PATIENCE_MS = 180_000;

/**
 * @param {string} root The site's address, ending in a slash.
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: Page) => Promise<void>} visit
 */
export async function withPage(root, options, visit) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const executablePath = names.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);
  assert(executablePath, "chromium is not on PATH");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const browser = await chromium.launch({ executablePath, args, timeout: PATIENCE_MS });
  try {
    const page = await browser.newPage({ baseURL: root, ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    /** @type {string[]} */
    const faults = [];
    const fault = (/** @type {string} */ what) => faults.push(`${page.url()}: ${what}`);
    page.on("console", (line) => ["error", "warning"].includes(line.type()) && fault(line.text()));
    page.on("pageerror", (error) => fault(error.message));
    page.on("request", (asked) => asked.url().startsWith(root) || fault(`asked for ${asked.url()}`));
    await visit(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/** Opens everything that is folded, and says how far the page then scrolls sideways.
 * @param {Page} page */
export function overflow(page) {
  return page.evaluate(() => {
    document.querySelectorAll("details").forEach((folded) => (folded.open = true));
    return document.documentElement.scrollWidth - document.documentElement.clientWidth;
  });
}

/** Waits for the search on the page to finish. @param {Page} page */
export function searched(page) {
  return page.waitForSelector("#results[aria-busy=false]", { state: "attached" });
}
