//! Whether Codex will run Memcourt's hooks. It skips those that nobody has reviewed, and says nothing.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use memcourt_service::Result;
use serde_json::{Value, json};

use super::codex::Config;
use super::installed_hooks::Hook;
use super::{Setup, program};

const PATIENCE: Duration = Duration::from_secs(15);

pub(super) struct Trust {
    /// The events whose hooks will be skipped.
    pub skipped: Vec<String>,
    /// Only Codex can tell that a hook has changed since it was trusted.
    pub is_from_codex: bool,
}

pub(super) fn of(setup: &Setup, project: &Path, hooks: &[Hook]) -> Result<Trust> {
    let (config, listed) = (Config::read(&setup.folder)?, ask_codex(&setup.folder, project));
    let recorded = config.keys(&["hooks", "state"]);
    let runs = |hook: &Hook| {
        // Codex names a hook by its source, its event in snake case, and its place in the file.
        let source = hook
            .plugin
            .as_ref()
            .map_or(hook.file.display().to_string(), |id| format!("{id}:hooks/hooks.json"));
        let is_named = |key: &str| {
            let event = key.strip_prefix(&source).and_then(|rest| rest.split(':').nth(1));
            event.is_some_and(|event| event.replace('_', "").eq_ignore_ascii_case(&hook.event))
        };
        match &listed {
            Some(listed) => listed.iter().any(|entry| {
                entry["key"].as_str().is_some_and(is_named)
                    && entry["enabled"] == true
                    && matches!(entry["trustStatus"].as_str(), Some("trusted" | "managed"))
            }),
            None => recorded.iter().any(|key| {
                is_named(key)
                    && config.get(&["hooks", "state", key, "trusted_hash"]).is_some()
                    && !config.is_off(&["hooks", "state", key, "enabled"])
            }),
        }
    };
    let skipped = hooks.iter().filter(|hook| !runs(hook));
    Ok(Trust { skipped: skipped.map(|hook| hook.event.clone()).collect(), is_from_codex: listed.is_some() })
}

/// The hooks as Codex lists them, if it is on `PATH` and answers.
fn ask_codex(home: &Path, project: &Path) -> Option<Vec<Value>> {
    let client = json!({ "name": "memcourt", "version": env!("CARGO_PKG_VERSION") });
    let greeting = json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } });
    let question = json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [project.to_str()?] } });
    let mut command = Command::new(program::find("codex")?);
    command.arg("app-server").env("CODEX_HOME", home).current_dir(project);
    let mut codex =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let answer = codex.stdin.take().zip(codex.stdout.take()).and_then(|(mut input, output)| {
        writeln!(input, "{greeting}\n{question}").ok()?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
            sender.send(messages.find(|message| message["id"] == 2))
        });
        receiver.recv_timeout(PATIENCE).ok()?
    });
    codex.kill().and_then(|()| codex.wait()).ok();
    answer?["result"]["data"][0]["hooks"].as_array().cloned()
}
