// Cards as they are shown, found, replaced and put back.

import assert from "node:assert/strict";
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

test("typed text is shown as it was typed", async () => {
  const text = "Box size is 2*3*4 cm\n> 50 users, __init__.py and C:\\new\\*.txt";
  const why = `${"A long reason goes on. ".repeat(60)}It ends here.`;
  await open(page, "/cards/new");
  await fill(page, { "What it says": text, Why: why });
  await press(page, "Remember it");
  assert.equal(await page.locator(".sheet .prose").innerText(), text);
  assert.equal(await page.locator(".sheet .why span").innerText(), why);
  await open(page, "/?q=box+size");
  assert.equal(await page.locator(".verdict .prose").innerText(), text);
});

test("a long record shows its successor first, keeps its code, and is found by number, ID and start", async () => {
  const pep = (/** @type {number} */ number, /** @type {string} */ head, /** @type {string} */ body) =>
    project.write(`peps/pep-${number}.rst`, `PEP: ${number}\n${head}\n\n\nAbstract\n========\n\n${body}\n`);
  const filler = "Coroutines wait for each other in turn, as PEP 9 explains.\n\n".repeat(100);
  pep(
    8,
    "Title: Generators\nStatus: Superseded\nSuperseded-By: 9",
    `Write it so::\n\n    def f():\n        yield\n\n${filler}`,
  );
  pep(
    9,
    "Title: Asynchronous functions\nStatus: Final\nReplaces: 8",
    "This is better than PEP 8, and PEP 8 said so. PEP 8 is over.",
  );
  const [{ card: id }] = project.run("import", "peps").cards;
  for (const [words, title] of [
    ["PEP 8", "Generators"],
    [id, "Generators"],
    ["asyn", "Asynchronous functions"],
  ]) {
    await open(page, `/cards?q=${encodeURIComponent(words)}`);
    assert.match(await page.locator(".row .says").first().innerText(), new RegExp(title));
  }
  await open(page, `/cards/${id}`);
  const instead = await page.locator(".selected", { hasText: "Asynchronous functions" }).boundingBox();
  assert.ok(instead && instead.y < 200);
  await page.getByText("Read it all").click();
  assert.equal(await page.locator(".prose pre").innerText(), "    def f():\n        yield");
  await isAccessible(page);
});

test("a filter applies before the matches are cut, and a part of a topic is enough", async () => {
  const rows = Array.from({ length: 380 }, (_, n) =>
    n < 340
      ? { text: `Parcel ${n}`, kind: "note" }
      : {
          text: `Long ago, and in many other words, there was parcel ${n}`,
          state: "retired",
          topic: `post/shelfmark-${n}`,
        },
  );
  project.run("import", project.write("rows.jsonl", rows.map((row) => JSON.stringify(row)).join("\n")));
  for (const query of ["q=parcel&state=retired", "topic=lfmar&state=all", "q=lfmar"]) {
    await open(page, `/cards?${query}`);
    const first = await page.locator(".row .says").allInnerTexts();
    await follow(page, "Next page");
    await page.getByRole("link", { name: "Previous page" }).waitFor();
    await page.waitForLoadState();
    assert.equal(new Set([...first, ...(await page.locator(".row .says").allInnerTexts())]).size, 40, query);
  }
});

test("a card that has expired or has yet to begin is not called current", async () => {
  project.remember("The winter sale is on.", "--valid-from", "2020-01-01", "--valid-until", "2020-02-01");
  project.remember("The jubilee sale is on.", "--valid-from", "2999-01-01");
  await open(page, "/cards?q=sale");
  assert.deepEqual((await page.locator(".row .badge").allInnerTexts()).sort(), ["Expired", "Not yet in force"]);
});

test("a card is replaced beside the old one, the timeline shows both, and Undo puts it back", async () => {
  const old = project.remember("The paperback costs $14.", "--topic", "price/paperback", "--valid-from", "2025-03-01");
  project.remember("The hardback might cost $30.", "--state", "proposed");
  await open(page, `/cards/${old}`);
  await follow(page, /^Replace/);
  await sees(page, ".replaced", "The paperback costs $14.");
  await isAccessible(page);
  await fill(page, { "What holds now": "The paperback costs $18." });
  await press(page, "Replace it");
  await sees(page, ".ruling", "Saved");
  const confirmation = page.url();

  await follow(page, "Home");
  await sees(page, "[aria-labelledby=lately]", "In place of: The paperback costs $14.");
  await sees(page, "[aria-labelledby=open]", "The hardback might cost $30.");
  assert.deepEqual(await page.locator(".subject:has(h3:has-text('price')) li").allInnerTexts(), [
    "The paperback costs $18.",
  ]);
  await isAccessible(page);
  await follow(page, "price Timeline");
  await sees(page, ".spans .is-superseded", "1 Mar 2025 to");
  await sees(page, ".spans .row:first-child", "$18");
  await isAccessible(page);

  await page.goto(confirmation);
  for (const [button, state] of [
    ["Undo", "current"],
    ["Redo", "superseded"],
  ]) {
    await Promise.all([page.waitForEvent("load"), press(page, button)]);
    await sees(page, ".ruling", "Undone");
    assert.equal(stateOf(old), state);
  }
});

