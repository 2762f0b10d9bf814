//! Files that agents' hosts and other memory tools keep, known by their names, places and properties.

use std::path::Path;

use crate::pattern;
use crate::rule_files::is_rule_file;
use crate::words::head;

/// What hosts have a model write.
const HOST_MEMORIES: [&str; 3] = ["MEMORY.md", "memory_summary.md", "raw_memories.md"];
const MEMORY_FOLDERS: [&str; 3] = ["memory", "memories", "agent-memory"];
const HOST_FOLDERS: [&str; 2] = [".claude", ".codex"];

pub struct Origin {
    pub is_by_a_model: bool,
    /// People wrote it for their agents.
    pub has_rules: bool,
    /// Each section stands on its own.
    pub has_sections: bool,
    /// A basic-memory note.
    pub has_observations: bool,
}

impl Origin {
    pub fn of(path: &Path, text: &str) -> Self {
        let name = path.file_name().unwrap_or_default();
        let is_in = |folders: &[&str]| path.iter().any(|part| folders.iter().any(|folder| part == *folder));
        let is_summary = HOST_MEMORIES.iter().any(|known| name == *known);
        let is_beside_summary = || {
            let mut folders = path.ancestors().skip(1).take(3);
            folders.any(|folder| HOST_MEMORIES.iter().any(|known| folder.join(known).is_file()))
        };
        let in_host_memory = is_in(&MEMORY_FOLDERS) && (is_in(&HOST_FOLDERS) || is_beside_summary());

        let properties =
            head(text, 16 << 10).trim_start().strip_prefix("---").and_then(|rest| rest.split("\n---").next());
        let properties = properties.unwrap_or_default().to_ascii_lowercase();
        let has = |name: &str| properties.lines().any(|line| line.split(':').next() == Some(name));
        // A site generator's permalink starts with a slash.
        let has_observations =
            has("type") && pattern!(r#"(?m)^permalink: *["']?[^/"' \n]"#).is_match(&properties);
        let is_claude_fact = has("name")
            && has("description")
            && pattern!(r#"(?m)^ *type: *["']?(?:user|feedback|project|reference)"#).is_match(&properties);
        let is_bettermemory = has("schema_version") && has("scopes");
        Self {
            is_by_a_model: is_summary
                || in_host_memory
                || has_observations
                || is_claude_fact
                || is_bettermemory,
            has_rules: is_rule_file(path),
            has_sections: is_summary,
            has_observations,
        }
    }
}
