//! The MCP settings to put into one project by hand, for programs that read them there.

use serde_json::{Value, json};

use super::Program;

pub struct Client {
    /// As it is typed.
    pub word: &'static str,
    pub name: &'static str,
    /// Where its settings go.
    pub file: &'static str,
    key: &'static str,
    /// An editor may start its servers outside the project, and has a variable that names it.
    is_editor: bool,
}

pub const CLIENTS: [Client; 3] = [
    Client { word: "cursor", name: "Cursor", file: ".cursor/mcp.json", key: "mcpServers", is_editor: true },
    Client { word: "vscode", name: "VS Code", file: ".vscode/mcp.json", key: "servers", is_editor: true },
    Client {
        word: "gemini",
        name: "Gemini CLI",
        file: ".gemini/settings.json",
        key: "mcpServers",
        is_editor: false,
    },
];

impl Client {
    pub fn settings(&self, program: &Program) -> Value {
        let server = if self.is_editor {
            json!({ "type": "stdio", "command": program.path(), "args": ["mcp", "--folder", "${workspaceFolder}"] })
        } else {
            json!({ "command": program.path(), "args": ["mcp"] })
        };
        json!({ self.key: { "memcourt": server } })
    }
}
