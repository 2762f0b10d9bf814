//! How a host is to start Memcourt.

use std::env;
use std::path::{Path, PathBuf};

use memcourt_service::{Error, Result};

/// The full path of the `memcourt` program. A host's `PATH` is often not the shell's.
pub struct Program(String);

impl Program {
    /// This program, by its link on `PATH` if it has one, since that outlives an upgrade.
    pub fn current() -> Result<Self> {
        let running = env::current_exe()
            .map_err(|error| Error::failed(format!("cannot tell where this program is: {error}")))?;
        let link = find("memcourt").filter(|link| link.canonicalize().ok() == running.canonicalize().ok());
        let path = link.unwrap_or(running).into_os_string().into_string().map_err(|path| {
            Error::invalid(format!(
                "{} is not Unicode, as settings must be; move the program",
                path.display()
            ))
        })?;
        // Every shell on Windows takes forward slashes, and Bash takes only those.
        Ok(Self(if cfg!(windows) { path.replace('\\', "/") } else { path }))
    }

    pub fn path(&self) -> &str {
        &self.0
    }

    /// As one word of a shell command.
    pub(super) fn quoted(&self) -> String {
        let quoted = shlex::try_quote(&self.0).unwrap_or_default();
        if cfg!(windows) && quoted != self.0 { format!("\"{}\"", self.0) } else { quoted.into_owned() }
    }
}

/// The file that a shell would run for `name`. Relative entries of `PATH` are not followed.
pub(super) fn find(name: &str) -> Option<PathBuf> {
    if Path::new(name).is_absolute() {
        return Some(PathBuf::from(name)).filter(|path| path.is_file());
    }
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    env::split_paths(&env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{name}{ending}"))))
        .find(|path| path.is_file())
}
