//! How a host is to start Memcourt.

use std::path::{Path, PathBuf};
use std::{env, fs};

use memcourt_service::{Error, Home, Result, files};

use crate::Host;

/// The full path of the `memcourt` program. A host's `PATH` is often not the shell's.
pub struct Program {
    path: String,
    /// The running program, if it lies in a tool's cache, so that `path` has to be a copy of it.
    cached: Option<PathBuf>,
}

impl Program {
    /// This program, by a path that lasts: its link on `PATH` outlives an upgrade, and a copy outlives a cache.
    pub fn current() -> Result<Self> {
        let running = env::current_exe()
            .map_err(|error| Error::failed(format!("cannot tell where this program is: {error}")))?;
        let cached = is_in_a_cache(&running).then(|| running.clone());
        let path = match cached {
            Some(_) => {
                Home::from_env()?.folder().join("bin").join(format!("memcourt{}", env::consts::EXE_SUFFIX))
            }
            None => find("memcourt")
                .filter(|link| link.canonicalize().ok() == running.canonicalize().ok())
                .unwrap_or(running),
        };
        let path = path.into_os_string().into_string().map_err(|path| {
            Error::invalid(format!(
                "{} is not Unicode, as settings must be; move the program",
                path.display()
            ))
        })?;
        // Every shell on Windows takes forward slashes, and Bash takes only those.
        Ok(Self { path: if cfg!(windows) { path.replace('\\', "/") } else { path }, cached })
    }

    /// [`Self::current`], once the copy that it may need is in place. Says whether one was made.
    pub fn lasting() -> Result<(Self, bool)> {
        let program = Self::current()?;
        let is_copied = program.has_outdated_copy();
        if let Some(cached) = program.cached.as_ref().filter(|_| is_copied) {
            let copy = Path::new(&program.path);
            let folder = copy.parent().unwrap_or(copy);
            files::create_private_folder(folder)?;
            let staged = tempfile::NamedTempFile::new_in(folder)
                .map_err(Error::io("write in", folder))?
                .into_temp_path();
            fs::copy(cached, &staged).map_err(Error::io("copy the program to", copy))?;
            staged.persist(copy).map_err(|failure| Error::io("replace", copy)(failure.error))?;
        }
        Ok((program, is_copied))
    }

    /// Whether hosts would run a copy that is missing, or is not this program.
    pub(super) fn has_outdated_copy(&self) -> bool {
        self.cached.as_ref().is_some_and(|cached| fs::read(cached).ok() != fs::read(&self.path).ok())
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// As the start of a command in the shell through which `host` runs its hooks.
    pub(super) fn invoked_by(&self, host: Host) -> String {
        invocation(&self.path, host, cfg!(windows))
    }
}

/// Whether `npx`, `pnpm dlx`, `bunx`, `uvx` or `pipx run` fetched it, and so may delete it.
fn is_in_a_cache(program: &Path) -> bool {
    let is_node_cache = |folder: &Path| {
        folder
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| ["_npx", "dlx"].contains(&name) || name.starts_with("bunx-"))
    };
    let above = |is_it: &dyn Fn(&Path) -> bool| {
        program.ancestors().skip_while(|folder| !is_it(folder)).skip(1).collect::<Vec<_>>()
    };
    // Every environment of uv's has the tag itself, so only one that lies under another is cached.
    above(&|folder| folder.ends_with("node_modules")).into_iter().any(is_node_cache)
        || above(&|folder| folder.join("pyvenv.cfg").exists())
            .iter()
            .any(|folder| folder.join("CACHEDIR.TAG").exists())
}

fn invocation(path: &str, host: Host, is_windows: bool) -> String {
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c));
    match host {
        _ if is_plain && is_windows => path.to_owned(),
        // To PowerShell a quoted path is only a string, until `&` calls it.
        Host::Codex | Host::Gemini | Host::Copilot | Host::Cursor if is_windows => {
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
