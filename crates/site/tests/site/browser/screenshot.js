// Usage: node screenshot.js FOLDER FILE. Takes the README's picture of the harbour census.
import { pathToFileURL } from "node:url";
import { withPage } from "./session.js";

const [folder, path] = process.argv.slice(2);

await withPage(pathToFileURL(`${folder}/`).href, { viewport: { width: 1180, height: 760 } }, async (page) => {
  await page.goto("changes.html");
  const address = await page.getAttribute(".changes >> text=Harbour Tides", "href");
  await page.goto(address?.split("#")[0] ?? "");
  await page.screenshot({ path });
});
