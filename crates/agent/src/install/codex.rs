//! Leaves Codex as `codex plugin add` would: a local marketplace, a cached copy, and two entries
//! in `config.toml`. The rest of that file keeps its bytes.

use std::fs;
use std::path::{Path, PathBuf};

use memcourt_service::{Error, Result, files};
use serde_json::json;
use toml_edit::{DocumentMut, Item, Table, TableLike, value};

use super::plugin::{self, Files, NAME, VERSION};
use super::unreadable;

pub(super) const CONFIG: &str = "config.toml";
/// Not the repository's marketplace, so that neither way of installing overwrites the other.
const MARKETPLACE: &str = "memcourt-local";
const PLUGIN_ID: &str = "memcourt@memcourt-local";
const CATALOGUE: &str = ".claude-plugin/marketplace.json";
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) fn cached_plugin(home: &Path) -> PathBuf {
    cache(home, MARKETPLACE).join(VERSION)
}

/// Holds a folder for each version.
fn cache(home: &Path, marketplace: &str) -> PathBuf {
    home.join("plugins").join("cache").join(marketplace).join(NAME)
}

fn marketplace(home: &Path) -> PathBuf {
    home.join("plugins").join(MARKETPLACE)
}

fn versions(cache: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> =
        fs::read_dir(cache).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    folders.sort();
    folders
}

pub(super) fn install(home: &Path, files: &Files) -> Result<bool> {
    let (mut config, market, cached) = (Config::read(home)?, marketplace(home), cached_plugin(home));
    let source = market.to_str().ok_or_else(|| unreadable(home, "its name is not Unicode"))?;
    config.set(["marketplaces", MARKETPLACE, "source_type"], "local")?;
    config.set(["marketplaces", MARKETPLACE, "source"], source)?;
    config.set(["plugins", PLUGIN_ID, "enabled"], true)?;

    let listed = json!({ "name": NAME, "source": format!("./{NAME}") });
    let catalogue = json!({ "name": MARKETPLACE, "owner": { "name": "Memcourt" }, "plugins": [listed] });
    let mut changed = plugin::write_file(&market.join(CATALOGUE), &format!("{catalogue:#}\n"))?;
    changed |= plugin::write(&market.join(NAME), files)?;
    if plugin::write(&cached, files)? {
        // It was given to other contents, and Codex would no longer honour it.
        config.drop_trust();
        changed = true;
    }
    for older in versions(&cache(home, MARKETPLACE)).iter().filter(|folder| **folder != cached) {
        changed |= plugin::remove(older, home)?;
    }
    Ok(config.save()? || changed)
}

pub(super) fn uninstall(home: &Path) -> Result<bool> {
    let mut config = Config::read(home)?;
    for (table, entry) in [("marketplaces", MARKETPLACE), ("plugins", PLUGIN_ID)] {
        config.table_mut(&[table]).and_then(|table| table.remove(entry));
    }
    config.drop_trust();
    let mut changed = config.save()?;
    for copy in versions(&cache(home, MARKETPLACE)).into_iter().chain([marketplace(home).join(NAME)]) {
        changed |= plugin::remove(&copy, home)?;
    }
    plugin::remove_file(&marketplace(home).join(CATALOGUE), home).map(|()| changed)
}

/// A `config.toml`, which may not exist yet.
pub(super) struct Config {
    pub path: PathBuf,
    document: DocumentMut,
    original: String,
    /// The document as it was read, which lacks the original's byte order mark and line ends.
    unedited: String,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(CONFIG);
        let original = String::from_utf8(files::read_if_present(&path)?.unwrap_or_default())
            .map_err(|_| unreadable(&path, "it is not UTF-8"))?;
        let plain = original.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
        // The parser's own display quotes the line, which may hold a credential.
        let document: DocumentMut = plain.parse().map_err(|error: toml_edit::TomlError| {
            let before = error.span().and_then(|span| plain.get(..span.start)).unwrap_or_default();
            unreadable(&path, format_args!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        })?;
        Ok(Self { unedited: document.to_string(), path, document, original })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    pub fn is_off(&self, keys: &[&str]) -> bool {
        self.get(keys).and_then(Item::as_bool) == Some(false)
    }

    /// Each copy of the plugin that is listed: its ID, and the folder that Codex loads.
    pub fn plugins(&self) -> Vec<(String, PathBuf)> {
        let home = self.path.parent().unwrap_or(&self.path);
        let copies = self.keys(&["plugins"]).into_iter().filter_map(|id| {
            let cache = cache(home, id.strip_prefix(NAME)?.strip_prefix('@')?);
            Some((id, versions(&cache).pop().unwrap_or(cache)))
        });
        copies.collect()
    }

    pub fn foreign_plugin(&self) -> Option<String> {
        self.plugins().into_iter().map(|(id, _)| id).find(|id| id != PLUGIN_ID)
    }

    pub fn keys(&self, table: &[&str]) -> Vec<String> {
        let entries = self.get(table).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        entries.map(|(key, _)| key.to_owned()).collect()
    }

    fn table_mut(&mut self, keys: &[&str]) -> Option<&mut dyn TableLike> {
        let root: &mut dyn TableLike = self.document.as_table_mut();
        keys.iter().try_fold(root, |table, key| table.get_mut(key)?.as_table_like_mut())
    }

    fn set(&mut self, [section, entry, key]: [&str; 3], wanted: impl Into<toml_edit::Value>) -> Result<()> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for name in [section, entry] {
            if !table.contains_key(name) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(name, Item::Table(new));
            }
            let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
            table = inner.ok_or_else(|| unreadable(&self.path, format_args!("`{name}` is not a table")))?;
        }
        let wanted = wanted.into();
        if table
            .get(key)
            .is_none_or(|found| (found.as_str(), found.as_bool()) != (wanted.as_str(), wanted.as_bool()))
        {
            table.insert(key, value(wanted));
        }
        Ok(())
    }

    fn drop_trust(&mut self) {
        let prefix = format!("{PLUGIN_ID}:");
        for key in self.keys(&["hooks", "state"]).iter().filter(|key| key.starts_with(&prefix)) {
            self.table_mut(&["hooks", "state"]).and_then(|state| state.remove(key));
            // Codex wrote this heading for the first entry; it now shows only if it has any.
            let state = self.table_mut(&["hooks"]).and_then(|hooks| hooks.get_mut("state")?.as_table_mut());
            state.filter(|state| state.is_empty()).into_iter().for_each(|state| state.set_implicit(true));
        }
    }

    /// Says whether there was anything to save.
    fn save(self) -> Result<bool> {
        let mut text = self.document.to_string();
        if text == self.unedited {
            return Ok(false);
        }
        if text.is_empty() && !self.path.is_symlink() {
            return fs::remove_file(&self.path).map(|()| true).map_err(Error::io("remove", &self.path));
        }
        if !self.original.is_empty() && !self.original.ends_with('\n') && text.ends_with('\n') {
            text.pop();
        }
        if self.original.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        if self.original.starts_with(BYTE_ORDER_MARK) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        // People link their settings to a folder of dotfiles; the link and the mode both stay.
        let path = fs::canonicalize(&self.path).unwrap_or(self.path);
        let permissions = fs::metadata(&path).map(|metadata| metadata.permissions());
        files::replace(&path, text.as_bytes())?;
        permissions
            .map_or(Ok(()), |kept| fs::set_permissions(&path, kept))
            .map_err(Error::io("write", &path))?;
        Ok(true)
    }
}
