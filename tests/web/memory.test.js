// A real memory, used from its first page on with no terminal.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { isAccessible, launch, open, Project, press, sees, visit } from "./support.js";

const project = new Project();
project.run("init");
const browser = await launch();
const { page, faults } = await visit(browser, await project.serve("serve"));
afterEach(() => assert.deepEqual(faults.splice(0), []));
after(() => Promise.all([browser.close(), project.close()]));

/** Would close an attribute, a textarea and a title, and then run. @param {string} name */
const markup = (name) => `"'></textarea></title><img class=planted src=x onerror=alert(1)><script>${name}</script>`;

/** @param {string[]} names */
async function showsAsText(...names) {
  await page.locator("footer").waitFor();
  const shown = await page.locator("main").textContent();
  for (const name of names) assert.ok(shown?.includes(`<script>${name}</script>`), `${name} on ${page.url()}`);
  assert.equal(await page.locator(".planted, body script, a[href^=javascript]").count(), 0, page.url());
}

test("an empty memory explains how to begin, and files go in and out", async () => {
  await sees(page, "h1", "Nothing has been decided yet");
  await isAccessible(page);
  await page.getByRole("link", { name: "Import files" }).click();
  const record = (/** @type {string} */ title, /** @type {string} */ status) =>
    `# ${title}\n\n## Status\n\n${status}\n\n## Decision\n\n${title} for orders.\n\n| a |\n|--:|\n| b |\n`;
  await page
    .getByLabel("Files", { exact: true })
    .setInputFiles([
      project.write("0001-mysql.md", record("Use MySQL", "Superseded by [2](0002-postgres.md)")),
      project.write("0002-postgres.md", record("Use PostgreSQL", "Accepted")),
    ]);
  await press(page, "Import");
  await sees(page, ".verdict", "2 added");
  await isAccessible(page);
  await open(page, "/cards?q=mysql");
  await isAccessible(page);
  await page.getByRole("link", { name: "Use MySQL" }).first().click();
  await sees(page, ".graph", "replaced by");
  await sees(page, ".prose td", "b");

  await open(page, "/ledger");
  await sees(page, ".verdict.good", "3 events, all as signed");
  await isAccessible(page);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download the ledger" }).click();
  assert.equal(project.run("verify", await (await download).path()).events, 3);
});

test("markup in every text field stays text, on every page that shows it", async () => {
  project.write("notes.txt", `${markup("cited")}\n`);
  await open(page, "/cards/new");
  await page.getByText("Title, dates, fields and evidence").click();
  const typed = ["text", "rationale", "topic", "title", "source", "scope"];
  for (const name of typed) await page.locator(`[name=${name}]`).fill(markup(name));
  await page.locator("[name=fields]").fill(`<script>name</script> = ${markup("value")}`);
  await page.locator("[name=evidence]").fill("notes.txt:1");
  await isAccessible(page);
  await press(page, "Remember it");
  await sees(page, ".ruling", "Saved");
  await showsAsText(...typed, "name", "value", "cited");
  const id = await page.locator(".sheet a.id").innerText();

  await page.getByRole("link", { name: "Correct" }).click();
  await page
    .locator("[name=text]")
    .fill(`${markup("corrected")}\n\n[link](javascript:alert(1)) ![](http://x.invalid/p)`);
  await page.getByLabel("Reason for the correction").fill(markup("reason"));
  await press(page, "Correct it");
  await sees(page, ".ruling", "Corrected");
  await showsAsText("corrected", "reason");
  assert.deepEqual(await page.locator(".ruling .diff dt").allInnerTexts(), ["text"]);

  project.run("handoff", markup("handoff"), "--next", markup("next"));
  project.run("remember", markup("proposal"), "--state", "proposed", "--supersedes", id);
  project.write("notes.txt", "Something else.\n");
  for (const [address, ...names] of [
    ["/", "title"],
    [`/?q=${id}`, "title", "rationale", "proposal"],
    [`/?q=${encodeURIComponent(markup("question"))}`],
    [`/cards?q=${encodeURIComponent(markup("title"))}&topic=${encodeURIComponent(markup("topic"))}`, "topic"],
    [`/cards/${id}`, "proposal"],
    ["/review", "proposal", "corrected"],
    [`/cards/${id}/links`, "title", "proposal"],
    [`/cards/new?supersedes=${id}`, "title"],
    [`/subjects/timeline?card=${id}`, "title", "proposal"],
    [`/agents?prompt=${encodeURIComponent(markup("prompt"))}`, "handoff", "next"],
    ["/ledger", "reason"],
  ]) {
    await open(page, address);
    await showsAsText(...names);
  }
  await open(page, "/agents");
  await sees(page, ".caution", "notes.txt:1-1 has changed");
  await isAccessible(page);

  await open(page, "/ledger");
  await page.getByText("Change the policy").click();
  const rule = `[[rule]]\nname = "no"\nwhen = "has(after.no)"\nthen = "reject"\nreason = '''${markup("rule")}'''`;
  await page.getByLabel("Rules, in TOML").fill(rule);
  await page.getByLabel("Reason", { exact: true }).fill(markup("policy"));
  await press(page, "Apply");
  await page.locator(".versions").waitFor();
  await showsAsText("rule", "policy");

  await open(page, "/transfer");
  const file = { name: "<img class=planted src=x>.png", mimeType: "image/png", buffer: Buffer.from("x") };
  await page.getByLabel("Files", { exact: true }).setInputFiles(file);
  await press(page, "Import");
  await sees(page, ".caution", file.name);
  await showsAsText();
});

test("a refused form comes back as typed, and errors are pages", async () => {
  await open(page, "/cards/new?fields=no%20%3D%201");
  await page.getByLabel("What it says").fill("Worth keeping.");
  await press(page, "Remember it");
  await sees(page, ".ruling.bad", "REJECT");
  assert.equal(await page.getByLabel("What it says").inputValue(), "Worth keeping.");
  await open(page, `/cards/${encodeURIComponent("<script>missing</script>")}`);
  await showsAsText("missing");
  await isAccessible(page);
  // A browser logs every status that is not a success.
  assert.deepEqual(
    faults.splice(0).map((fault) => fault.match(/status of (\d+)/)?.[1]),
    ["400", "404"],
  );
});

test("a reader's token, made on its page, signs in and offers no way to write", async () => {
  await open(page, "/tokens");
  await press(page, "Create");
  const token = await page.locator(".secret").innerText();
  await isAccessible(page);
  await press(page, "Sign out");
  await page.getByLabel("Token or link").fill(token);
  await isAccessible(page);
  await press(page, "Sign in");
  await sees(page, "footer", "Signed in as reader");
  await open(page, "/review");
  assert.deepEqual([await page.locator(".side").count(), await page.locator("main form").count()], [2, 0]);
});
