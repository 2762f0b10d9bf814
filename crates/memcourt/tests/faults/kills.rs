//! Kills writers at random moments. `MEMCOURT_TEST_KILLS` sets how many, and `MEMCOURT_TEST_SEED` which.
//!
//! A kill counts only if the process was seen to hold the write lock, and was still alive afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::{Random, current, setting, write_rows};
use crate::support::Project;
use crate::team::site::holds;

const ROUNDS_PER_PROJECT: usize = 8;
const ROWS: usize = 25;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Operation {
    Write,
    Import,
    Forget,
    Migration,
    Rebuild,
    Restore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    KilledBeforeCommit,
    KilledAfterCommit,
    KilledBeforePurge,
    Finished,
}

/// A connection that leaves the files as it finds them, so that the next command meets what the kill left.
fn onlooker(project: &Project) -> Connection {
    let db = Connection::open(project.database()).unwrap();
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    db
}

/// Leaves the store as a release with other derived tables would have.
pub fn outdate_projection(project: &Project) {
    let outdate =
        "UPDATE meta SET value = 0 WHERE name = 'projection'; DROP TABLE postings; DELETE FROM lookups";
    onlooker(project).execute_batch(outdate).unwrap();
}

/// Changes whenever the derived tables are made afresh.
fn schema_version(project: &Project) -> i64 {
    onlooker(project).pragma_query_value(None, "schema_version", |row| row.get(0)).unwrap()
}

/// Starts the command, and returns once it holds the write lock or has ended.
fn start_writing(project: &Project, arguments: &[String]) -> Child {
    let db = onlooker(project);
    let try_lock = || db.execute_batch("BEGIN IMMEDIATE; ROLLBACK");
    try_lock().unwrap();
    db.busy_timeout(Duration::ZERO).unwrap();
    let mut child =
        project.command(&[]).args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    while try_lock().is_ok() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    child
}

struct Trial {
    project: Project,
    /// Every text that was acknowledged, or has been seen since.
    expected: BTreeSet<String>,
    rounds: usize,
}

impl Trial {
    fn new() -> Self {
        let project = Project::new();
        let expected = write_rows(&project, "first.jsonl", ROWS);
        project.json(&["import", "first.jsonl"]);
        Self { project, expected, rounds: 0 }
    }

    /// Kills the operation `delay` after it has taken the lock. Also says how long it ran from then on.
    fn round(&mut self, operation: Operation, delay: Option<Duration>) -> (Fate, Duration) {
        self.rounds += 1;
        let (project, name) = (&self.project, format!("round{}.jsonl", self.rounds));
        let marker = format!("Quillfeathers{} sells the paper.", self.rounds);
        if operation == Operation::Restore {
            project.json(&["backup", &name]);
        }
        let id = project.remember(&[&marker, "--kind=note"]);
        self.expected.insert(marker.clone());
        let mut done = self.expected.clone();
        let arguments = match operation {
            Operation::Write => {
                done.insert(name.clone());
                vec!["remember", &name, "--kind=note"]
            }
            Operation::Import => {
                done.extend(write_rows(project, &name, ROWS));
                vec!["import", &name]
            }
            Operation::Forget => {
                done.remove(&marker);
                vec!["forget", &id, "--why=Asked", "--yes"]
            }
            Operation::Migration => {
                outdate_projection(project);
                vec!["status"]
            }
            Operation::Rebuild => vec!["rebuild"],
            Operation::Restore => {
                done.remove(&marker);
                vec!["restore", &name, "--discard-later"]
            }
        };
        let schema_before = schema_version(project);
        let mut child = start_writing(project, &arguments.into_iter().map(String::from).collect::<Vec<_>>());
        let began = Instant::now();
        if let Some(delay) = delay {
            std::thread::sleep(delay);
            child.kill().unwrap();
        }
        let status = child.wait().unwrap();
        let took = began.elapsed();
        assert!(
            status.success() || (delay.is_some() && (cfg!(windows) || status.code().is_none())),
            "{status}"
        );
        let was_rebuilt = matches!(operation, Operation::Migration | Operation::Rebuild)
            && schema_version(project) != schema_before;

        // Between its commit and moving the head, a restore looks like an old copy, and is run again.
        if operation == Operation::Restore && !status.success() && project.run(&["verify"]).status == 4 {
            project.json(&["restore", &name, "--discard-later"]);
        }
        project.json(&["verify"]);
        let found = current(project);
        assert!(
            found == done || (!status.success() && found == self.expected),
            "{operation:?} after {delay:?}"
        );
        let is_committed = was_rebuilt || found != self.expected;
        self.expected = found;
        let word = format!("uillfeathers{} ", self.rounds);
        let is_erased = operation == Operation::Forget && is_committed;
        let fate = match status.success() {
            true => Fate::Finished,
            false if is_erased && holds(&project.data(), &word) => Fate::KilledBeforePurge,
            false if is_committed => Fate::KilledAfterCommit,
            false => Fate::KilledBeforeCommit,
        };
        if fate == Fate::KilledBeforePurge {
            project.remember(&[&name, "--kind=note"]);
            self.expected.insert(name);
        }
        assert!(!is_erased || !holds(&project.data(), &word), "{fate:?}");
        (fate, took)
    }
}

fn kill_during(operation: Operation) {
    let kills = setting("MEMCOURT_TEST_KILLS", 24).div_ceil(6);
    let mut random = Random(setting("MEMCOURT_TEST_SEED", 1) + operation as u64);
    let (mut fates, mut killed, mut trial) = (BTreeMap::<Fate, u64>::new(), 0, Trial::new());
    let mut span = trial.round(operation, None).1;
    while killed < kills {
        if trial.rounds >= ROUNDS_PER_PROJECT {
            trial = Trial::new();
        }
        let (fate, _) = trial.round(operation, Some(span * random.below(1000) as u32 / 1000));
        *fates.entry(fate).or_default() += 1;
        killed += u64::from(fate != Fate::Finished);
        // The span follows the operation's length, so that kills reach its last moments too.
        span = if fate == Fate::Finished { span * 3 / 4 } else { span * 21 / 20 + Duration::from_micros(50) };
        assert!(fates.get(&Fate::Finished).is_none_or(|missed| *missed < 100 + 10 * kills), "no kill lands");
    }
    println!("{operation:?}: {fates:?}");
}

#[test]
fn a_killed_write_loses_nothing() {
    kill_during(Operation::Write);
}

#[test]
fn a_killed_import_is_all_or_nothing() {
    kill_during(Operation::Import);
}

#[test]
fn a_killed_forget_is_undone_or_finished_by_the_next_writer() {
    kill_during(Operation::Forget);
}

#[test]
fn a_killed_migration_is_made_again() {
    kill_during(Operation::Migration);
}

#[test]
fn a_killed_rebuild_loses_nothing() {
    kill_during(Operation::Rebuild);
}

#[test]
fn a_killed_restore_is_all_or_nothing() {
    kill_during(Operation::Restore);
}
