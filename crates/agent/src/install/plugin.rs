//! The plugin's files: those of the repository, made to name one host and this program.

use std::fs;
use std::path::Path;

use memcourt_service::{Error, Result, files};
use serde_json::{Value, json};

use super::Program;
use crate::Host;

pub(super) const NAME: &str = "memcourt";
/// Apart from the program's: any change to the plugin makes Codex ask for trust again.
pub(super) const VERSION: &str = "0.1.0";
pub(super) const HOOKS: &str = "hooks/hooks.json";
const MANIFEST: &str = ".claude-plugin/plugin.json";

/// The manifest marks a folder as Memcourt's, so it is written first and removed last.
const SOURCES: [(&str, &str); 4] = [
    (MANIFEST, include_str!("../../plugin/.claude-plugin/plugin.json")),
    (".mcp.json", include_str!("../../plugin/.mcp.json")),
    (HOOKS, include_str!("../../plugin/hooks/hooks.json")),
    ("skills/memcourt/SKILL.md", include_str!("../../plugin/skills/memcourt/SKILL.md")),
];

/// Paths within the plugin, and their content.
pub(super) type Files = [(&'static str, String); SOURCES.len()];

pub(super) fn files(host: Host, program: &Program) -> Files {
    let commands = [
        (NAME.to_owned(), program.path().to_owned()),
        (format!("{NAME} hook"), format!("{} hook {host}", program.invoked_by(host))),
    ];
    let entry = |command: &str| format!("\"command\": {}", json!(command));
    SOURCES.map(|(path, source)| {
        (
            path,
            commands
                .iter()
                .fold(source.to_owned(), |text, (from, to)| text.replace(&entry(from), &entry(to))),
        )
    })
}

pub(super) fn is_at(folder: &Path) -> bool {
    let manifest = fs::read(folder.join(MANIFEST)).ok();
    manifest
        .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok())
        .is_some_and(|read| read["name"] == NAME)
}

pub(super) fn is_current(folder: &Path, plugin: &Files) -> bool {
    plugin.iter().all(|(path, content)| holds(&folder.join(path), content))
}

/// Says whether anything changed.
pub(super) fn write(folder: &Path, plugin: &Files) -> Result<bool> {
    if !is_at(folder)
        && SOURCES.iter().map(|(path, _)| *path).chain(["SKILL.md"]).any(|path| folder.join(path).exists())
    {
        return Err(Error::invalid(format!(
            "{} holds something that Memcourt did not put there; move it, and try again",
            folder.display()
        )));
    }
    plugin
        .iter()
        .try_fold(false, |changed, (path, content)| Ok(write_file(&folder.join(path), content)? || changed))
}

pub(super) fn write_file(path: &Path, content: &str) -> Result<bool> {
    if holds(path, content) {
        return Ok(false);
    }
    path.parent().map(files::create_private_folder).transpose()?;
    files::replace(path, content.as_bytes()).map(|()| true)
}

/// Removes the plugin's own files, and no others. Says whether there were any.
pub(super) fn remove(folder: &Path, host_folder: &Path) -> Result<bool> {
    if !is_at(folder) {
        return Ok(false);
    }
    SOURCES.iter().rev().try_for_each(|(path, _)| remove_file(&folder.join(path), host_folder)).map(|()| true)
}

/// Also removes the folders below `host_folder` that this leaves empty.
pub(super) fn remove_file(path: &Path, host_folder: &Path) -> Result<()> {
    if path.exists() {
        fs::remove_file(path).map_err(Error::io("remove", path))?;
    }
    path.ancestors().skip(1).take_while(|folder| *folder != host_folder).try_for_each(fs::remove_dir).ok();
    Ok(())
}

fn holds(path: &Path, content: &str) -> bool {
    fs::read(path).is_ok_and(|bytes| bytes == content.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(path: &str) -> Value {
        serde_json::from_str(SOURCES.iter().find(|(known, _)| *known == path).unwrap().1).unwrap()
    }

    #[test]
    fn the_manifest_names_the_folder_that_codex_loads() {
        assert_eq!(
            (&source(MANIFEST)["name"], &source(MANIFEST)["version"]),
            (&json!(NAME), &json!(VERSION))
        );
    }

    #[test]
    fn every_event_that_is_handled_has_one_hook_with_a_timeout_in_seconds() {
        let hooks = source(HOOKS);
        assert_eq!(hooks["hooks"].as_object().unwrap().len(), Host::Claude.hook_events().count());
        for event in Host::Claude.hook_events() {
            let hook = json!({ "type": "command", "command": "memcourt hook", "timeout": 5 });
            assert_eq!(hooks["hooks"][event], json!([{ "hooks": [hook] }]), "{event}");
        }
    }
}
