//! How a host is to start Memcourt.

use std::env;
use std::path::{Path, PathBuf};

use memcourt_service::{Error, Result};

use crate::Host;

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

    /// As the start of a command in the shell through which `host` runs its hooks.
    pub(super) fn invoked_by(&self, host: Host) -> String {
        invocation(&self.0, host, cfg!(windows))
    }
}

fn invocation(path: &str, host: Host, is_windows: bool) -> String {
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c));
    match host {
        _ if is_plain && is_windows => path.to_owned(),
        // To PowerShell a quoted path is only a string, until `&` calls it.
        Host::Codex | Host::Gemini | Host::Copilot if is_windows => {
            format!("& '{}'", path.replace('\'', "''"))
        }
        _ if is_windows => format!("\"{path}\""),
        _ => shlex::try_quote(path).unwrap_or_default().into_owned(),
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

#[cfg(test)]
mod tests {
    use super::super::installed_hooks::program_in;
    use super::*;

    #[test]
    fn a_path_with_a_space_is_called_in_each_shell_and_read_back() {
        let path = "C:/Users/Ana O'Neil/memcourt.exe";
        for (host, is_windows, expected) in [
            (Host::Codex, true, "& 'C:/Users/Ana O''Neil/memcourt.exe'"),
            (Host::Claude, true, "\"C:/Users/Ana O'Neil/memcourt.exe\""),
            (Host::Codex, false, "\"C:/Users/Ana O'Neil/memcourt.exe\""),
        ] {
            assert_eq!(invocation(path, host, is_windows), expected);
            assert_eq!(program_in(Some(&format!("{expected} hook {host}")), false).as_deref(), Some(path));
        }
        assert_eq!(invocation("C:/bin/memcourt.exe", Host::Codex, true), "C:/bin/memcourt.exe");
    }
}
