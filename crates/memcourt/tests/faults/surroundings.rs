//! A full disk, a read-only folder, a lost key and a wrong clock.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use memcourt_core::{Actor, Door};
use memcourt_service::{Home, Remember, Service, Workspace};

use super::{assert_says, symptoms};
use crate::support::Project;

#[test]
fn a_lost_or_garbled_key_stops_writes_alone_and_a_new_one_is_announced() {
    let project = Project::new();
    project.remember(&["The fee is 10 euros"]);
    let key = project.data().join("signing.key");
    fs::write(&key, "garbled").unwrap();
    assert_says(&project.run(&["remember", "More"]).exits(1), "Put it back");
    fs::remove_file(&key).unwrap();
    assert_eq!(symptoms(&project), ["no_key"]);
    project.json(&["backup", "saved"]);
    project.json(&["init"]);
    assert_eq!(symptoms(&project), ["other_key"]);
    project.remember(&["Invoices are monthly"]);
    assert_eq!(symptoms(&project), [""; 0]);
    project.json(&["restore", "saved", "--discard-later"]);
    assert_eq!(project.json(&["verify"])["takeovers"].as_array().unwrap().len(), 1);
}

#[test]
fn after_the_clock_is_set_back_a_write_says_so_and_still_comes_later() {
    let project = Project::new();
    let workspace = Workspace::require(&Home::at(&project.data()), &project.folder).unwrap();
    let service = Service::open(&workspace)
        .unwrap()
        .with_clock(|| Timestamp::now() + SignedDuration::from_hours(24 * 400));
    let ruling = service.call(&Actor::person(Door::Library), Remember::new("The fee is 10 euros")).unwrap();
    let old = ruling.card.unwrap().id;
    assert_eq!(symptoms(&project), ["clock"]);
    let write = project.run(&["remember", "The fee is 12 euros", "--supersedes", old.as_str()]).exits(0);
    assert_says(&write, "if it is wrong, set it");
    assert_eq!(project.ask("What is the fee?")["selected"][0]["text"], "The fee is 12 euros");
    project.json(&["verify"]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    use serde_json::json;

    use super::*;
    use crate::faults::{current, edit_payload, hook_payload, write_rows};
    use crate::support::Run;
    use crate::team::site::{Site, holds};

    /// No file can grow past `blocks` of 512 bytes. Unlike permissions, that binds root too.
    fn with_room(project: &Project, blocks: u32, arguments: &[&str]) -> Run {
        let script = format!(r#"trap "" XFSZ; ulimit -f {blocks}; exec "$0" "$@""#);
        Run::of(
            project.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_memcourt")]).args(arguments),
            "",
        )
    }

    #[test]
    fn on_a_full_disk_nothing_is_half_written_and_reading_goes_on() {
        let project = Project::new();
        let id = project.remember(&["Paper is bought from Quillfeathers."]);
        write_rows(&project, "rows.jsonl", 100);
        let before = project.json(&["verify"]);
        assert_says(&with_room(&project, 128, &["import", "rows.jsonl"]).exits(1), "free some space");
        assert_says(&with_room(&project, 0, &["remember", "More"]).exits(1), "disk is");
        assert_says(&with_room(&project, 0, &["backup", "saved"]).exits(1), "free some space");
        assert_eq!(fs::read_dir(project.folder.join("saved")).unwrap().count(), 0);
        assert_says(&with_room(&project, 0, &["ask", "Who is paper bought from?"]).exits(0), "Quillfeathers");
        assert_eq!(project.json(&["verify"]), before);

        project.json(&["import", "rows.jsonl"]);
        let forget = ["forget", &id, "--why", "They asked", "--yes"];
        assert_says(&with_room(&project, 256, &forget).exits(1), "Forget it again");
        project.json(&["doctor", "--repair"]);
        assert!(!holds(&project.data(), "uillfeath"));
        assert_eq!(current(&project).len(), 100);
    }

    /// Runs commands that can read the data folder and not write it. Root can write anything, so they drop its rights.
    struct Sandbox<'a>(&'a Project);

    impl<'a> Sandbox<'a> {
        const NOBODY: u32 = 65534;

        fn around(project: &'a Project) -> Self {
            // The build folder may be out of another user's reach.
            let script = r#"{ ln "$0" "$HOME/memcourt" || cp "$0" "$HOME"; } && chmod -R a+rX "$HOME" && chmod -R a-w "$MEMCOURT_HOME""#;
            Run::of(project.program("sh").args(["-c", script, env!("CARGO_BIN_EXE_memcourt")]), "").exits(0);
            Self(project)
        }

        fn run(&self, arguments: &[&str], input: &str) -> Run {
            let mut command = self.0.program(self.0.scratch().join("memcourt").to_str().unwrap());
            if fs::metadata(self.0.scratch()).unwrap().uid() == 0 {
                command.uid(Self::NOBODY).gid(Self::NOBODY);
            }
            Run::of(command.args(arguments), input)
        }
    }

    impl Drop for Sandbox<'_> {
        fn drop(&mut self) {
            Run::of(self.0.program("chmod").args(["-R", "u+w"]).arg(self.0.data()), "");
        }
    }

    fn with_a_rule() -> Project {
        let project = Project::new();
        project.remember(&["Migrations are never edited", "--kind", "principle", "--scope", "db/**"]);
        project.remember(&["Released tags are never edited", "--kind", "principle"]);
        project.json(&["branch", "idea"]);
        project
    }

    fn assert_reads_and_does_not_write(project: &Project) {
        let sandbox = Sandbox::around(project);
        let question = "Are migrations ever edited?";
        for read in
            [&["ask", question][..], &["list"], &["search", "migrations", "--branch", "idea"], &["capsule"]]
        {
            assert_says(&sandbox.run(read, "").exits(0), "never edited");
        }
        assert_says(&sandbox.run(&["doctor"], "").exits(0), "cannot be written from here");
        for read in ["status", "verify", "review", "log"] {
            sandbox.run(&[read], "").exits(0);
        }
        for payload in [
            hook_payload(project, "SessionStart", json!({ "source": "startup" })),
            hook_payload(project, "UserPromptSubmit", json!({ "prompt": question })),
            edit_payload(project, "db/1.sql"),
        ] {
            assert_says(&sandbox.run(&["hook", "claude"], &payload).exits(0), "never edited");
        }
        for write in [&["remember", "More"][..], &["handoff", "Done"], &["remember", "Mine", "--private"]] {
            let refused = sandbox.run(&[write, &["--json"]].concat(), "").exits(1);
            assert_eq!(refused.json()["error"]["code"], "read_only");
            assert_says(&refused, "MCP tools, such as: `remember`");
        }
    }

    #[test]
    fn a_store_that_cannot_be_written_is_read_and_a_write_names_the_mcp_tools() {
        let project = with_a_rule();
        assert_reads_and_does_not_write(&project);
        // Now with a record of sessions.
        Run::of(&mut project.command(&["hook", "claude"]), &edit_payload(&project, "README.md"));
        fs::remove_file(project.scratch().join("memcourt")).unwrap();
        assert_reads_and_does_not_write(&project);
    }

    #[test]
    fn a_store_that_cannot_be_written_is_read_before_it_is_migrated() {
        let project = with_a_rule();
        crate::faults::kills::outdate_projection(&project);
        assert_reads_and_does_not_write(&project);
    }

    #[test]
    fn a_replica_that_cannot_be_written_names_the_mcp_tools_too() {
        let site = Site::start(with_a_rule(), Vec::new());
        let laptop = site.laptop("ana", "editor");
        let sandbox = Sandbox::around(&laptop);
        assert_says(&sandbox.run(&["list"], "").exits(0), "never edited");
        assert_says(&sandbox.run(&["remember", "More"], "").exits(1), "MCP tools");
    }
}
