// From the launcher on: memories, models, a person's own cards, backups and signing in.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, afterEach, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fill, follow, hasNoFaults, isAccessible, launch, open, Project, press, sees, visit } from "./support.js";

// A stand-in for the hub, which sends the start of each file and then stalls.
const hub = http.createServer((_, response) => response.write(Buffer.alloc(100)));
await once(hub.listen(0, "127.0.0.1"), "listening");
const project = new Project();
project.options.env.HF_ENDPOINT = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (hub.address()).port}`;
const browser = await launch();
/** @type {import("playwright-core").Page} */
let page;
/** @type {string[]} */
let faults = [];
afterEach(() => hasNoFaults(faults));
after(() => {
  hub.close().closeAllConnections();
  project.run("open", "--stop");
  return Promise.all([browser.close(), project.close()]);
});

test("the launcher opens a signed-in browser, in which memories are created and switched", async () => {
  const entry = fs.readFileSync(project.run("install", "desktop").launcher, "utf8");
  project.options.env.BROWSER = project.write("browser", '#!/bin/sh\nprintf %s "$1" > opening && mv opening opened\n');
  fs.chmodSync(project.options.env.BROWSER, 0o700);
  execFileSync("sh", ["-c", entry.match(/^Exec=(.*)$/m)?.[1] ?? "false"], project.options);
  const opened = path.join(project.folder, "opened");
  while (!fs.existsSync(opened)) await setTimeout(20);
  const link = fs.readFileSync(opened, "utf8");
  ({ page, faults } = await visit(browser, { url: new URL(link).origin, sign_in: link }));
  await sees(page, "h1", "Create your first memory");
  await isAccessible(page);
  for (const name of ["Novel", "新製品"]) {
    await fill(page, { "Name of a new memory": name });
    await press(page, "Create");
    await follow(page, "Add the first card");
    await fill(page, { "What it says": `This is about ${name}.` });
    await press(page, "Remember it");
    await sees(page, ".ruling", "Saved");
    await follow(page, /Switch memory/);
  }
  await follow(page, "Novel");
  await sees(page, ".subject", "This is about Novel.");
  assert.doesNotMatch(await page.locator("main").innerText(), /新製品/);
  assert.equal(project.run("open").url, new URL(link).origin);
});

test("private and global cards are the owner's, and only the global ones hold elsewhere", async () => {
  for (const [whose, text] of [
    ["private", "The twist is a twin."],
    ["global", "I write in British English."],
  ]) {
    await follow(page, "Add a card");
    await fill(page, { "What it says": text });
    await page.getByLabel("Kept in").selectOption(whose);
    await press(page, "Remember it");
    await sees(page, ".ruling", text);
  }
  await follow(page, "Home");
  await sees(page, ".subject", "The twist is a twin.");
  await follow(page, "Agents");
  assert.doesNotMatch(await page.locator("main").innerText(), /twin/);
  await follow(page, /Switch memory/);
  await follow(page, "新製品");
  await sees(page, ".subject", "I write in British English.");
  assert.doesNotMatch(await page.locator("main").innerText(), /twin/);
});

test("the models' download shows its progress, and why it failed", async () => {
  await follow(page, "Settings");
  await press(page, "Download the models");
  await page.waitForFunction(() => (document.querySelector("progress")?.value ?? 0) > 0);
  await isAccessible(page);
  hub.close().closeAllConnections();
  await sees(page, "#models [role=alert]", "Cannot download");
});

test("a backup is written and gone back to, and retention shows what it will do first", async () => {
  await follow(page, /^Backup/);
  await press(page, "Back up now");
  await sees(page, "[role=status]", path.join(project.scratch, "Memcourt backups", "新製品"));
  await isAccessible(page);
  await follow(page, "Add a card");
  await page.getByText("Title, dates, fields and evidence").click();
  await fill(page, { "What it says": "An old remark.", "Decided on": "2020-01-01" });
  await page.getByLabel("Kind").selectOption("note");
  await press(page, "Remember it");
  await follow(page, "Settings");
  await follow(page, /^Retention/);
  const notes = page.getByRole("form", { name: "Note" });
  await notes.getByLabel("Retire after").fill("30");
  await notes.getByRole("button").click();
  await follow(page, "See what is due");
  await sees(page, ".row:has-text('An old remark.')", "To be retired");
  await isAccessible(page);
  await page.getByLabel("I know").check();
  await press(page, "Carry it out");
  await sees(page, "[role=status]", "1 retired");

  await follow(page, "Settings");
  await follow(page, /^Backup/);
  await page.locator("summary", { hasText: "Restore" }).click();
  await page.getByLabel("Go back to the backup").check();
  await press(page, "Restore it");
  await sees(page, "[role=status]", "Restored");
  await follow(page, "Cards");
  await follow(page, /^All/);
  await sees(page, ".tabs [aria-current]", "All 1");
});

test("a hearing is listed, and is there after the server has been quit and started", async () => {
  await follow(page, "Hearings");
  await page.getByRole("form", { name: "The lifeboat" }).getByRole("button", { name: "Replay" }).click();
  await press(page, "Step");
  await page.locator(".turn").waitFor();
  const memory = new URL(page.url()).searchParams.get("memory");
  await follow(page, "Settings");
  await press(page, "Quit Memcourt");
  await sees(page, "h1", "Memcourt has stopped");
  ({ page, faults } = await visit(browser, project.run("open")));
  await open(page, `/hearings?memory=${memory}`);
  await page.locator("[aria-labelledby=held] a").click();
  await sees(page, ".controls", "1 turn taken");
});

test("signing in goes on to the card that was asked for, and a download that fails says why", async () => {
  project.run("init");
  const id = project.remember("The office is in Leeds.");
  project.remember("A secret plan.", "--private");
  const { token } = project.run("token", "create", "--role", "admin");
  const { url } = await project.serve("serve");
  ({ page, faults } = await visit(browser, { url, sign_in: `${url}/export` }));
  await sees(page, "[role=alert]", "nothing was downloaded");
  await page.goto(`/cards/${id}`);
  await fill(page, { "Token or link": token });
  await press(page, "Sign in");
  await sees(page, ".sheet", "The office is in Leeds.");
  for (const address of ["/cards?q=secret", "/cards?whose=private", "/memories", "/backup"]) {
    await open(page, address);
    assert.doesNotMatch(await page.locator("main").innerText(), /secret plan|Novel|Back up now/, address);
  }
  assert.equal(faults.splice(0).filter((fault) => /status of 403/.test(fault)).length, 3);

  await open(page, "/transfer");
  const database = path.join(project.scratch, "data/workspaces", project.run("init").id, "memory.db");
  const damage =
    "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript('UPDATE events SET signature = zeroblob(64) WHERE seq = 1')";
  execFileSync("python3", ["-c", damage, database]);
  await follow(page, "Download the ledger");
  await sees(page, "[role=alert]", "fails verification");
});
