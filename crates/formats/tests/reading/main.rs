//! Drives the crate through its public functions, on small folders made for each test.
#![expect(clippy::unwrap_used, reason = "the helpers here are test code too")]

mod content;
mod files;
mod links;
mod logs;
mod meetings;
mod rows;
mod statuses;

use std::path::PathBuf;

use memcourt_core::record::Record;
use memcourt_formats::Reading;

struct Folder(tempfile::TempDir);

impl Folder {
    fn new<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, content) in files {
            let path = folder.path(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, names: &[&str]) -> Reading {
        let paths: Vec<_> = names.iter().map(|name| self.path(name)).collect();
        memcourt_formats::read(self.0.path(), &paths, &|_, _| {}).unwrap()
    }
}

fn read<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Reading {
    Folder::new(files).read(&["."])
}

#[track_caller]
fn one(name: &str, content: impl AsRef<[u8]>) -> Record {
    let mut reading = read(&[(name, content)]);
    assert_eq!(reading.records.len(), 1, "{reading:?}");
    reading.records.remove(0)
}

/// A line for each record: its key, its state and its links.
fn summary(reading: &Reading) -> Vec<String> {
    let line = |record: &Record| {
        let links: String = record.links.iter().map(|(link, key)| format!(" {link} {key}")).collect();
        format!("{} {}{links}", record.key.as_deref().unwrap_or("-"), record.state)
    };
    reading.records.iter().map(line).collect()
}

fn skipped(reading: &Reading) -> Vec<String> {
    reading.skipped.iter().map(|skipped| format!("{}: {}", skipped.path, skipped.reason)).collect()
}

fn nygard(title: &str, status: &str) -> String {
    format!(
        "# {title}\n\n## Status\n\n{status}\n\n## Context\n\nJobs pile up.\n\n## Decision\n\nWe queue them.\n"
    )
}

/// Runs every case, so that one run shows all that are wrong.
#[track_caller]
fn check<C: std::fmt::Debug, T: PartialEq + std::fmt::Debug>(cases: &[(C, T)], run: impl Fn(&C) -> T) {
    let results = cases.iter().map(|(case, expected)| (case, expected, run(case)));
    let wrong = results.filter(|(_, expected, got)| *expected != got);
    let wrong: Vec<_> =
        wrong.map(|(case, expected, got)| format!("{case:?}\n  gave {got:?}, not {expected:?}")).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
