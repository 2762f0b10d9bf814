//! Keeps what a second scan of a memory need not work out again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::civil::Date;
use memcourt_core::ledger::Head;
use memcourt_core::{CardId, FastMap, Lookup};
use memcourt_search::reversal::Suspicion;

/// A file that changed this recently could change again within one tick of its clock.
pub(super) const SETTLING: Duration = Duration::from_secs(2);

/// What earlier looks found. It changes no result: a finding is used only while all that it rests on is the same.
#[derive(Default)]
pub struct ScanCache {
    pub(super) taken: Option<(Head, Date)>,
    /// By its key, each set of cards that holds a conflict. `None` until all of the sets have been looked at.
    pub(super) contests: Option<HashMap<i64, ContestedGroup>>,
    pub(super) checks: FastMap<CardId, EvidenceCheck>,
    /// The current cards that each lookup finds, oldest first.
    pub(super) lists: Vec<(Lookup, Vec<CardId>)>,
    pub(super) moot: Option<HashSet<CardId>>,
    pub(super) reversals: Option<Vec<Suspicion>>,
}

pub(super) struct ContestedGroup {
    pub(super) place: (bool, i64),
    pub(super) conflicts: Vec<Vec<CardId>>,
}

pub(super) struct EvidenceCheck {
    /// Each as it was just before it was read.
    pub(super) files: Vec<(String, FileStamp)>,
    pub(super) has_drifted: bool,
}

/// Tells whether a file may have changed, without reading it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileStamp {
    Absent,
    Settled { length: u64, inode: u64, changed: SystemTime },
    Unsettled,
}

impl FileStamp {
    pub(super) fn of(path: &Path) -> Self {
        let Ok(file) = fs::metadata(path) else { return Self::Absent };
        match identity(&file) {
            Some((inode, changed)) if changed.elapsed().is_ok_and(|age| age > SETTLING) => {
                Self::Settled { length: file.len(), inode, changed }
            }
            _ => Self::Unsettled,
        }
    }
}

/// Unlike the time of modification, the time of change cannot be set back.
#[cfg(unix)]
fn identity(file: &Metadata) -> Option<(u64, SystemTime)> {
    use std::os::unix::fs::MetadataExt;
    let changed = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    Some((file.ino(), SystemTime::UNIX_EPOCH.checked_add(changed)?))
}

#[cfg(not(unix))]
fn identity(file: &Metadata) -> Option<(u64, SystemTime)> {
    Some((0, file.modified().ok()?))
}