test("two cards are linked by their words", async () => {
  const [rule, id] = [
    project.remember("Trust the reader.", "--kind", "principle"),
    project.remember("Cut the prologue."),
  ];
  await open(page, `/cards/${id}/links?q=reader`);
  await page.getByLabel("This card").selectOption("governed_by");
  await page.getByLabel("Trust the reader.").check();
  await fill(page, { "Reason to link": "It explains too much" });
  await isAccessible(page);
  await press(page, "Link");
  await sees(page, ".ruling .diff", "is governed by Trust the reader.");
  assert.deepEqual(project.run("show", id).links, [{ to: rule, type: "governed_by" }]);
});

test("pasted notes give decisions to tick, each beside its quote and what it replaces, and one Undo", async () => {
  const old = project.remember("The launch is on 3 May.");
  await follow(page, "Paste notes");
  await fill(page, {
    "Notes or a chat":
      "Decision: The launch is on 10 June.\n\nThe cover will be blue all over.\n\nThe coffee was cold again today.",
  });
  await press(page, "Find the decisions");
  await sees(page, ".offer blockquote", "The launch is on 10 June.");
  await sees(page, ".offer", "It replaces: The launch is on 3 May.");
  await page.getByRole("checkbox", { name: "The cover will be blue" }).check();
  await isAccessible(page);
  await press(page, "Save the ticked ones");
  await sees(page, ".ruling", "Saved 2 cards");
  const current = () => JSON.stringify(project.run("list").cards).match(/10 June|blue|coffee/g);
  assert.deepEqual([stateOf(old), current()], ["superseded", ["10 June", "blue"]]);
  await Promise.all([page.waitForEvent("load"), press(page, "Undo")]);
  assert.deepEqual([stateOf(old), current()], ["current", null]);
});

test("a change is undone later, from the card's history", async () => {
  const id = project.remember("The map is printed in colour.");
  project.run("retire", id, "--why", "A slip");
  await open(page, `/cards/${id}`);
  await Promise.all([page.waitForEvent("load"), press(page, "Undo this")]);
  assert.equal(stateOf(id), "current");
});

test("an upload asks for its column and its dates, and is undone", async () => {
  await open(page, "/transfer");
  const table = "Thing,Day,Note\nThe kiosk opens at eight,03/04/2024,For commuters\n";
  await page.getByLabel("Files", { exact: true }).setInputFiles(project.write("kiosk.csv", table));
  await press(page, "Import");
  await page.getByRole("radio", { name: /^Thing/ }).check();
  await page.getByRole("combobox", { name: "Decided on" }).selectOption("Day");
  await isAccessible(page);
  await press(page, "Import this table");
  await Promise.all([page.waitForEvent("load"), sees(page, ".verdict", "1 added")]);
  await Promise.all([page.waitForEvent("load"), press(page, "3 April")]);
  const kiosk = () => project.run("search", "kiosk").cards[0];
  assert.equal(kiosk().date, "2024-04-03");
  await press(page, "Undo");
  await sees(page, ".verdict", "1 put back");
  assert.equal(kiosk().date, null);
});

test("a form that fails comes back as it was typed, and one that is sent twice counts once", async () => {
  await open(page, "/tokens");
  await fill(page, { Name: "no/slashes" });
  await press(page, "Create");
  await sees(page, "[role=alert]", "A token's name");
  assert.equal(await page.getByLabel("Name").inputValue(), "no/slashes");
  await fill(page, { Name: "Build server" });
  // The first click's reply is never seen.
  await page
    .locator("main form")
    .first()
    .evaluate((/** @type {HTMLFormElement} */ form) =>
      fetch(form.action, {
        method: "POST",
        body: new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`])),
      }).then(() => {}),
    );
  await press(page, "Create");
  const headers = { authorization: `Bearer ${await page.locator(".secret").innerText()}` };
  const status = async () => (await fetch(`${server.url}/api/v1/status`, { headers })).status;
  assert.equal(await page.locator(".row", { hasText: "Build server" }).count(), 1);
  await page.getByText("Revoke", { exact: true }).click();
  assert.equal(await status(), 200);
  await press(page, "Revoke it for good");
  await sees(page, ".row", "Revoked");
  assert.equal(await status(), 401);

  const id = project.remember("The stall closes at five.");
  await open(page, `/cards/${id}`);
  project.run("amend", id, "--text", "The stall closes at six.", "--why", "Later");
  await page.locator("summary", { hasText: "Retire" }).click();
  await fill(page, { "Reason to retire": "Typed with care" });
  await press(page, "Retire");
  await sees(page, ".ruling.bad", "Changed since it was shown");
  assert.equal(await page.getByLabel("Reason to retire").inputValue(), "Typed with care");
});

test("history names the token, and shows an agent's correction that was held", async () => {
  const id = project.remember("The van is red.");
  const { token, id: tokenId } = project.run("token", "create", "--role", "agent");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  await fetch(`${server.url}/api/v1/cards/${id}`, {
    method: "PATCH",
    headers,
    body: JSON.stringify({ text: "The van is green.", why: "Seen" }),
  });
  await open(page, `/cards/${id}`);
  await sees(page, ".timeline .wait", "The van is green.");
  await sees(page, ".timeline .wait", `by token-${tokenId}, an agent`);
});
