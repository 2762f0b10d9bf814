// Schemathesis makes up requests from the OpenAPI document, and checks each reply against it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { Project } from "./support.js";

const CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";

test("Schemathesis finds no server error, and no reply that the document does not describe", async (t) => {
  const project = new Project();
  t.after(() => project.close());
  project.run("init");
  const card = project.run("remember", "The paperback price is $18.", "--topic", "price").card.id;
  const { token } = project.run("token", "create", "--role", "admin");
  const { url } = await project.serve("serve");
  // A made-up ID would never get past "not found". The card and the token must outlast the run, though.
  project.write(
    "schemathesis.toml",
    `[parameters]\n"path.card" = "${card}"\n
    [[operations]]\ninclude-operation-id = ["forget", "revoke_token"]\nparameters = { "path.card" = "none", "path.id" = "none" }\n`,
  );
  const run = spawnSync(
    process.env.SCHEMATHESIS ?? "schemathesis",
    [
      ...["run", `${url}/api/v1/openapi.json`, "--header", `Authorization: Bearer ${token}`, "--checks", CHECKS],
      ...["--phases", "examples,fuzzing", "--max-examples", process.env.EXAMPLES ?? "10", "--seed", "1", "--no-color"],
    ],
    { ...project.options, encoding: "utf8" },
  );
  assert.equal(run.status, 0, `${run.error ?? ""}${run.stdout}${run.stderr}`);
  t.diagnostic(run.stdout.match(/\d+ generated.*/)?.[0] ?? run.stdout);
  assert.equal(project.run("verify").ok, true);
});
