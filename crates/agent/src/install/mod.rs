//! Puts the plugin where a host loads it, takes it out again, and finds why it is not working.
//!
//! Nothing here approves a hook or a tool: that is the person's step, in the host itself.

mod clients;
mod codex;
mod doctor;
mod hosts;
mod installed_hooks;
mod plugin;
mod program;
mod settings_files;
mod trust;

use std::env;
use std::path::{Path, PathBuf};

use memcourt_service::{Error, Result};
use serde::Serialize;

pub use self::clients::{CLIENTS, Client};
pub use self::doctor::{Diagnosis, Finding, Level, diagnose};
use self::hosts::{HostSettings, Method, settings_of};
pub use self::program::Program;
use crate::Host;

/// A host, and the folder of its user's settings.
pub struct Setup {
    host: Host,
    folder: PathBuf,
}

/// What `install` or `uninstall` did.
#[derive(Debug, Serialize)]
pub struct Report {
    pub changed: bool,
    /// Where the host loads the plugin from, or its hooks if it takes no plugin.
    pub plugin: PathBuf,
    /// The settings file with Memcourt's entries, if the host needs any.
    pub settings: Option<PathBuf>,
    /// What is left for the person to do.
    pub next: Vec<String>,
}

impl Setup {
    /// Looks where the host itself would.
    pub fn from_env(host: Host) -> Result<Self> {
        let HostSettings { variable, folder, .. } = settings_of(host);
        let moved = variable.and_then(|(name, within)| {
            let base = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
            Some(if within.is_empty() { base } else { base.join(within) })
        });
        let folder = moved.or_else(|| env::home_dir().map(|home| home.join(folder))).ok_or_else(|| {
            Error::failed(format!(
                "there is no home folder; set {}",
                variable.map_or("HOME", |(name, _)| name)
            ))
        })?;
        Ok(Self { host, folder: std::path::absolute(&folder).map_err(Error::io("find", &folder))? })
    }

    /// The host's name, as its makers write it.
    pub fn name(&self) -> &'static str {
        settings_of(self.host).name
    }

    /// Installs the plugin, or brings it up to date. Its hooks and tools will run `program`.
    pub fn install(&self, program: &Program) -> Result<Report> {
        if let Some(removal) = self.marketplace_removal()? {
            return Err(Error::invalid(format!(
                "{} already has this plugin from a marketplace. Keep that, or first run `{removal}`",
                self.name()
            )));
        }
        let files = plugin::files(self.host, program);
        let changed = match self.method() {
            Method::ClaudePlugin => plugin::write(&self.plugin_folder(), &files)?,
            Method::CodexPlugin => codex::install(&self.folder, &files)?,
            Method::Entries(settings) => settings.apply(&self.folder, self.host, Some(program))?,
        };
        Ok(self.report(changed, vec![settings_of(self.host).approval.into()]))
    }

    /// Removes what [`Setup::install`] added. Memories stay.
    pub fn uninstall(&self) -> Result<Report> {
        let removal = self.marketplace_removal()?;
        let changed = match self.method() {
            Method::ClaudePlugin => plugin::remove(&self.plugin_folder(), &self.folder)?,
            Method::CodexPlugin => codex::uninstall(&self.folder)?,
            Method::Entries(settings) => settings.apply(&self.folder, self.host, None)?,
        };
        let next =
            removal.map(|removal| format!("The plugin also came from a marketplace; run `{removal}`."));
        Ok(self.report(changed, next.into_iter().collect()))
    }

    fn method(&self) -> &'static Method {
        &settings_of(self.host).method
    }

    fn plugin_folder(&self) -> PathBuf {
        match self.method() {
            Method::ClaudePlugin => self.folder.join("skills").join(plugin::NAME),
            Method::CodexPlugin => codex::cached_plugin(&self.folder),
            Method::Entries(settings) => self.folder.join(settings.hooks),
        }
    }

    /// The host's command that removes a copy which the host itself installed, if there is one.
    fn marketplace_removal(&self) -> Result<Option<String>> {
        Ok(match self.method() {
            Method::ClaudePlugin => {
                let copies = installed_hooks::claude_marketplace_copies(&self.folder)?;
                copies.first().map(|(id, _)| format!("claude plugin uninstall {id}"))
            }
            Method::CodexPlugin => codex::Config::read(&self.folder)?
                .foreign_plugin()
                .map(|id| format!("codex plugin remove {id}")),
            Method::Entries(_) => None,
        })
    }

    fn report(&self, changed: bool, next: Vec<String>) -> Report {
        let settings = match self.method() {
            Method::ClaudePlugin => None,
            Method::CodexPlugin => Some(self.folder.join(codex::CONFIG)),
            Method::Entries(settings) => Some(self.folder.join(settings.servers)),
        };
        Report { changed, plugin: self.plugin_folder(), settings, next }
    }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "{} cannot be read, and was left as it is; mend it and try again: {cause}",
        path.display()
    ))
}
