#!/usr/bin/env node
// Starts the program that this package carries for this system.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const system = `${process.platform}-${process.arch}`;
const name = process.platform === "win32" ? "memcourt.exe" : "memcourt";
const program = fileURLToPath(new URL(`${system}/${name}`, import.meta.url));
if (!existsSync(program)) {
  console.error(`error: this package has no program for ${system}; build Memcourt from its source with cargo`);
  process.exit(1);
}

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
// A host stops an MCP server by signalling the process that it started, which is this one.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => {
  console.error(`error: cannot start ${program}: ${error.message}; install the package again`);
  process.exit(1);
});
child.on("exit", (status, signal) => {
  if (signal === null) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
