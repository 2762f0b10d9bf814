//! Puts the plugin where a host loads it, takes it out again, and finds why it is not working.
//!
//! Nothing here approves a hook or a tool: that is the person's step, in the host itself.

mod clients;
mod codex;
mod doctor;
mod installed_hooks;
mod plugin;
mod program;
mod trust;

use std::env;
use std::path::{Path, PathBuf};

use memcourt_service::{Error, Result};
use serde::Serialize;

pub use self::clients::{CLIENTS, Client};
pub use self::doctor::{Diagnosis, Finding, Level, diagnose};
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
    /// Where the host loads the plugin from.
    pub plugin: PathBuf,
    /// The settings file with Memcourt's entries, if the host needs any.
    pub settings: Option<PathBuf>,
    /// What is left for the person to do.
    pub next: Vec<String>,
}

/// What differs from host to host.
struct HostSettings {
    name: &'static str,
    variable: &'static str,
    /// In the user's home, and in a project.
    folder: &'static str,
    approval: &'static str,
    removal: &'static str,
}

const CODEX: HostSettings = HostSettings {
    name: "Codex",
    variable: "CODEX_HOME",
    folder: ".codex",
    approval: "Start Codex and trust Memcourt's hooks when it asks, or under /hooks. Until then it skips them silently.",
    removal: "codex plugin remove",
};

const CLAUDE: HostSettings = HostSettings {
    name: "Claude Code",
    variable: "CLAUDE_CONFIG_DIR",
    folder: ".claude",
    approval: "Start a new Claude Code session. It asks before each of Memcourt's tools, unless you allow \
        mcp__plugin_memcourt_memcourt under /permissions.",
    removal: "claude plugin uninstall",
};

impl Setup {
    /// Looks where the host itself would.
    pub fn from_env(host: Host) -> Result<Self> {
        let HostSettings { variable, folder, .. } = settings_of(host);
        let folder = (env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from))
            .or_else(|| env::home_dir().map(|home| home.join(folder)))
            .ok_or_else(|| Error::failed(format!("there is no home folder; set {variable}")))?;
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
        let changed = match self.host {
            Host::Claude => plugin::write(&self.plugin_folder(), &files)?,
            Host::Codex => codex::install(&self.folder, &files)?,
        };
        Ok(self.report(changed, vec![settings_of(self.host).approval.into()]))
    }

    /// Removes what [`Setup::install`] added. Memories stay.
    pub fn uninstall(&self) -> Result<Report> {
        let removal = self.marketplace_removal()?;
        let changed = match self.host {
            Host::Claude => plugin::remove(&self.plugin_folder(), &self.folder)?,
            Host::Codex => codex::uninstall(&self.folder)?,
        };
        let next =
            removal.map(|removal| format!("The plugin also came from a marketplace; run `{removal}`."));
        Ok(self.report(changed, next.into_iter().collect()))
    }

    fn plugin_folder(&self) -> PathBuf {
        match self.host {
            // Claude Code loads a whole plugin from here, with no entry in any settings file.
            Host::Claude => self.folder.join("skills").join(plugin::NAME),
            Host::Codex => codex::cached_plugin(&self.folder),
        }
    }

    /// The host's command that removes a copy which the host itself installed, if there is one.
    fn marketplace_removal(&self) -> Result<Option<String>> {
        let copy = match self.host {
            Host::Claude => {
                installed_hooks::claude_marketplace_copies(&self.folder)?.into_iter().next().map(|(id, _)| id)
            }
            Host::Codex => codex::Config::read(&self.folder)?.foreign_plugin(),
        };
        Ok(copy.map(|id| format!("{} {id}", settings_of(self.host).removal)))
    }

    fn report(&self, changed: bool, next: Vec<String>) -> Report {
        let settings = (self.host == Host::Codex).then(|| self.folder.join(codex::CONFIG));
        Report { changed, plugin: self.plugin_folder(), settings, next }
    }
}

fn settings_of(host: Host) -> &'static HostSettings {
    match host {
        Host::Codex => &CODEX,
        Host::Claude => &CLAUDE,
    }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "{} cannot be read, and was left as it is; mend it and try again: {cause}",
        path.display()
    ))
}
