//! Runs `git` for what only history can tell.

use std::io::{BufRead, Read, Write};
use std::process::{Command, Stdio};

use memcourt_core::limits::CITED_FILE_BYTES;

use super::Repository;

impl Repository {
    /// What the command prints. The error is what it complained of.
    pub(super) fn run(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>, String> {
        let mut git = Command::new("git");
        // A repository's settings must not get a program run by a hook, nor a partial clone use the network.
        git.args(["-c", "core.fsmonitor=false", "--literal-pathspecs", "--no-optional-locks"])
            .env("GIT_NO_LAZY_FETCH", "1");
        git.arg("--git-dir").arg(&self.folder).arg("--work-tree").arg(&self.root).current_dir(&self.root);
        // Within a commit's hook this names that commit's index, which may be a submodule's.
        let index = std::env::var_os("GIT_INDEX_FILE").and_then(|index| dunce::canonicalize(index).ok());
        match index.filter(|index| index.parent() == dunce::canonicalize(&self.folder).ok().as_deref()) {
            Some(index) => git.env("GIT_INDEX_FILE", index),
            None => git.env_remove("GIT_INDEX_FILE"),
        };
        git.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut git = git.spawn().map_err(|error| format!("`git` cannot be run: {error}"))?;
        let stdin = git.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            git.wait_with_output()
        });
        match output.map_err(|error| error.to_string())? {
            output if output.status.success() => Ok(output.stdout),
            output => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        }
    }

    pub(super) fn ask(&self, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.run(arguments, "").ok()?).trim().to_owned())
    }

    /// For a command that is given `-z`.
    pub(super) fn fields(&self, arguments: &[&str], input: &str) -> Result<Vec<String>, String> {
        let output = self.run(arguments, input)?;
        Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(str::to_owned).collect())
    }

    /// The files that Git tracks or would offer to.
    pub(crate) fn files(&self) -> Option<Vec<String>> {
        self.fields(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"], "").ok()
    }

    /// The files under `paths` that `to` has added or changed since `from`, or all of them.
    pub(crate) fn changed_between(&self, from: Option<&str>, to: &str, paths: &[&str]) -> Vec<String> {
        let run = |arguments: &[&str]| self.fields(&[arguments, &["--"], paths].concat(), "").ok();
        let diff = |from| {
            run(&["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "--end-of-options", from, to])
        };
        from.and_then(diff).or_else(|| run(&["ls-tree", "-r", "-z", "--name-only", to])).unwrap_or_default()
    }

    /// The file as `commit` had it, and as each of the last few commits that changed it left it.
    pub(crate) fn versions_of(&self, path: &str, commit: Option<&str>) -> Vec<Vec<u8>> {
        let log = self.ask(&["rev-list", "--max-count=10", "HEAD", "--", path]).unwrap_or_default();
        let names =
            Vec::from_iter(commit.into_iter().chain(log.lines()).map(|commit| format!("{commit}:{path}")));
        self.contents(&names).unwrap_or_default().into_iter().flatten().collect()
    }

    pub(crate) fn has_merged(&self, commit: &str) -> bool {
        self.merge_base(commit, "HEAD").is_some_and(|base| base == commit)
    }

    pub(super) fn merge_base(&self, a: &str, b: &str) -> Option<String> {
        self.ask(&["merge-base", "--end-of-options", a, b])
    }

    /// The content of each `COMMIT:PATH`, or `None` where there is no such file or it is too large to cite.
    pub(super) fn contents(&self, names: &[String]) -> Result<Vec<Option<Vec<u8>>>, String> {
        // No line can name a file whose own name has a line break.
        let input: String = names.iter().map(|name| format!("{}\n", name.replace('\n', " "))).collect();
        let output = self.run(&["cat-file", "--batch=%(objecttype) %(objectsize)"], &input)?;
        let mut rest = output.as_slice();
        let mut next = || {
            let mut header = String::new();
            rest.read_line(&mut header).ok()?;
            let (kind, size) = header.trim_end().rsplit_once(' ')?;
            let (size, mut content): (u64, _) = (size.parse().ok()?, Vec::new());
            (&mut rest).take(size + 1).read_to_end(&mut content).ok()?;
            content.pop();
            (kind == "blob" && size <= CITED_FILE_BYTES).then_some(content)
        };
        Ok(names.iter().map(|_| next()).collect())
    }
}
