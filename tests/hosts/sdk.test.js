// The official MCP TypeScript SDK lists and calls every tool, in both handshakes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const command = process.env.MEMCOURT_BIN;
assert(command, "set MEMCOURT_BIN to the memcourt program");

/** @type {Record<string, import("@modelcontextprotocol/client").VersionNegotiationMode>} */
const HANDSHAKES = { "2025-11-25": "legacy", "2026-07-28": { pin: "2026-07-28" } };

for (const [version, mode] of Object.entries(HANDSHAKES)) {
  test(`every tool works in protocol ${version}`, async (context) => {
    const cwd = mkdtempSync(join(tmpdir(), "memcourt-sdk-"));
    const env = { HOME: cwd, MEMCOURT_HOME: join(cwd, "memories") };
    const client = new Client(
      { name: "test", version: "1" },
      { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
    );
    context.after(async () => {
      await client.close();
      rmSync(cwd, { recursive: true });
    });
    client.setRequestHandler("elicitation/create", ({ params }) => {
      assert.match(params.message, /45 seconds/);
      return { action: "accept", content: { decision: "adopt" } };
    });
    execFileSync(command, ["init"], { cwd, env });
    writeFileSync(join(cwd, "api.toml"), "timeout = 45\n");
    await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd, env }));
    assert.equal(client.getNegotiatedProtocolVersion(), version);

    const uncalled = new Set((await client.listTools()).tools.map((tool) => tool.name));
    /** @type {(name: string, given: Record<string, unknown>) => Promise<any>} */
    const call = async (name, given) => {
      assert(uncalled.delete(name), `${name} is not listed`);
      const result = await client.callTool({ name, arguments: given });
      assert.equal(result.isError, false, JSON.stringify(result));
      assert.deepEqual(
        result.content.map((block) => block.type === "text" && JSON.parse(block.text)),
        [result.structuredContent],
      );
      return result.structuredContent;
    };

    const { card } = await call("remember", { text: "The API timeout is 54 seconds", evidence: ["api.toml"] });
    assert.equal(card.authority, "agent");
    const text = "The API timeout is 45 seconds";
    assert.equal((await call("revise", { id: card.id, why: "A typo", text })).card.text, text);
    assert.equal((await call("confirm", { id: card.id })).card.authority, "primary");
    assert.equal((await call("ask", { question: "What is the API timeout?" })).selected[0].text, text);
    assert.equal((await call("search", { query: "timeout" })).cards[0].id, card.id);
    assert.equal((await call("show", { id: card.id })).events.length, 3);
    assert.equal((await call("list", {})).cards[0].id, card.id);
    const affirmed = await call("affirm", { id: card.id, why: "It says so", evidence: ["api.toml:1-1"] });
    assert.equal(affirmed.guard.verdict, "REPAIR");
    const lesson = JSON.parse(
      execFileSync(command, ["remember", "Slow clients need time", "--kind", "lesson", "--json"], {
        cwd,
        env,
        encoding: "utf8",
      }),
    ).card;
    const links = { id: card.id, type: "derived_from", to: [lesson.id], why: "It follows" };
    assert.equal((await call("link", links)).guard.verdict, "REPAIR");
    const { event } = await call("handoff", { text: "Set the timeout", evidence: ["api.toml"] });
    assert.match(JSON.stringify(await call("capsule", {})), new RegExp(event));
    assert.deepEqual([...uncalled], []);
  });
}
