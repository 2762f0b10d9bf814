use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Project, Run};

const CODEX_CONFIGS: [&str; 6] = [
    "# Mine\nmodel = 'x'   # keep\n\n[features]\nmemories = true\n\n# The end\n",
    "\u{feff}model = \"x\"\r\n\r\n[plugins.\"other@market\"]\r\nenabled = true\r\n",
    "model = \"x\"",
    "[plugins]\n\n[marketplaces.other]\nsource = \"/a\"\n",
    "plugins.\"other@market\".enabled = true\n",
    "plugins = { \"other@market\" = { enabled = true } }\n",
];

/// Runs with an empty `PATH`, so that no host's program is ever found.
pub fn run(project: &Project, arguments: &[&str]) -> Run {
    Run::of(project.command(arguments).env("PATH", ""), "")
}

/// Gives the plugin's folder.
pub fn install(project: &Project, host: &str) -> PathBuf {
    run(project, &["install", host, "--json"]).exits(0).json()["plugin"].as_str().unwrap().into()
}

/// Every file and folder below `folder`.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        found.extend(tree(&path));
        found.insert(path.clone(), fs::read_to_string(path).ok());
    }
    found
}

#[cfg(unix)]
fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn uninstall_gives_back_the_very_same_settings() {
    for config in CODEX_CONFIGS {
        let project = Project::bare();
        project.write("../.codex/config.toml", config);
        project.write("../.codex/hooks.json", "{\"hooks\": {}}");
        project.write("../.claude/settings.json", "{ \"autoMemoryEnabled\": true }");
        project.write("../.claude/skills/mine/SKILL.md", "Mine");
        let before = tree(project.scratch());
        for host in ["codex", "claude"] {
            install(&project, host);
            let installed = tree(project.scratch());
            assert_eq!(run(&project, &["install", host, "--json"]).json()["changed"], false, "{config}");
            assert_eq!(tree(project.scratch()), installed);
            let edited = before.iter().filter(|(path, content)| installed[*path] != **content);
            assert_eq!(edited.count(), usize::from(host == "codex"));
            assert!(
                !fs::read_to_string(project.scratch().join(".codex/config.toml")).unwrap().contains("trust")
            );
            run(&project, &["uninstall", host]).exits(0);
            assert_eq!(tree(project.scratch()), before);
            assert!(run(&project, &["uninstall", host]).exits(0).stdout.contains("Nothing to remove"));
        }
    }
}

#[test]
fn what_was_added_after_the_install_survives_the_uninstall() {
    let project = Project::bare();
    let note = install(&project, "claude").join("notes.txt");
    fs::write(&note, "Mine").unwrap();
    install(&project, "codex");
    let config = project.scratch().join(".codex/config.toml");
    let trust =
        |id: &str| format!("\n[hooks.state.\"{id}:hooks/hooks.json:stop:0:0\"]\ntrusted_hash = \"a\"\n");
    let (ours, theirs) = (trust("memcourt@memcourt-local"), trust("other@market"));
    fs::write(&config, fs::read_to_string(&config).unwrap() + &ours + &theirs).unwrap();
    for host in ["codex", "claude"] {
        run(&project, &["uninstall", host]).exits(0);
    }
    assert_eq!(fs::read_to_string(config).unwrap(), theirs);
    assert_eq!(tree(note.parent().unwrap()).into_keys().collect::<Vec<_>>(), [note]);
}

#[test]
fn what_is_not_ours_is_refused_and_left_alone() {
    let from_marketplace =
        json!({ "plugins": { "memcourt@memcourt": [{ "installPath": "/a" }] } }).to_string();
    let cases = [
        ("codex", ".codex/config.toml", "a = 1\ntoken = \"hush", "line 2"),
        ("codex", ".codex/config.toml", "plugins = 3\n", "`plugins` is not a table"),
        (
            "codex",
            ".codex/config.toml",
            "[plugins.\"memcourt@memcourt\"]\n",
            "codex plugin remove memcourt@memcourt",
        ),
        ("claude", ".claude/skills/memcourt/SKILL.md", "My own skill", "did not put there"),
        ("claude", ".claude/plugins/installed_plugins.json", &from_marketplace, "claude plugin uninstall"),
    ];
    for (host, path, content, expected) in cases {
        let project = Project::bare();
        project.write(&format!("../{path}"), content);
        let before = tree(project.scratch());
        let refusal = run(&project, &["install", host]).exits(2).stderr;
        assert!(refusal.contains(expected) && !refusal.contains("hush"), "{refusal}");
        run(&project, &["uninstall", host]);
        assert_eq!(tree(project.scratch()), before);
    }
}

#[test]
fn install_imports_nothing_and_names_the_step_that_remains() {
    let project = Project::new();
    project.write("AGENTS.md", "Use tabs.");
    let log = project.json(&["log"]);
    assert!(run(&project, &["install", "codex"]).exits(0).stdout.contains("/hooks"));
    assert!(run(&project, &["install", "claude"]).exits(0).stdout.contains("/permissions"));
    assert_eq!(project.json(&["log"]), log);
    assert!(run(&Project::bare(), &["install", "claude"]).stdout.contains("memcourt init"));
}

