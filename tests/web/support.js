// A real server and a real browser for each test file.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const BINARY = path.resolve(
  process.env.MEMCOURT_BIN ?? path.join(import.meta.dirname, "../../target/debug/memcourt"),
);

/** A throwaway folder, in which the binary runs with an empty environment. */
export class Project {
  constructor() {
    this.scratch = fs.mkdtempSync(path.join(os.tmpdir(), "memcourt-web-"));
    this.folder = path.join(this.scratch, "project");
    fs.mkdirSync(this.folder);
    /** @type {Record<string, string | undefined>} */
    const env = { PATH: process.env.PATH, HOME: this.scratch, MEMCOURT_HOME: path.join(this.scratch, "data") };
    this.options = { cwd: this.folder, env };
    /** @type {import("node:child_process").ChildProcess[]} */
    this.servers = [];
  }

  /** @param {string[]} args */
  run(...args) {
    return JSON.parse(execFileSync(BINARY, [...args, "--json"], { ...this.options, encoding: "utf8" }));
  }

  /** Runs from an agent's shell. @param {string[]} args */
  runAsAgent(...args) {
    const env = { ...this.options.env, CLAUDECODE: "1" };
    return JSON.parse(execFileSync(BINARY, [...args, "--json"], { ...this.options, env, encoding: "utf8" }));
  }

  /** Gives the new card's ID. @param {string[]} args @returns {string} */
  remember(...args) {
    return this.run("remember", ...args).card.id;
  }

  /** Writes a file in the project, and gives its path. @param {string} name @param {string} content */
  write(name, content) {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** @param {string[]} args @returns {Promise<{url: string, sign_in: string | null}>} */
  async serve(...args) {
    const all = [...args, "--listen", "127.0.0.1:0", "--json"];
    const server = spawn(BINARY, all, { ...this.options, stdio: ["ignore", "pipe", "inherit"] });
    this.servers.push(server);
    for await (const line of readline.createInterface({ input: server.stdout })) return JSON.parse(line);
    throw new Error("the server stopped before it listened");
  }

  async stop() {
    for (const server of this.servers.splice(0)) if (server.kill()) await once(server, "exit");
  }

  async close() {
    await this.stop();
    fs.rmSync(this.scratch, { recursive: true, force: true });
  }
}

export function launch() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => path.join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  assert.ok(executablePath, "there is no Chromium on PATH; install it, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Opens a page, and notes all that must never happen on one: a console error, a dialog, or a request to elsewhere.
 * @param {import("playwright-core").Browser} browser
 * @param {{url: string, sign_in: string | null}} server
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(browser, server, options) {
  const page = await (await browser.newContext({ baseURL: server.url, ...options })).newPage();
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(Number(process.env.TIMEOUT_MS ?? 60_000));
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    if (/^http/.test(request.url()) && !request.url().startsWith(`${server.url}/`)) faults.push(request.url());
  });
  await page.goto(server.sign_in ?? server.url);
  return { page, faults };
}

/** Types an address, which has no key, and waits until the script has brought the sign-in back. @param {Page} page @param {string} address */
export async function open(page, address) {
  await page.goto(address, { waitUntil: "commit" });
  await page.waitForURL((url) => url.searchParams.has("k"));
}

/** Waits for the element that holds the text. @param {Page} page @param {string} selector @param {string} text */
export async function sees(page, selector, text) {
  await page.locator(selector, { hasText: text }).first().waitFor();
}

/** @param {Page} page @param {string} name */
export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).first().click();
}

/** Fills in controls by the starts of their labels. @param {Page} page @param {Record<string, string>} values */
export async function fill(page, values) {
  for (const [label, value] of Object.entries(values))
    await page
      .getByLabel(new RegExp(`^${label}`))
      .first()
      .fill(value);
}

/** @param {Page} page @param {string | RegExp} name */
export function follow(page, name) {
  return page.getByRole("link", { name }).first().click();
}

/** A browser logs every status that is not a success, and a form that fails has one. @param {string[]} faults */
export function hasNoFaults(faults) {
  assert.deepEqual(
    faults.splice(0).filter((fault) => !/status of (400|401|404|409|500)/.test(fault)),
    [],
  );
}

/** Checks the page dark at a phone's width, then light and wide. @param {Page} page */
export async function isAccessible(page) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of /** @type {const} */ ([
    ["dark", 360],
    ["light", 1280],
  ])) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    /** @type {import("axe-core").AxeResults} */
    const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    assert.deepEqual(found, [], `${page.url()}, ${colorScheme}`);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
    assert.ok(overflow <= 0, `${page.url()} scrolls sideways at ${width}px`);
  }
}
