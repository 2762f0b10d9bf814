// Pages that have gone stale, forgetting, the browser's days, and what a cookie is worth.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { after, afterEach, test } from "node:test";
import { BINARY, hasNoFaults, isAccessible, launch, open, Project, press, sees, visit } from "./support.js";

const project = new Project();
project.run("init");
const [browser, server] = [await launch(), await project.serve("serve")];
const { page, faults } = await visit(browser, server);
afterEach(() => hasNoFaults(faults));
after(() => Promise.all([browser.close(), project.close()]));

/** @param {string} id */
const stateOf = (id) => project.run("show", id).state;

test("adopting does not displace a card that came after the page was drawn", async () => {
  const id = project.runAsAgent("remember", "The book costs $9.", "--topic", "price", "--state", "proposed").card.id;
  await open(page, `/cards/${id}`);
  const since = project.run("remember", "The book costs $18.", "--topic", "price").card.id;
  await page.getByLabel("Reason to adopt").fill("Fine");
  await press(page, "Adopt");
  await sees(page, ".ruling", "New since it was shown: The book costs $18.");
  assert.deepEqual([stateOf(id), stateOf(since)], ["proposed", "current"]);
  await isAccessible(page);
});

test("replacing what is current stops at a card that is newer than the form", async () => {
  await open(page, "/cards/new");
  const since = project.run("remember", "Bread costs 12.", "--topic", "bread").card.id;
  await page.getByLabel("What it says").fill("Bread costs 13.");
  await page.getByLabel("Topic", { exact: true }).fill("bread");
  await page.getByLabel("Replace whatever is current").check();
  await press(page, "Remember it");
  await sees(page, ".ruling", "New since it was shown: Bread costs 12.");
  assert.equal(stateOf(since), "current");
  await press(page, "Remember it");
  await sees(page, ".ruling", "Saved");
  assert.equal(stateOf(since), "superseded");
});

test("a stale Reject stops, shows the new words, and files nothing", async () => {
  const id = project.runAsAgent("remember", "Deploys need one review.", "--state", "proposed").card.id;
  await open(page, `/cards/${id}`);
  project.runAsAgent("amend", id, "--text", "Deploys need three reviews.", "--why", "Safer");
  const cards = project.run("status").cards;
  await page.locator("summary", { hasText: "Reject" }).click();
  await page.getByLabel("Reason to reject").fill("Too few");
  await press(page, "Reject");
  await sees(page, ".ruling ins", "three");
  assert.deepEqual([stateOf(id), project.run("status").cards], ["proposed", cards]);
});

test("a stale correction undoes nothing that it did not touch", async () => {
  const id = project.run("remember", "Standups are at 9.", "--field", "room=1").card.id;
  await open(page, `/cards/${id}/correct`);
  project.run("amend", id, "--field", "room=2", "--why", "Moved");
  await page.locator("[name=text]").fill("Standups are at 10.");
  for (const expected of ["Standups are at 9.", "Standups are at 10."]) {
    await page.getByLabel("Reason for the correction").fill("Later suits all");
    await Promise.all([page.waitForEvent("load"), press(page, "Correct it")]);
    const { text, fields } = project.run("show", id);
    assert.deepEqual([text, fields], [expected, { room: 2 }]);
  }
});

test("Affirm stops if the file has changed again", async () => {
  project.write("mail.toml", "[mail]\nretries = 3\n[end]\n");
  const id = project.run("remember", "Mail is retried a few times.", "--evidence", "mail.toml:2").card.id;
  project.write("mail.toml", "[mail]\nretries = 4\n[end]\n");
  await open(page, `/cards/${id}`);
  project.write("mail.toml", "[mail]\nretries = 0\n[end]\n");
  await page.getByLabel("Affirm").check();
  await page.getByLabel("Reason", { exact: true }).fill("Still a few");
  await press(page, "Settle it");
  await sees(page, "main:has(.sheet) [role=alert]", "retries = 0");
  assert.equal(project.run("show", id).stale, true);
});

test("Merge takes only what the page showed", async () => {
  project.run("branch", "hardback");
  project.run("remember", "The cover is cloth.", "--branch", "hardback");
  await open(page, "/branches");
  await page.getByRole("link", { name: "hardback" }).first().click();
  await sees(page, ".row", "The cover is cloth.");
  project.runAsAgent("remember", "Every copy is free.", "--branch", "hardback");
  await page.getByLabel("Reason to merge").fill("Agreed");
  await press(page, "Merge it");
  await sees(page, "[role=alert]", "Every copy is free.");
  assert.equal(project.run("branch").branches[0].state, "open");
  await isAccessible(page);
});