#[test]
fn other_programs_get_settings_to_paste() {
    let project = Project::bare();
    let all = run(&project, &["install", "--json"]).exits(0).json();
    for (client, key) in [("cursor", "mcpServers"), ("vscode", "servers"), ("gemini", "mcpServers")] {
        let server = &all[client]["settings"][key]["memcourt"];
        assert!(Path::new(server["command"].as_str().unwrap()).is_file() && server["args"][0] == "mcp");
    }
    let printed = run(&project, &["install", "vscode"]).exits(0).stdout;
    assert_eq!(
        serde_json::from_str::<Value>(printed.split_once('\n').unwrap().1).unwrap(),
        all["vscode"]["settings"]
    );
    assert_eq!(tree(project.scratch()).len(), 1);
}

#[cfg(unix)]
#[test]
fn a_linked_config_stays_linked_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::bare();
    project.write("dotfiles.toml", "model = \"x\"\n");
    let (real, link) = (project.folder.join("dotfiles.toml"), project.scratch().join(".codex/config.toml"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(&real, &link).unwrap();
    install(&project, "codex");
    assert!(link.is_symlink() && fs::read_to_string(&real).unwrap().contains("memcourt"));
    assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn every_generated_command_runs_from_an_awkward_folder_off_the_path() {
    use super::client::{Client, Handshake};

    let project = Project::new();
    project.json(&["handoff", "The parser is half done"]);
    // A link, since a file that was just written cannot be run while another test is forking.
    let beside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for (name, host) in
        [("my files (x)", "codex"), ("my files (x)", "claude"), ("it's \"$HOME\" `é`", "codex")]
    {
        let folder = beside.path().canonicalize().unwrap().join(host).join(name);
        let program = folder.join("memcourt");
        fs::create_dir_all(&folder).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_memcourt"), &program).unwrap();
        let mut install = project.program(program.to_str().unwrap());
        install.args(["install", host, "--json"]).env("HOME", &folder).env("PATH", "");
        let plugin = PathBuf::from(Run::of(&mut install, "").exits(0).json()["plugin"].as_str().unwrap());

        for (event, groups) in read_json(&plugin.join("hooks/hooks.json"))["hooks"].as_object().unwrap() {
            let mut shell = project.program("/bin/sh");
            shell.args(["-c", groups[0]["hooks"][0]["command"].as_str().unwrap()]).env("PATH", "");
            let ran = Run::of(
                &mut shell,
                &super::doctor::payload(&project, event, &format!("{host}{}", name.len())),
            )
            .exits(0);
            assert!(event != "SessionStart" || ran.stdout.contains("The parser is half done"), "{ran:?}");
        }
        let server = &read_json(&plugin.join(".mcp.json"))["mcpServers"]["memcourt"];
        assert_eq!(server["command"], program.to_str().unwrap());
        let mut start = project.program(server["command"].as_str().unwrap());
        start.arg(server["args"][0].as_str().unwrap());
        Client::start(start, Handshake::Discover, json!({})).call("capsule", json!({}));
    }
}

#[test]
fn a_program_in_a_tools_cache_is_installed_as_a_copy_that_outlasts_it() {
    let name = format!("memcourt{}", std::env::consts::EXE_SUFFIX);
    for (place, marks, is_cache) in [
        ("npm/_npx/4f1c/node_modules/memcourt/bin", &[][..], true),
        ("uv/archive/4f1c/bin", &["uv/CACHEDIR.TAG", "uv/archive/4f1c/pyvenv.cfg"], true),
        ("uv/tools/memcourt/bin", &["uv/tools/memcourt/CACHEDIR.TAG", "uv/tools/memcourt/pyvenv.cfg"], false),
    ] {
        let (project, tools) = (Project::new(), tempfile::tempdir().unwrap());
        let program = tools.path().join(place).join(&name);
        std::fs::create_dir_all(tools.path().join(place)).unwrap();
        marks.iter().for_each(|mark| std::fs::write(tools.path().join(mark), "").unwrap());
        // Another process copies it, since a file that this one had open for writing could be busy when it is run.
        let (copy, flags) = if cfg!(windows) { ("cmd", &["/c", "copy"][..]) } else { ("cp", &[][..]) };
        let source = dunce::canonicalize(env!("CARGO_BIN_EXE_memcourt")).unwrap();
        let folder = dunce::canonicalize(tools.path().join(place)).unwrap();
        assert!(
            std::process::Command::new(copy)
                .args(flags)
                .args([source, folder])
                .output()
                .unwrap()
                .status
                .success()
        );
        let mut command = project.program(program.to_str().unwrap());
        let printed = Run::of(command.args(["install", "vscode", "--json"]), "").exits(0).json();
        let named = printed["vscode"]["settings"]["servers"]["memcourt"]["command"].as_str().unwrap();
        drop(tools);
        assert_eq!(std::path::Path::new(named).exists(), is_cache, "{place}: {named}");
        if is_cache {
            Run::of(project.program(named).arg("--version"), "").exits(0);
        }
    }
}
