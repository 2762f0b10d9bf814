//! The rows of a long file that wait on disk until they are stored, so that its length does not set the memory needed.
//!
//! They wait in a file that has no name. A row that takes part in a link is held in memory instead.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::sync::Arc;

use memcourt_core::record::Record;

use super::{Mapping, row};
use crate::{DateOrder, ReadOptions};

#[derive(Debug, Default)]
pub struct Overflow {
    /// Each row's number, its length and its JSON.
    file: Option<BufWriter<File>>,
    written: usize,
    pub(super) dates: Option<DateOrder>,
    pub(super) columns: Vec<Mapping>,
    pub(crate) origin: Option<Arc<str>>,
    hasher: RandomState,
    /// The hashes of the keys of all the file's rows, here or not.
    keys: HashSet<u64>,
    /// The keys of the rows that have been taken back into memory.
    recalled: HashSet<String>,
}

impl Overflow {
    pub fn count(&self) -> usize {
        self.written - self.recalled.len()
    }

    /// Whether any row of the file has this key.
    pub fn has_key(&self, key: &str) -> bool {
        self.keys.contains(&self.hasher.hash_one(key))
    }

    /// False if an earlier row has it.
    pub(super) fn claim_key(&mut self, key: &str) -> bool {
        self.keys.insert(self.hasher.hash_one(key))
    }

    /// `json` gives one record.
    pub(super) fn push(&mut self, number: usize, json: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        self.written += 1;
        [number, json.len()].iter().try_for_each(|part| file.write_all(&part.to_le_bytes()))?;
        file.write_all(json)
    }

    pub(super) fn finish(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), Write::flush)
    }

    /// Each record with its row's number, in order. Only one reading may be under way.
    pub fn records(&self) -> impl Iterator<Item = io::Result<(usize, Record)>> + '_ {
        let mut reader = self.file.as_ref().map(|file| BufReader::new(file.get_ref()));
        let rows = (0..self.written).map(move |at| {
            let reader = reader.as_mut().ok_or(io::ErrorKind::NotFound)?;
            if at == 0 {
                reader.rewind()?;
            }
            let mut parts = [[0; size_of::<usize>()]; 2];
            reader.read_exact(parts.as_flattened_mut())?;
            let [number, length] = parts.map(usize::from_le_bytes);
            let mut json = vec![0; length];
            reader.read_exact(&mut json)?;
            let row = row::read(&json, ReadOptions { dates: self.dates, columns: &self.columns }).pop();
            let record = row.and_then(Result::ok).ok_or(io::ErrorKind::InvalidData)?.record;
            Ok((number, Record { origin: self.origin.clone(), ..record }))
        });
        rows.filter(
            |row| !matches!(row, Ok((_, Record { key: Some(key), .. })) if self.recalled.contains(key)),
        )
    }

    /// Takes the rows that have one of `keys` back into memory.
    pub(crate) fn recall(&mut self, keys: &HashSet<&str>) -> io::Result<Vec<(usize, Record)>> {
        if !keys.iter().any(|key| self.has_key(key)) {
            return Ok(Vec::new());
        }
        let is_wanted = |record: &Record| record.key.as_deref().is_some_and(|key| keys.contains(key));
        let wanted = self.records().filter(|row| !row.as_ref().is_ok_and(|(_, record)| !is_wanted(record)));
        let wanted = wanted.collect::<io::Result<Vec<_>>>()?;
        self.recalled.extend(wanted.iter().filter_map(|(_, record)| record.key.clone()));
        Ok(wanted)
    }
}
