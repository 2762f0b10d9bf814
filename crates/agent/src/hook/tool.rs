//! What a tool call could do, and to which files.

use crate::Host;
use std::path::{Component, Path, PathBuf};

use super::edit::{self, Change, Edit};
use memcourt_core::secrets;
use memcourt_service::Workspace;
use serde::Deserialize;

use super::payload::{Payload, Text};
use crate::handoff::call_named_by;
use crate::shell::{self, PossiblePath};

/// How each host names the tools of Memcourt's server. Cursor leaves the server's name out.
const OWN_PREFIXES: [&str; 5] =
    ["mcp__memcourt__", "mcp__plugin_memcourt_memcourt__", "mcp_memcourt_", "memcourt-", "MCP:"];
const OWN_CLOSING_TOOLS: [&str; 2] = ["handoff", "checkpoint"];
const SHELLS: [&str; 4] = ["bash", "powershell", "shell", "run_shell_command"];
/// A host's own tool changes no file if its name has one of these words, such as `CronList` or `read_many_files`.
/// A tool that starts a subagent is not among them, so that the agent which must hand off is the one that is reminded.
const READING: &str = "read list ls get glob grep rg search fetch view output status wait ask lsp todo todos plan skill cron \
    schedule topic message request";
/// These say otherwise, whatever else the name has.
const WRITING: &str = "edit replace apply run exec delete remove move save";
const OTHER_READERS: [&str; 5] = ["TaskCreate", "TaskUpdate", "TaskStop", "CronDelete", "stop_bash"];
const EDITORS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
const MOST_FILES: usize = 100;
const MOST_PATH_BYTES: usize = 1_024;

#[derive(Debug, Default)]
pub(super) struct ToolUse {
    pub can_write: bool,
    /// It is Memcourt's own call to hand off.
    pub closes: bool,
    /// The ID of that call.
    pub call: String,
    /// The workspace's files that it names, and those of them that it could change.
    pub files: Vec<String>,
    pub changed: Vec<String>,
    /// What hard rules are held against.
    pub command: Option<String>,
    pub edits: Vec<Edit>,
}

/// Every host's arguments, under the names that they have.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    command: Text,
    dir_path: Text,
    text: Text,
    file_path: Text,
    notebook_path: Text,
    path: Text,
    #[serde(alias = "file_text", alias = "contents")]
    content: Option<Text>,
    #[serde(alias = "old_str")]
    old_string: Text,
    #[serde(alias = "new_str", alias = "new_source")]
    new_string: Option<Text>,
    edits: Vec<Input>,
}

impl Input {
    /// Copilot CLI sends a patch as bare text, and may send other arguments as JSON within text.
    fn of(payload: &Payload) -> Self {
        let raw = payload.tool_input.map_or("null", |raw| raw.get());
        let of_text =
            |text: Text| serde_json::from_str(&text.0).unwrap_or(Self { command: text, ..Self::default() });
        serde_json::from_str(raw).or_else(|_| serde_json::from_str(raw).map(of_text)).unwrap_or_default()
    }

    fn change(&self) -> Option<Change> {
        let replacement =
            |edit: &Self| Some((edit.old_string.0.clone(), edit.new_string.as_ref()?.0.clone()));
        let replacements = Vec::from_iter([self].into_iter().chain(&self.edits).filter_map(replacement));
        let whole = self.content.as_ref().map(|content| Change::Whole(content.0.clone()));
        whole.or((!replacements.is_empty()).then_some(Change::Replacements(replacements)))
    }
}

impl ToolUse {
    pub fn of(payload: &Payload, host: Host, cwd: &Path, workspace: &Workspace) -> Self {
        let name = payload.tool_name.0.as_str();
        let own = OWN_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
        if let Some(own) = own.filter(|own| !name.starts_with("MCP:") || crate::mcp::is_tool(own)) {
            let call =
                payload.call_id().map_or_else(|| call_named_by(&Input::of(payload).text.0), str::to_owned);
            return Self { closes: OWN_CLOSING_TOOLS.contains(&own), call, ..Self::default() };
        }
        let (input, is_shell) =
            (Input::of(payload), SHELLS.iter().any(|shell| shell.eq_ignore_ascii_case(name)));
        let cwd = cwd.join(input.dir_path.given().filter(|_| is_shell).unwrap_or_default());
        let command = input.command.given();
        let named = [&input.file_path, &input.notebook_path, &input.path].into_iter().filter_map(Text::given);
        let changes = match command.filter(|text| text.contains("*** Begin Patch") || name == "apply_patch") {
            Some(patch) => edit::in_patch(patch),
            None => Vec::from_iter(named.clone().next().zip(input.change())),
        };
        let mention =
            |path: &str, changed, is_surely_file| PossiblePath { path: path.into(), changed, is_surely_file };
        let (can_write, mentions) = match command {
            // On Windows, only Claude Code's `Bash` is what it says.
            Some(command) if is_shell => shell::read_in_any_shell(
                command,
                name.eq_ignore_ascii_case("powershell") || (cfg!(windows) && host != Host::Claude),
            ),
            _ if !changes.is_empty() => {
                (true, changes.iter().map(|(path, _)| mention(path, true, true)).collect())
            }
            _ => (
                !only_reads(name),
                named.map(|path| mention(path, !only_reads(name), EDITORS.contains(&name))).collect(),
            ),
        };
        let mut tool =
            Self { can_write, command: command.filter(|_| is_shell).map(str::to_owned), ..Self::default() };
        for (path, change) in changes {
            let path = cwd.join(path);
            tool.edits.extend(within(workspace, &path).map(|file| Edit { path, file, change }));
        }
        for mention in mentions
            .iter()
            .filter(|mention| mention.path.as_os_str().len() <= MOST_PATH_BYTES)
            .take(MOST_FILES)
        {
            let path = cwd.join(&mention.path);
            // A word that names no file is part of a command, and is not kept.
            let Some(file) =
                (mention.is_surely_file || path.is_file()).then(|| within(workspace, &path)).flatten()
            else {
                continue;
            };
            tool.changed.extend(mention.changed.then(|| secrets::redact(&file).text.into_owned()));
            tool.files.push(file);
        }
        tool
    }
}

/// The path from the top of its work tree, with `/` between its parts. The file need not exist yet.
fn within(workspace: &Workspace, path: &Path) -> Option<String> {
    let resolved = |folder: &Path| Some((dunce::canonicalize(folder).ok()?, path.strip_prefix(folder).ok()?));
    let (mut real, rest): (PathBuf, &Path) = path.ancestors().skip(1).find_map(resolved)?;
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
    }
    let parts: Vec<_> = real
        .strip_prefix(workspace.root_for(&real))
        .ok()?
        .iter()
        .map(|part| part.to_string_lossy())
        .collect();
    (!parts.is_empty()).then(|| parts.join("/"))
}

/// Nothing is assumed of another server's tools, whatever they are called.
fn only_reads(name: &str) -> bool {
    let spaced: String =
        name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])).collect();
    let has = |words: &str| {
        spaced
            .split('_')
            .chain([name])
            .any(|word| words.split_whitespace().any(|known| known.eq_ignore_ascii_case(word)))
    };
    let is_a_servers = name.starts_with("mcp_") || name.contains(['-', ':']);
    !is_a_servers && (OTHER_READERS.contains(&name) || (has(READING) && !has(WRITING)))
}