test("closing debt, and the policy form, stop at what came since", async () => {
  const edit = (/** @type {string} */ file) => {
    const call = { tool_name: "Write", tool_use_id: file, tool_input: { file_path: `${project.folder}/${file}` } };
    const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "one", cwd: project.folder, ...call });
    execFileSync(BINARY, ["hook", "claude"], { ...project.options, input });
  };
  edit("first.rs");
  await open(page, "/agents");
  edit("second.rs");
  await page.getByRole("button", { name: /^Close/ }).click();
  await sees(page, "main:has([role=alert])", "second.rs");
  assert.equal(project.run("status").debt, 2);

  await open(page, "/ledger");
  const strict = project.run("policy", "apply", "strict").version;
  await page.getByText("Change the policy").click();
  const mine = '[[rule]]\nname = "mine"\nwhen = "has(after.no)"\nthen = "reject"';
  await page.getByLabel("Rules, in TOML").fill(mine);
  await press(page, "Apply");
  await sees(page, "[role=alert]", "has changed since it was shown");
  assert.equal(await page.getByLabel("Rules, in TOML").inputValue(), mine);
  assert.equal(project.run("policy", "show").version, strict);
});

test("forgetting shows what else holds the words, and erases what is ticked, with no reason", async () => {
  const first = project.run("remember", "The fee was set at lunch.", "--topic", "fee").card.id;
  const id = project.run("remember", "Thessaly is paid 91000.", "--topic", "fee", "--replace").card.id;
  const other = project.run("remember", "Ask Thessaly about the jacket.", "--kind", "note").card.id;
  await open(page, `/cards/${id}`);
  await page.getByRole("link", { name: /^Forget/ }).click();
  await sees(page, "fieldset", "The fee was set at lunch.");
  await isAccessible(page);
  await page.getByLabel("Ask Thessaly about the jacket.").check();
  await page.getByLabel("I know that this cannot be undone").check();
  await press(page, "Forget");
  await sees(page, ".ruling", "Forgotten");
  assert.deepEqual([id, other, first].map(stateOf), ["forgotten", "forgotten", "superseded"]);
});

test("a card is dated by the browser's day", async () => {
  // At any moment, it is another day than the server's in at least one of these.
  for (const timezoneId of ["Pacific/Kiritimati", "Etc/GMT+12"]) {
    const abroad = await visit(browser, server, { timezoneId });
    const today = () => new Date().toLocaleDateString("en-CA", { timeZone: timezoneId });
    const before = today();
    await abroad.page.locator("main[data-offset='+14:00'], main[data-offset='-12:00']").waitFor();
    await open(abroad.page, "/cards/new");
    await abroad.page.getByLabel("What it says").fill(`We have a desk in ${timezoneId}.`);
    await press(abroad.page, "Remember it");
    const { date } = project.run("show", await abroad.page.locator(".sheet a.id").innerText());
    assert.ok([before, today()].includes(date), `${date} in ${timezoneId}`);
    assert.deepEqual(abroad.faults, []);
  }
});

test("another server on this host gets nothing that signs it in", async (t) => {
  /** @type {http.IncomingHttpHeaders[]} */
  const received = [];
  const neighbour = http.createServer((request, response) => {
    received.push(request.headers);
    response.writeHead(200, { "content-type": "text/html" }).end("<title>Another server</title>");
  });
  await once(neighbour.listen(0, "127.0.0.1"), "listening");
  t.after(() => neighbour.close().closeAllConnections());
  const address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (neighbour.address()).port}/`;

  const own = await visit(browser, server);
  const key = new URL(own.page.url()).searchParams.get("k") ?? "";
  await Promise.all([own.page.waitForURL(address), own.page.evaluate((to) => location.assign(to), address)]);
  const { cookie = "" } = received[0];
  assert.match(cookie, /memcourt-(?!zone)/);
  assert.ok(key && !JSON.stringify(received).includes(key));
  const stolen = await fetch(`${server.url}/cards`, { headers: { cookie, referer: `${server.url}/` } });
  assert.match(await stolen.text(), /Sign in to Memcourt/);
});
