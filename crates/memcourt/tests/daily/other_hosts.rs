use serde_json::{Value, json};

use super::repository;
use crate::hooks::host::{assert_has, debt};
use crate::support::{Project, Run};

#[test]
fn each_host_is_answered_in_its_own_form() {
    for (host, start, [before, after], [shell, read], context, denial) in [
        (
            "gemini",
            "SessionStart",
            ["BeforeTool", "AfterTool"],
            ["run_shell_command", "read_file"],
            "/hookSpecificOutput/additionalContext",
            "/decision",
        ),
        (
            "cursor",
            "sessionStart",
            ["preToolUse", "postToolUse"],
            ["Shell", "Read"],
            "/additional_context",
            "/permission",
        ),
        (
            "copilot",
            "SessionStart",
            ["PreToolUse", "PreToolUse"],
            ["Bash", "Read"],
            "/additionalContext",
            "/permissionDecision",
        ),
    ] {
        let project = repository();
        project.write("db/a.sql", "");
        project.remember(&["Be kind", "--kind", "principle"]);
        project.remember(&["Name every index", "--scope", "db/**", "--forbid-command", "dropdb"]);
        let send = |event: &str, mut payload: Value| {
            let call = payload.to_string();
            let common = match host {
                "cursor" => {
                    json!({ "conversation_id": "s", "generation_id": "1", "cursor_version": "3", "workspace_roots": [project.folder], "tool_use_id": call })
                }
                _ => json!({ "session_id": "s", "cwd": project.folder, "timestamp": call }),
            };
            payload.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
            payload["hook_event_name"] = event.into();
            let run = Run::of(
                project.command(&["hook", host]).current_dir(project.scratch()),
                &payload.to_string(),
            );
            serde_json::from_str::<Value>(&run.exits(0).stdout).unwrap_or_default()
        };
        assert_has(
            send(start, json!({ "source": "startup" })).pointer(context).unwrap().as_str().unwrap(),
            &["Be kind"],
        );
        let given = send(after, json!({ "tool_name": read, "tool_input": { "path": "db/a.sql" } }));
        assert_has(given.pointer(context).unwrap().as_str().unwrap(), &["Name every index"]);
        let run =
            |command: &str| send(before, json!({ "tool_name": shell, "tool_input": { "command": command } }));
        assert_eq!(run("dropdb shop").pointer(denial).unwrap(), "deny", "{host}");
        assert_eq!((run("touch a").pointer(denial), debt(&project)), (None, 1), "{host}");
    }
}

#[test]
fn a_hosts_listing_tools_are_no_debt_and_other_servers_are() {
    let project = Project::new();
    let session = crate::hooks::host::Session::started(&project, "s");
    for tool in ["CronList", "ListAgents", "read_many_files", "write_todos", "TaskOutput"] {
        session.tool(tool, json!({}));
    }
    assert_eq!(debt(&project), 0);
    for tool in ["mcp__db__list_and_drop", "write_file", "SearchReplace", "Agent"] {
        session.tool(tool, json!({}));
    }
    assert_eq!(debt(&project), 4);
}

#[test]
fn install_and_uninstall_keep_all_other_settings() {
    let own = "{\n  // Mine\n  \"hooks\": {\n    \"stop\": [{ \"command\": \"say done\" }]\n  }\n}\n";
    for (host, file) in [
        ("gemini", ".gemini/settings.json"),
        ("cursor", ".cursor/mcp.json"),
        ("copilot", ".copilot/mcp-config.json"),
    ] {
        let project = Project::new();
        let read = || std::fs::read_to_string(project.scratch().join(file)).unwrap();
        project.write(&format!("../{file}"), own);
        assert_eq!(
            [true, false].map(|_| project.json(&["install", host])["changed"].take()),
            [true, false],
            "{host}"
        );
        assert_has(&read(), &["// Mine", "say done", "\"memcourt\""]);
        let findings = project.run(&["doctor", "--json"]).json()["findings"].to_string();
        assert!(findings.contains("\"installed\"") && !findings.contains("incomplete"), "{findings}");
        project.json(&["uninstall", host]);
        assert_eq!(read(), own);
        assert_eq!(
            std::fs::read_dir(project.scratch().join(file).parent().unwrap()).unwrap().count(),
            1,
            "{host}"
        );
        project.write(&format!("../{file}"), "{ broken");
        project.run(&["install", host]).exits(2);
        assert_eq!(
            (
                read().as_str(),
                std::fs::read_dir(project.scratch().join(file).parent().unwrap()).unwrap().count()
            ),
            ("{ broken", 1)
        );
    }
}
