//! Finds every place where a host is told to run Memcourt's hooks.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstRootNode;
use memcourt_service::{Result, files};
use serde_json::Value;
use toml_edit::Item;

use super::codex::Config;
use super::{Method, Setup, plugin, settings_of, unreadable};

const CLAUDE_SETTINGS: [&str; 2] = ["settings.json", "settings.local.json"];

#[derive(Default)]
pub(super) struct InstalledHooks {
    pub hooks: Vec<Hook>,
    /// Settings that keep the hooks from running, each with its file.
    pub switched_off: Vec<(String, PathBuf)>,
}

pub(super) struct Hook {
    pub event: String,
    /// The first word of its command.
    pub program: String,
    pub file: PathBuf,
    /// The ID of the plugin that brings it.
    pub plugin: Option<String>,
}

impl InstalledHooks {
    pub fn of(setup: &Setup, project: &Path) -> Result<Self> {
        let mut folders = vec![setup.folder.clone(), project.join(settings_of(setup.host).folder)];
        folders.dedup();
        let mut found = Self::default();
        match setup.method() {
            Method::CodexPlugin => folders.iter().try_for_each(|folder| found.read_codex(folder))?,
            Method::ClaudePlugin => found.read_claude(setup, &folders)?,
            Method::Entries(settings) => {
                folders
                    .iter()
                    .try_for_each(|folder| found.read_hooks(&folder.join(settings.hooks), None).map(drop))?;
            }
        }
        Ok(found)
    }

    fn read_codex(&mut self, folder: &Path) -> Result<()> {
        let config = Config::read(folder)?;
        for (id, copy) in config.plugins() {
            if config.is_off(&["plugins", &id, "enabled"]) {
                self.switched_off.push((format!("plugins.\"{id}\".enabled"), config.path.clone()));
            } else {
                self.read_hooks(&copy.join(plugin::HOOKS), Some(&id))?;
            }
        }
        if config.is_off(&["features", "hooks"]) {
            self.switched_off.push(("features.hooks".into(), config.path.clone()));
        }
        for event in config.keys(&["hooks"]) {
            let groups = elements(config.get(&["hooks", &event]));
            for handler in groups.flat_map(|group| elements(group.get("hooks"))) {
                self.note(&event, handler.get("command").and_then(Item::as_str), &config.path, None);
            }
        }
        self.read_hooks(&folder.join("hooks.json"), None).map(drop)
    }

    fn read_claude(&mut self, setup: &Setup, folders: &[PathBuf]) -> Result<()> {
        // Of two plugins with one name it loads only the one from a marketplace.
        let (id, copy) = (claude_marketplace_copies(&setup.folder)?.into_iter().next())
            .unwrap_or_else(|| (format!("{}@skills-dir", plugin::NAME), setup.plugin_folder()));
        let (mut all_off, mut plugin_off) = (None, None);
        // A later file overrides an earlier one.
        for path in folders.iter().flat_map(|folder| CLAUDE_SETTINGS.map(|name| folder.join(name))) {
            let settings = self.read_hooks(&path, None)?;
            if let Some(is_off) = settings["disableAllHooks"].as_bool() {
                all_off = is_off.then(|| ("disableAllHooks".to_owned(), path.clone()));
            }
            if let Some(is_on) = settings["enabledPlugins"][&id].as_bool() {
                plugin_off = (!is_on).then(|| (format!("enabledPlugins.\"{id}\""), path));
            }
        }
        if plugin_off.is_none() {
            self.read_hooks(&copy.join(plugin::HOOKS), Some(&id))?;
        }
        self.switched_off.extend(all_off.into_iter().chain(plugin_off));
        Ok(())
    }

    /// Gives all of the file's settings.
    fn read_hooks(&mut self, path: &Path, plugin: Option<&str>) -> Result<Value> {
        let settings = read_json(path)?;
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for handler in items(groups).flat_map(handlers) {
                self.note(event, handler["command"].as_str(), path, plugin);
            }
        }
        Ok(settings)
    }

    fn note(&mut self, event: &str, command: Option<&str>, file: &Path, plugin: Option<&str>) {
        let hook = |program| Hook {
            event: event.to_owned(),
            program,
            file: file.to_owned(),
            plugin: plugin.map(str::to_owned),
        };
        self.hooks.extend(program_in(command, plugin.is_some()).map(hook));
    }
}

/// The program that `command` runs as Memcourt's hook. In Memcourt's own plugin it may have any name.
pub(super) fn program_in(command: Option<&str>, is_in_plugin: bool) -> Option<String> {
    let is_ours = |program: &str| {
        is_in_plugin || Path::new(program).file_stem().is_some_and(|stem| stem == plugin::NAME)
    };
    // PowerShell doubles a quote within quotes.
    let called = command?.strip_prefix("& ").map(|called| called.replace("''", r"'\''"));
    let words = shlex::split(called.as_deref().or(command)?)?;
    words
        .array_windows()
        .find(|[program, next]| next == "hook" && is_ours(program))
        .map(|[program, _]| program.clone())
}

/// Some hosts list handlers in groups, and some one by one.
pub(super) fn handlers(entry: &Value) -> impl Iterator<Item = &Value> {
    items(&entry["hooks"]).chain(entry.get("command").map(|_| entry))
}

/// The copies that Claude Code itself installed: each one's ID and folder.
pub(super) fn claude_marketplace_copies(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let installed = read_json(&folder.join("plugins").join("installed_plugins.json"))?;
    let listed = installed["plugins"].as_object().into_iter().flatten();
    let copies = listed
        .filter(|(id, _)| id.split('@').next() == Some(plugin::NAME))
        .filter_map(|(id, installs)| Some((id.clone(), installs[0]["installPath"].as_str()?.into())));
    Ok(copies.collect())
}

/// `null` for a file that is absent or empty.
fn read_json(path: &Path) -> Result<Value> {
    let content = files::read_if_present(path)?.unwrap_or_default();
    let text = memcourt_formats::decode(&content).map_err(|error| unreadable(path, error))?.text;
    let parsed = CstRootNode::parse(&text, &Default::default()).map_err(|error| unreadable(path, error))?;
    Ok(parsed.to_serde_value().unwrap_or_default())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Of a TOML array, however it is written.
fn elements(array: Option<&Item>) -> impl Iterator<Item = &Item> {
    (0..).map_while(move |index: usize| array?.get(index))
}
