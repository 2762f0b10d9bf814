// The pages in Japanese, on a phone, and with large text.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { fill, follow, hasNoFaults, isAccessible, launch, open, Project, press, sees, visit } from "./support.js";

const project = new Project();
project.run("init");
const [browser, server] = [await launch(), await project.serve("serve")];
const { page, faults } = await visit(browser, server, { locale: "ja-JP" });
afterEach(() => hasNoFaults(faults));
after(() => Promise.all([browser.close(), project.close()]));

test("a change of mind is recorded, shown and settled in Japanese", async () => {
  project.write("cover.txt", "表紙は青にする\n");
  const id = project.remember("表紙は青にする。", "--topic", "装丁/表紙", "--evidence", "cover.txt");
  project.runAsAgent("retire", id, "--why", "古い");
  project.write("cover.txt", "表紙は赤にする\n");
  await open(page, `/cards/${id}`);
  assert.equal(await page.locator("html").getAttribute("lang"), "ja");
  assert.deepEqual(await page.locator(".changes :is(del, ins)").allInnerTexts(), ["青", "赤"]);
  await sees(page, ".caution", "cover.txt が変更されました");
  await isAccessible(page);
  await follow(page, /^訂正/);
  await fill(page, { 内容: "表紙は緑にする。", 訂正の理由: "書き間違い" });
  await press(page, "訂正する");
  await sees(page, ".ruling", "訂正しました");
  assert.deepEqual(await page.locator(".ruling :is(del, ins)").allInnerTexts(), ["青", "緑"]);
});

test("every page is accessible, and has no English left", async () => {
  const id = project.remember("定価は千円。", "--topic", "価格");
  project.remember("定価は二千円。", "--topic", "価格", "--replace");
  project.run("branch", "上製本");
  const pages = [
    "/",
    "/?q=定価",
    "/cards",
    "/cards/new",
    `/cards/${id}/forget`,
    "/subjects/timeline?subject=価格",
    "/review",
    "/notes",
    "/branches",
    "/ledger",
    "/transfer",
    "/settings",
    "/memories",
    "/backup",
    "/retention",
    "/tokens",
    "/nowhere",
  ];
  for (const address of pages) {
    await open(page, address);
    assert.doesNotMatch(await page.locator("body").innerText(), /\b(the|and|is|of|to|card|cards|by)\b/i, address);
    await isAccessible(page);
  }
});

test("with large text on a phone, the navigation stays apart", async () => {
  for (const locale of ["ja", "en"]) {
    const phone = await visit(browser, server, { locale, viewport: { width: 320, height: 640 } });
    await phone.page.locator(".bar nav").waitFor();
    const { gaps, overflow } = await phone.page.evaluate(() => {
      document.documentElement.style.fontSize = "200%";
      const links = [...document.querySelectorAll(".bar nav a")];
      const boxes = links.map((link) => link.getBoundingClientRect());
      const gaps = boxes.slice(1).flatMap((box, at) => (box.top === boxes[at].top ? [box.left - boxes[at].right] : []));
      return {
        gaps,
        overflow: Math.max(
          document.documentElement.scrollWidth - innerWidth,
          ...links.map((link) => link.scrollWidth - link.clientWidth),
        ),
      };
    });
    assert.ok(gaps.every((gap) => gap >= 8) && overflow <= 0, `${locale}: ${gaps}, ${overflow}`);
  }
});
