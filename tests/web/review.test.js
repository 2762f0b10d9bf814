// Settling what waits, and trying decisions out on a branch.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, test } from "node:test";
import { fill, follow, hasNoFaults, isAccessible, launch, open, Project, press, sees, visit } from "./support.js";

const project = new Project();
project.run("init");
const [browser, server] = [await launch(), await project.serve("serve")];
const { page, faults } = await visit(browser, server);
afterEach(() => hasNoFaults(faults));
after(() => Promise.all([browser.close(), project.close()]));

/** @param {string} id */
const stateOf = (id) => project.run("show", id).state;

/** Picks a choice by its key, and gives the reason. @param {string} key */
async function settle(key) {
  await page.waitForLoadState();
  await Promise.all([page.waitForEvent("load"), page.keyboard.type(`${key}Agreed\n`)]);
}

test("a stale card shows the line that changed, from an excerpt or from Git, and forget erases the excerpt", async () => {
  const settings = (/** @type {number} */ retries) =>
    Array.from({ length: 80 }, (_, n) => (n === 59 ? `retries = ${retries}` : `option_${n} = true`)).join("\n");
  const git = (/** @type {string[]} */ ...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.test", ...args], {
      ...project.options,
      stdio: "ignore",
    });
  project.write("big.toml", settings(3));
  const id = project.remember("Mail is retried a few times.", "--evidence", "big.toml");
  project.write("big.toml", settings(9));
  const shown = async (/** @type {import("playwright-core").Page} */ where) => {
    await sees(where, ".changes .old[data-line='60']", "retries = 3");
    await sees(where, ".changes .new ins", "9");
  };
  for (const address of [`/cards/${id}`, "/review"]) {
    await open(page, address);
    await shown(page);
    await isAccessible(page);
  }
  const excerpts = path.join(project.scratch, "data/workspaces", project.run("init").id, "cited");
  assert.equal(fs.readdirSync(excerpts).length, 1);
  project.run("forget", id, "--yes");
  assert.deepEqual(fs.readdirSync(excerpts), []);

  project.write("big.toml", settings(3));
  for (const args of [["init"], ["add", "big.toml"], ["commit", "-m", "Settings"]]) git(...args);
  const again = project.remember("Letters get three tries.", "--evidence", "big.toml");
  fs.rmSync(excerpts, { recursive: true });
  project.write("big.toml", settings(9));
  const inGit = await visit(browser, await project.serve("serve"));
  await open(inGit.page, "/review");
  await shown(inGit.page);
  await open(page, "/review");
  await settle("a");
  assert.equal(project.run("show", again).stale, false);
});

test("a changed record is imported again from Review", async () => {
  const record = (/** @type {string} */ days) =>
    `# Backups\n\n## Status\n\nAccepted\n\n## Decision\n\nKeep backups for ${days} days.\n`;
  project.write("adr/0001-backups.md", record("thirty"));
  const [{ card: id }] = project.run("import", "adr").cards;
  project.write("adr/0001-backups.md", record("ninety"));
  await open(page, "/review");
  await sees(page, ".changes ins", "ninety");
  assert.equal(await page.getByLabel("Affirm").count(), 0);
  await press(page, "Import it again");
  await sees(page, ".ruling", "Imported");
  assert.match(project.run("show", id).text, /ninety/);
});

test("a conflict shows every side, in one order everywhere, and all of them can hold", async () => {
  const rows = Array.from({ length: 11 }, (_, n) =>
    JSON.stringify({ text: `The hall seats ${100 + n} people.`, topic: "hall" }),
  );
  project.run("import", project.write("hall.jsonl", rows.join("\n")));
  const orders = [];
  for (const address of ["/?q=How+many+people+does+the+hall+seat", "/review"]) {
    await open(page, address);
    orders.push(await page.locator(".side .says").allInnerTexts());
  }
  assert.equal(orders[0].length, 11);
  assert.deepEqual(orders[0], orders[1]);
  await settle("b");
  await sees(page, ".empty", "Nothing waits for review");
  await press(page, "Undo");
  await sees(page, ".settle", "Side 11 holds");
  await settle("1");
});

test("an agent's card that a person picks is confirmed", async () => {
  const ids = ["red", "blue"].map(
    (colour) => project.runAsAgent("remember", `The door is ${colour}.`, "--topic", "door").card.id,
  );
  await open(page, "/review");
  await settle("1");
  assert.equal(project.run("show", ids[1]).authority, "primary");
});

