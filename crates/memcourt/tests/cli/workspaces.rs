use std::path::Path;

use crate::support::Project;

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn repository() -> Project {
    let project = Project::bare();
    project.git(&["init", "-q"]);
    project.git(&["commit", "-q", "--allow-empty", "-m", "First"]);
    project.json(&["init"]);
    project.remember(&["Releases are cut on Fridays"]);
    project
}

#[test]
fn init_is_harmless_to_repeat_and_leaves_the_work_tree_clean() {
    let project = repository();
    let before = project.json(&["log"]);
    assert_eq!(project.json(&["init"])["created"], false);
    assert_eq!((project.json(&["log"]), project.git(&["status", "--porcelain"])), (before, String::new()));
}

#[test]
fn subfolders_and_worktrees_share_a_memory_that_knows_its_branch() {
    let mut project = repository();
    project.git(&["worktree", "add", "-q", "-b", "feature", "../linked"]);
    project.folder = project.scratch().join("linked").join("deep");
    std::fs::create_dir(&project.folder).unwrap();
    assert_eq!(project.ask("When are releases cut?")["selected"][0]["git"]["branch"], "main");
}

#[test]
fn a_memory_follows_a_move_but_not_a_copy() {
    for mut project in [repository(), Project::new()] {
        let id = project.json(&["status"])["workspace"]["id"].as_str().unwrap().to_owned();
        let [moved, copied] = ["moved", "copied"].map(|name| project.scratch().join(name));
        std::fs::rename(&project.folder, &moved).unwrap();
        project.folder = moved;
        assert_eq!(project.json(&["status"])["workspace"]["id"], id);

        copy_folder(&project.folder, &copied);
        project.folder = copied;
        assert!(project.run(&["status"]).exits(1).stderr.contains(&format!("memcourt attach {id}")));
        project.run_as_agent(&["attach", &id]).exits(3);
        project.json(&["attach", &id]);
        assert_eq!(project.json(&["workspaces"])["workspaces"][0]["paths"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_clone_and_a_nested_repository_start_with_none() {
    let mut project = repository();
    project.git(&["clone", "-q", ".", "nested"]);
    project.folder.push("nested");
    project.run(&["list"]).exits(1);
    project.json(&["init"]);
    assert_eq!(project.json(&["status"])["cards"], 0);
}

#[test]
fn a_folder_keeps_its_memory_when_it_comes_under_git() {
    let project = Project::new();
    project.remember(&["Releases are cut on Fridays"]);
    project.git(&["init", "-q"]);
    assert_eq!(project.json(&["status"])["cards"], 1);
}
