//! Where each host keeps its settings, and how Memcourt gets into them.

use serde_json::json;

use super::settings_files::SettingsFiles;
use crate::Host;

pub(super) struct HostSettings {
    pub name: &'static str,
    /// The variable that moves its settings, and the path from that to them.
    pub variable: Option<(&'static str, &'static str)>,
    /// In the user's home, and in a project.
    pub folder: &'static str,
    pub approval: &'static str,
    pub method: Method,
}

pub(super) enum Method {
    /// A plugin, which a marketplace and two entries in `config.toml` name.
    CodexPlugin,
    /// A plugin, which is loaded from its folder with no entry in any settings file.
    ClaudePlugin,
    Entries(SettingsFiles),
}

pub(super) fn settings_of(host: Host) -> &'static HostSettings {
    match host {
        Host::Codex => &HostSettings {
            name: "Codex",
            variable: Some(("CODEX_HOME", "")),
            folder: ".codex",
            approval: "Start Codex and trust Memcourt's hooks when it asks, or under /hooks. Until then it skips them silently.",
            method: Method::CodexPlugin,
        },
        Host::Claude => &HostSettings {
            name: "Claude Code",
            variable: Some(("CLAUDE_CONFIG_DIR", "")),
            folder: ".claude",
            approval: "Start a new Claude Code session. It asks before each of Memcourt's tools, unless you allow \
                       mcp__plugin_memcourt_memcourt under /permissions.",
            method: Method::ClaudePlugin,
        },
        Host::Gemini => &HostSettings {
            name: "Gemini CLI",
            variable: Some(("GEMINI_CLI_HOME", ".gemini")),
            folder: ".gemini",
            approval: "Start Gemini CLI and trust the project's folder. In any other folder it runs no hooks.",
            method: Method::Entries(SettingsFiles {
                hooks: "settings.json",
                servers: "settings.json",
                has_version: false,
                hook: |command| json!({ "hooks": [{ "type": "command", "name": "memcourt", "command": command, "timeout": 5000 }] }),
                server: |program| json!({ "command": program, "args": ["mcp"] }),
                denies_on_failure: true,
            }),
        },
        Host::Cursor => &HostSettings {
            name: "Cursor",
            variable: None,
            folder: ".cursor",
            approval: "Restart Cursor, and enable the memcourt server in its MCP settings if it asks.",
            method: Method::Entries(SettingsFiles {
                hooks: "hooks.json",
                servers: "mcp.json",
                has_version: true,
                hook: |command| json!({ "command": command, "timeout": 5 }),
                server: |program| json!({ "type": "stdio", "command": program, "args": ["mcp", "--folder", "${workspaceFolder}"] }),
                denies_on_failure: false,
            }),
        },
        Host::Copilot => &HostSettings {
            name: "Copilot CLI",
            variable: Some(("COPILOT_HOME", "")),
            folder: ".copilot",
            approval: "Start a new Copilot CLI session. It asks before each of Memcourt's tools that writes.",
            method: Method::Entries(SettingsFiles {
                hooks: "hooks/memcourt.json",
                servers: "mcp-config.json",
                has_version: true,
                hook: |command| json!({ "type": "command", "command": command, "timeoutSec": 5 }),
                server: |program| json!({ "type": "local", "command": program, "args": ["mcp"], "tools": ["*"] }),
                denies_on_failure: true,
            }),
        },
    }
}
