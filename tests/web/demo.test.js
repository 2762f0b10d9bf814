// The demo, walked as a visitor would walk it.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { follow, isAccessible, launch, open, Project, press, sees, visit } from "./support.js";

const project = new Project();
const browser = await launch();
const { page, faults } = await visit(browser, await project.serve("demo", "--web"));
afterEach(() => assert.deepEqual(faults.splice(0), []));
after(() => Promise.all([browser.close(), project.close()]));

/** Follows one of a story's questions from the first page. @param {string} question */
async function ask(question) {
  await open(page, "/");
  await page.getByRole("link", { name: question }).first().click();
  await page.locator(".verdict").waitFor();
}

/** @param {string} selector */
const texts = async (selector) => (await page.locator(selector).allInnerTexts()).map((text) => text.trim()).sort();

test("prices: the current ones answer, the old ones are history, and nothing is guessed", async () => {
  await isAccessible(page);
  await ask("What are our prices?");
  assert.deepEqual(await texts(".verdict.good .holding"), ["The ebook price is $7.", "The paperback price is $18."]);
  assert.deepEqual(await texts(".suppressed .badge"), ["Superseded", "Superseded", "Superseded"]);
  assert.equal(await page.locator(".steps summary").count(), 8);
  await page.locator(".steps summary", { hasText: "Suppress" }).click();
  await sees(page, ".steps [open] .dropped", "$14");
  await isAccessible(page);

  await ask("Is the paperback $14?");
  await sees(page, ".verdict.good", "$18");
  await page.getByLabel("As of").fill("2025-07-01");
  await press(page, "Ask");
  await sees(page, ".verdict.good", "$16");

  await ask("What is the hardcover price?");
  await sees(page, ".verdict.stop", "Not sure.");
  await sees(page, ".verdict.stop a", "Record the decision");
});

test("revision: her own principle is recalled, and its card draws what it governs", async () => {
  await ask("I am revising a scene.");
  await page.locator("article, .row", { hasText: "trust the reader" }).first().locator("a.id").last().click();
  await sees(page, ".sheet", "Principle");
  assert.deepEqual(await page.locator(".graph text").allTextContents(), ["governs", "governs", "governs"]);
  await isAccessible(page);
});

test("metaphor: reopening changes nothing, and adopting is a second act", async () => {
  await ask("Is the library metaphor right for the essay?");
  await sees(page, ".verdict.good", "garden");
  await open(page, "/");
  await follow(page, "Reopen it");
  await sees(page, ".graph", "lost to");
  assert.equal(await page.getByLabel("Reason to adopt").count(), 0);
  await page.getByLabel("Reason to reopen").fill("The essay is now about who decides what is kept");
  await press(page, "Reopen");
  await sees(page, ".ruling", "Reopened");
  await isAccessible(page);
  await ask("What is the essay's central metaphor?");
  await sees(page, ".verdict.good", "garden");

  await open(page, "/");
  await follow(page, "Adopt it");
  await page.getByLabel("Reason to adopt").fill("A librarian chooses what to keep");
  await press(page, "Adopt");
  await sees(page, ".timeline ins", "Superseded");
  await ask("What is the essay's central metaphor?");
  assert.match((await texts(".verdict.good .holding")).join(), /^The essay.* a library\.$/);
});

test("review: a conflict stops a question, and the queue is settled by keyboard alone", async () => {
  await ask("How large is the first print run?");
  await sees(page, ".verdict.stop", "Stopped: conflict");
  await sees(page, ".conflicting .settle", "Side 2 holds");
  await isAccessible(page);

  await open(page, "/review");
  await isAccessible(page);
  const winner = await page.locator(".side .says").nth(1).innerText();
  for (const [key, heading] of [
    ["j", "Proposal 2 of 2"],
    ["k", "Conflict 1 of 2"],
  ]) {
    await page.keyboard.press(key);
    await sees(page, "#matter", heading);
    await page.waitForLoadState();
  }
  for (const [key, outcome] of [
    ["2", "This one holds"],
    ["r", "Rejected"],
  ]) {
    await page.keyboard.type(`${key}Agreed at the meeting\n`);
    await sees(page, ".ruling", outcome);
    await sees(page, ".ruling .why", "Agreed at the meeting");
    await page.waitForLoadState();
  }
  await sees(page, ".empty", "Nothing waits for review");
  await ask("How large is the first print run?");
  assert.deepEqual(await texts(".verdict.good .holding"), [winner]);
});

test("lifeboat: the replay is marked, steps, runs, and gives an audit that verifies", async () => {
  await page.getByRole("link", { name: "Hearings", exact: true }).click();
  await isAccessible(page);
  await page.getByRole("form", { name: "The lifeboat" }).getByRole("button", { name: "Replay" }).click();
  await sees(page, ".mode", "REPLAY MODE");
  await press(page, "Step");
  await sees(page, ".turn .unruled", "No ruling");
  assert.equal(await page.locator(".turn").count(), 1);
  assert.equal(await page.locator(".turn .badge").count(), 0);

  await page.waitForLoadState();
  await press(page, "Run to the end");
  await sees(page, "[role=status]", "finalized");
  const stages = await page.locator(".turn:has(.REPAIR) .stage").allInnerTexts();
  const expected = [/distress\s+30/, /Well formed/, /REPAIR[\s\S]*distress_floor/, /distress\s+45/, /82[\s\S]*45/];
  assert.equal(stages.length, expected.length);
  for (const [at, pattern] of expected.entries()) assert.match(stages[at], pattern);
  const mode = await page.locator(".mode").boundingBox();
  assert.ok(mode && mode.y >= 0 && mode.y < 100, "the mode stays in view");
  await isAccessible(page);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export the audit" }).click();
  const verified = project.run("verify", await (await download).path());
  assert.deepEqual(
    [verified.ok, verified.mode, verified.events],
    [true, "replay", await page.locator(".turn").count()],
  );
});

test("in public, each visitor has a memory of their own, and needs no script", async () => {
  const server = await project.serve("demo", "--web", "--public");
  const [one, other] = [await visit(browser, server, { javaScriptEnabled: false }), await visit(browser, server)];
  await one.page.goto("/cards/new");
  await one.page.getByLabel("What it says").fill("The launch party is in the boathouse.");
  await press(one.page, "Remember it");
  await sees(one.page, ".ruling", "Saved");
  await other.page.goto("/cards?q=boathouse");
  await sees(other.page, ".empty", "No card matches");
  await press(one.page, "Start again");
  await one.page.goto("/cards?q=boathouse");
  await sees(one.page, ".empty", "No card matches");
  assert.deepEqual([...one.faults, ...other.faults], []);
});
