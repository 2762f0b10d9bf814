//! Hosts that take no plugin: Memcourt's entries go into their JSON settings, and all else there keeps its bytes.

use std::fs;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use memcourt_service::files::{self, Readers};
use memcourt_service::{Error, Result};
use serde_json::{Value, json};

use super::installed_hooks::{handlers, program_in};
use super::plugin::NAME;
use super::{Program, unreadable};
use crate::Host;

/// Where a host keeps its hooks and servers, and how it wants each written.
pub(super) struct SettingsFiles {
    pub hooks: &'static str,
    pub servers: &'static str,
    /// The hooks' file must say `"version": 1`.
    pub has_version: bool,
    /// What is listed under each event, for a command.
    pub hook: fn(String) -> Value,
    /// The server's entry, for the program's path.
    pub server: fn(&str) -> Value,
    /// It denies every tool when a hook fails, as one does whose program has been removed.
    pub denies_on_failure: bool,
}

struct Document {
    path: PathBuf,
    root: CstRootNode,
    top: CstObject,
    original: String,
}

impl SettingsFiles {
    /// Adds the entries for `program`, or with `None` takes them out. Says whether anything changed.
    pub fn apply(&self, folder: &Path, host: Host, program: Option<&Program>) -> Result<bool> {
        // Both are read before either is written.
        let hooks = Document::read(folder.join(self.hooks))?;
        let apart =
            (self.servers != self.hooks).then(|| Document::read(folder.join(self.servers))).transpose()?;
        let or_succeed = if self.denies_on_failure && cfg!(unix) { " || true" } else { "" };
        let hook = program
            .map(|program| (self.hook)(format!("{} hook {host}{or_succeed}", program.invoked_by(host))));
        if self.has_version && hook.is_some() && hooks.top.get("version").is_none() {
            hooks.top.append("version", 1_u8.into());
        }
        host.hook_events().try_for_each(|event| hooks.set_hook(event, hook.as_ref()))?;
        apart.as_ref().unwrap_or(&hooks).set_server(program.map(|program| (self.server)(program.path())))?;
        [hooks]
            .into_iter()
            .chain(apart)
            .try_fold(false, |changed, document| Ok(document.save(folder)? || changed))
    }
}

impl Document {
    fn read(path: PathBuf) -> Result<Self> {
        let original = String::from_utf8(files::read_if_present(&path)?.unwrap_or_default());
        let original = original.map_err(|_| unreadable(&path, "it is not UTF-8"))?;
        let root = CstRootNode::parse(original.trim_start_matches('\u{feff}'), &ParseOptions::default());
        let root = root.map_err(|error| unreadable(&path, error))?;
        let top =
            root.object_value_or_create().ok_or_else(|| unreadable(&path, "it is not a JSON object"))?;
        Ok(Self { path, root, top, original })
    }

    fn section(&self, name: &str, creates: bool) -> Result<Option<CstObject>> {
        let misshapen = || unreadable(&self.path, format_args!("`{name}` is not an object"));
        if creates {
            self.top.object_value_or_create(name).ok_or_else(misshapen).map(Some)
        } else {
            Ok(self.top.object_value(name))
        }
    }

    fn set_hook(&self, event: &str, wanted: Option<&Value>) -> Result<()> {
        let Some(hooks) = self.section("hooks", wanted.is_some())? else { return Ok(()) };
        let list = match wanted {
            Some(_) => hooks
                .array_value_or_create(event)
                .ok_or_else(|| unreadable(&self.path, format_args!("`{event}` is not a list")))?,
            None if let Some(list) = hooks.array_value(event) => list,
            None => return Ok(()),
        };
        let (mut is_present, mut has_removed) = (false, false);
        for (entry, node) in
            list.elements().into_iter().filter_map(|node| Some((node.to_serde_value()?, node)))
        {
            let is_ours = |handler: &Value| program_in(handler["command"].as_str(), false).is_some();
            if Some(&entry) == wanted && !is_present {
                is_present = true;
            } else if handlers(&entry).next().is_some() && handlers(&entry).all(is_ours) {
                node.remove();
                has_removed = true;
            }
        }
        if let Some(wanted) = wanted.filter(|_| !is_present) {
            list.append(input(wanted));
        }
        if has_removed && list.elements().is_empty() {
            self.remove("hooks", event);
        }
        Ok(())
    }

    fn set_server(&self, wanted: Option<Value>) -> Result<()> {
        let Some(servers) = self.section("mcpServers", wanted.is_some())? else { return Ok(()) };
        match (servers.get(NAME), wanted) {
            (Some(_), None) => self.remove("mcpServers", NAME),
            (None, Some(wanted)) => drop(servers.append(NAME, input(&wanted))),
            // The person may have added settings of their own to it.
            (Some(entry), Some(wanted)) => {
                let entry = entry.object_value_or_set();
                for (key, value) in wanted.as_object().into_iter().flatten() {
                    match entry.get(key) {
                        Some(old) if key == "command" && old.to_serde_value().as_ref() != Some(value) => {
                            old.set_value(input(value))
                        }
                        Some(_) => {}
                        None => drop(entry.append(key, input(value))),
                    }
                }
            }
            (None, None) => {}
        }
        Ok(())
    }

    /// Also removes the section, if that leaves it empty.
    fn remove(&self, section: &str, name: &str) {
        let Some(entries) = self.top.object_value(section) else { return };
        entries.get(name).into_iter().for_each(|entry| entry.remove());
        self.top
            .get(section)
            .filter(|_| entries.properties().is_empty())
            .into_iter()
            .for_each(|empty| empty.remove());
    }

    fn save(self, folder: &Path) -> Result<bool> {
        let mark = if self.original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let text = format!("{mark}{}", self.root);
        let is_blank = serde_json::from_str(&text)
            .is_ok_and(|left: Value| left == json!({}) || left == json!({ "version": 1 }));
        if text == self.original || (is_blank && self.original.trim().is_empty()) {
            return Ok(false);
        } else if is_blank && !self.path.is_symlink() {
            return super::plugin::remove_file(&self.path, folder).map(|()| true);
        }
        self.path.parent().map(files::create_private_folder).transpose()?;
        // People link their settings to a folder of dotfiles; the link and the mode both stay.
        let path = fs::canonicalize(&self.path).unwrap_or(self.path);
        files::replace_readable_by(&path, Readers::Usual, |out| {
            out.write_all(text.as_bytes()).map_err(Error::io("write", &path))
        })?;
        Ok(true)
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
