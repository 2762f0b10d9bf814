//! Runs the real binary in a throwaway project, with an empty environment.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Project {
    scratch: tempfile::TempDir,
    /// Where commands run.
    pub folder: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl Project {
    /// A folder with no memory.
    pub fn bare() -> Self {
        // Commands print real paths, and on macOS the temporary folder lies behind a link.
        let scratch = tempfile::tempdir_in(dunce::canonicalize(std::env::temp_dir()).unwrap()).unwrap();
        let folder = scratch.path().join("project");
        std::fs::create_dir(&folder).unwrap();
        Self { scratch, folder }
    }

    pub fn new() -> Self {
        let project = Self::bare();
        project.json(&["init"]);
        project
    }

    /// The folder around the project, which is also the user's home.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn data(&self) -> PathBuf {
        self.scratch().join("data")
    }

    /// The first memory's database.
    pub fn database(&self) -> PathBuf {
        std::fs::read_dir(self.data().join("workspaces"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path()
            .join("memory.db")
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_memcourt"));
        command.args(arguments);
        command
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let kept = std::env::vars_os().filter(|(name, _)| {
            ["PATH", "SYSTEMROOT", "TMP"].iter().any(|kept| name.eq_ignore_ascii_case(kept))
        });
        command
            .env_clear()
            .envs(kept)
            .env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, self.scratch())
            .env("MEMCOURT_HOME", self.data())
            .current_dir(&self.folder);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), "")
    }

    /// Runs from an agent's shell.
    pub fn run_as_agent(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(arguments).env("CLAUDECODE", "1"), "")
    }

    /// Runs with `--json`, and expects success.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exits(0).json()
    }

    /// Gives the new card's ID.
    #[track_caller]
    pub fn remember(&self, arguments: &[&str]) -> String {
        self.json(&[&["remember"], arguments].concat())["card"]["id"].as_str().unwrap().to_owned()
    }

    /// The packet, whether it answers or stops.
    #[track_caller]
    pub fn ask(&self, question: &str) -> Value {
        self.run(&["ask", question, "--json"]).json()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let settings =
            ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
        Run::of(self.program("git").args(settings).args(arguments), "").exits(0).stdout
    }
}
