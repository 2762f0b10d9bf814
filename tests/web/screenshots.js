// Takes the manual's pictures. Given a folder, it puts them there, with every page in both themes.

import path from "node:path";
import { launch, open, Project, press, sees, visit } from "./support.js";

const PAGES = "cards cards/new review notes subjects branches transfer hearings agents ledger settings".split(" ");
const HOMES = {
  home: {
    locale: "en",
    cards: [
      ["The paperback costs $16.", "price/paperback"],
      ["The ebook costs $7.", "price/ebook"],
      ["The cover is dark blue.", "design/cover"],
      ["The book comes out in May.", "launch/date"],
      ["The paperback costs $18.", "price/paperback", "--replace", "--why", "Bookshops need a discount."],
      ["We record an audiobook.", "launch/audio", "--state", "proposed"],
    ],
  },
  "home-ja": {
    locale: "ja",
    cards: [
      ["文庫版の価格は 800 円。", "価格/文庫"],
      ["電子版の価格は 600 円。", "価格/電子版"],
      ["表紙は紺色にする。", "装丁/表紙"],
      ["発売は 5 月にする。", "発売/時期"],
      ["文庫版の価格は 880 円。", "価格/文庫", "--replace", "--why", "書店の取り分を確保するため。"],
      ["オーディオブックを作る。", "発売/音声", "--state", "proposed"],
    ],
  },
};
const folder = process.argv[2] ?? path.join(import.meta.dirname, "../../docs/images");
const project = new Project();
const browser = await launch();
const server = await project.serve("demo", "--web");

/** @param {import("playwright-core").BrowserContextOptions} options */
async function camera(options, shown = server) {
  const { page } = await visit(browser, shown, { viewport: { width: 1180, height: 860 }, ...options });
  /** @param {string} name */
  const take = (name) => page.screenshot({ path: path.join(folder, `${name}.png`), animations: "disabled" });
  return { page, take };
}

for (const colorScheme of process.argv[2] ? /** @type {const} */ (["light", "dark"]) : []) {
  const { page, take } = await camera({ colorScheme });
  for (const name of ["", ...PAGES]) {
    await open(page, `/${name}`);
    await take(`${colorScheme}-${name.replace("/", "-") || "home"}`);
  }
}

for (const [name, { locale, cards }] of Object.entries(HOMES)) {
  const own = new Project();
  own.run("init");
  for (const [text, topic, ...more] of cards) own.remember(text, "--topic", topic, ...more);
  const { take } = await camera({ locale }, await own.serve("serve"));
  await take(name);
  await own.close();
}

const { page, take } = await camera({});
await page.getByRole("link", { name: "What are our prices?" }).first().click();
await page.locator(".verdict").waitFor();
await take("ask");
await open(page, "/hearings");
await page.getByRole("form", { name: "The lifeboat" }).getByRole("button", { name: "Replay" }).click();
await page.waitForLoadState();
await press(page, "Run to the end");
await sees(page, "[role=status]", "finalized");
await page.locator(".turn:has(.REPAIR)").scrollIntoViewIfNeeded();
await take("hearing");
await Promise.all([browser.close(), project.close()]);