test("a request is worded by its card, is confirmed as what it did, and leaves the queue when it is moot", async () => {
  const ids = ["Lunch is at noon.", "Parking is free."].map((text) => project.remember(text));
  for (const id of ids) project.runAsAgent("retire", id, "--why", "It seems old");
  project.run("retire", ids[1], "--why", "It is over");
  await open(page, "/review");
  await sees(page, "#matter", "Request 1 of 1");
  await sees(page, ".side .says", "A request to retire Lunch is at noon.");
  assert.doesNotMatch(await page.locator("main").innerText(), /Have a model hear it|memcourt /);
  await settle("a");
  assert.equal(await page.locator(".ruling strong").innerText(), "Retired");
});

test("the queue has pages", async () => {
  const rows = Array.from({ length: 14 }, (_, n) =>
    JSON.stringify({ text: `Idea ${n}`, kind: "note", state: "proposed" }),
  );
  const imported = project.run("import", project.write("ideas.jsonl", rows.join("\n"))).import;
  await open(page, "/review");
  await follow(page, "Next page");
  await sees(page, "#matter", "13 of 14");
  project.run("import", "--undo", imported);
});

test("on a branch a card is replaced, asked about, corrected and removed, and Enter drops it", async () => {
  const old = project.remember("The book has a cloth cover.");
  await follow(page, "Branches");
  await fill(page, { "New branch": "cheap edition" });
  await press(page, "Open it");
  await follow(page, "Choose a card to replace");
  await follow(page, "The book has a cloth cover.");
  await follow(page, /^Replace/);
  await fill(page, { "What holds now": "The book has a papr cover." });
  await press(page, "Replace it");
  await follow(page, /^Correct/);
  await fill(page, { "What it says": "The book has a paper cover.", "Reason for the correction": "A slip" });
  await press(page, "Correct it");
  await sees(page, ".ruling", "Corrected");
  await follow(page, "Home");
  await fill(page, { Question: "What cover does the book have?" });
  await press(page, "Ask");
  await sees(page, ".verdict.good", "paper cover");
  await isAccessible(page);
  assert.equal(stateOf(old), "current");

  await follow(page, "Ledger");
  await sees(page, ".timeline li:has-text('papr')", "Branch “cheap-edition”");
  assert.doesNotMatch(await page.locator(".timeline").innerText(), /Already on record/);
  await follow(page, "Branches");
  await sees(page, ".row", "Would be current");
  await isAccessible(page);
  await press(page, "Remove it");
  await sees(page, ".none", "No card differs");

  await fill(page, { "What if": "The book has gilt edges." });
  await press(page, "Add it to the branch");
  await follow(page, "See what merging would do");
  await page.getByLabel("Reason to drop").fill("Too dear");
  await page.keyboard.press("Enter");
  await sees(page, ".ruling", "Branch dropped");
  assert.deepEqual(await page.locator(".matter .row .badge").allInnerTexts(), ["Not taken"]);
  assert.equal(stateOf(old), "current");
});

test("notes that are pasted on a branch stay on it, and one Undo takes them all back", async () => {
  await follow(page, "Branches");
  await fill(page, { "New branch": "What if there is a sequel?" });
  await press(page, "Open it");
  await follow(page, "Ask and work on this branch");
  await follow(page, "Paste notes");
  await fill(page, {
    "Notes or a chat": "Decision: The sequel is set in Porto.\n\nDecision: A sequel needs two maps.",
  });
  await press(page, "Find the decisions");
  await press(page, "Save the ticked ones");
  await sees(page, ".ruling", "Saved 2 cards");
  /** @param {string[]} line */
  const sequels = (...line) => JSON.stringify(project.run("list", ...line).cards).match(/Porto|two maps/g);
  const branch = ["--branch", "What-if-there-is-a-sequel"];
  assert.deepEqual([sequels(), sequels(...branch)], [null, ["Porto", "two maps"]]);
  await Promise.all([page.waitForEvent("load"), press(page, "Undo")]);
  assert.equal(sequels(...branch), null);
  await follow(page, "Back to the main line");
});

test("a branch says which request is no longer allowed and why, and its merge can be undone", async () => {
  const id = project.remember("Returns take ten days.");
  project.run("branch", "returns");
  project.run("retire", id, "--why", "No returns", "--branch", "returns");
  const added = project.remember("Postage is free.", "--branch", "returns");
  project.run("reject", id, "--why", "Never agreed");
  await open(page, "/branches");
  await sees(page, ".refused", "Returns take ten days.");
  await sees(page, ".refused", "Cannot retire");
  await fill(page, { "Reason to merge": "Agreed" });
  await press(page, "Merge it");
  await sees(page, "h3", "What merging did");
  assert.equal(stateOf(added), "current");
  await press(page, "Undo");
  await sees(page, ".ruling", "Undone");
  assert.equal(stateOf(added), "retired");
});
