//! What a tool call could do, and to which files.

use std::path::{Component, Path, PathBuf};

use memcourt_core::secrets;
use serde::Deserialize;

use super::payload::{Payload, Text};
use crate::shell::{self, PossiblePath};

const OWN_PREFIXES: [&str; 2] = ["mcp__memcourt__", "mcp__plugin_memcourt_memcourt__"];
const OWN_CLOSING_TOOLS: [&str; 2] = ["handoff", "checkpoint"];
/// The hosts' tools that change no file. A tool that starts a subagent is not among them, so that
/// the agent which must hand off is the one that is reminded.
const READERS: &str = "Read Glob Grep LS NotebookRead WebFetch WebSearch ToolSearch TodoRead TodoWrite TaskCreate TaskGet \
    TaskList TaskUpdate TaskOutput BashOutput AskUserQuestion EnterPlanMode ExitPlanMode Skill LSP ListMcpResourcesTool \
    ReadMcpResourceTool update_plan view_image web_search tool_search read_file list_dir grep_files request_user_input \
    wait_agent list_mcp_resources list_mcp_resource_templates read_mcp_resource";
const EDITORS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
const PATCH_HEADINGS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
const MOST_FILES: usize = 100;
const MOST_PATH_BYTES: usize = 1_024;

#[derive(Debug, Default)]
pub(super) struct ToolUse {
    pub can_write: bool,
    /// It is Memcourt's own call to hand off.
    pub closes: bool,
    /// The workspace's files that it names, and those of them that it could change.
    pub files: Vec<String>,
    pub changed: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    command: Text,
    file_path: Text,
    notebook_path: Text,
    path: Text,
}

impl ToolUse {
    pub fn of(payload: &Payload, cwd: &Path, root: &Path) -> Self {
        let name = payload.tool_name.0.as_str();
        if let Some(own) = OWN_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) {
            return Self { closes: OWN_CLOSING_TOOLS.contains(&own), ..Self::default() };
        }
        let input: Input =
            payload.tool_input.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
        let mention =
            |path: &str, changed, is_surely_file| PossiblePath { path: path.into(), changed, is_surely_file };
        let (can_write, mentions) = match (name, input.command.given()) {
            ("Bash", Some(command)) => shell::read(command),
            ("apply_patch", Some(patch)) => {
                let headed =
                    |line| PATCH_HEADINGS.iter().find_map(|heading| str::strip_prefix(line, heading));
                (
                    true,
                    patch.lines().filter_map(headed).map(|path| mention(path.trim(), true, true)).collect(),
                )
            }
            _ => {
                let can_write = !READERS.split(' ').any(|reader| reader == name);
                let paths =
                    [&input.file_path, &input.notebook_path, &input.path].into_iter().filter_map(Text::given);
                (can_write, paths.map(|path| mention(path, can_write, EDITORS.contains(&name))).collect())
            }
        };
        let mut tool = Self { can_write, ..Self::default() };
        for mention in mentions
            .iter()
            .filter(|mention| mention.path.as_os_str().len() <= MOST_PATH_BYTES)
            .take(MOST_FILES)
        {
            let path = cwd.join(&mention.path);
            // A word that names no file is part of a command, and is not kept.
            let Some(file) =
                (mention.is_surely_file || path.is_file()).then(|| within(root, &path)).flatten()
            else {
                continue;
            };
            tool.changed.extend(mention.changed.then(|| secrets::redact(&file).text.into_owned()));
            tool.files.push(file);
        }
        tool
    }
}

/// The path from `root`, with `/` between its parts. The file need not exist yet.
fn within(root: &Path, path: &Path) -> Option<String> {
    let resolved = |folder: &Path| Some((dunce::canonicalize(folder).ok()?, path.strip_prefix(folder).ok()?));
    let (mut real, rest): (PathBuf, &Path) = path.ancestors().skip(1).find_map(resolved)?;
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
    }
    let parts: Vec<_> = real.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    (!parts.is_empty()).then(|| parts.join("/"))
}
