//! Keeps deleted rows out of the database file, so that a `forget` need not rewrite all of it.
//!
//! `secure_delete` zeroes a deleted row, but not the copies that rebalancing left in the gap between a page's cell
//! pointers and its cells. SQLite has no setting for those, so each page's gap is zeroed on its way to the file.

#![expect(unsafe_code, reason = "SQLite offers a file's methods only through its C interface")]

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;

use rusqlite::{Connection, ffi};

use crate::Result;

const PAGE_BYTES: usize = 4096;
const FILE_HEADER_BYTES: usize = 100;
/// An overflow page starts with a page's number. Below this many pages, that cannot look like a b-tree page's type.
pub(crate) const MOST_PAGES: i64 = 1 << 25;

/// The system's methods, and the same with [`write`] in place of theirs.
static METHODS: OnceLock<[ffi::sqlite3_io_methods; 2]> = OnceLock::new();

/// Every connection that writes to a store, or closes last, must have been through this. Says whether it worked.
pub(crate) fn keep_clear(db: &Connection) -> Result<bool> {
    db.pragma_update(None, "secure_delete", true)?;
    let mut file: *mut ffi::sqlite3_file = std::ptr::null_mut();
    // SAFETY: the connection is open and on this thread, and SQLite keeps the file for as long as the connection. The
    // methods that it is given live for ever, and differ from its own only in `xWrite`.
    unsafe {
        ffi::sqlite3_file_control(
            db.handle(),
            c"main".as_ptr(),
            ffi::SQLITE_FCNTL_FILE_POINTER,
            (&raw mut file).cast(),
        );
        let Some(own) = file.as_ref().and_then(|file| file.pMethods.as_ref()) else { return Ok(false) };
        let [usual, clearing] =
            METHODS.get_or_init(|| [*own, ffi::sqlite3_io_methods { xWrite: Some(write), ..*own }]);
        // A system may have several sets, which lock differently.
        let lock = |methods: &ffi::sqlite3_io_methods| methods.xLock.map(|lock| lock as usize);
        if lock(own) != lock(usual) {
            return Ok(false);
        }
        (*file).pMethods = clearing;
    }
    Ok(true)
}

unsafe extern "C" fn write(
    file: *mut ffi::sqlite3_file,
    data: *const c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    let Some((Some(write), Some(size_of))) = METHODS.get().map(|[usual, _]| (usual.xWrite, usual.xFileSize))
    else {
        return ffi::SQLITE_IOERR_WRITE;
    };
    // SAFETY: SQLite passes an open file of the system's own kind, and `length` readable bytes.
    unsafe {
        let Ok(mut page) =
            <[u8; PAGE_BYTES]>::try_from(std::slice::from_raw_parts(data.cast::<u8>(), length as usize))
        else {
            return write(file, data, length, offset);
        };
        let gap = gap_in(&page, offset).filter(|gap| page[gap.clone()].iter().any(|byte| *byte != 0));
        // Half the limit leaves room for the pages that are still in the log.
        let is_small = |mut size| {
            size_of(file, &raw mut size) == ffi::SQLITE_OK && size < MOST_PAGES / 2 * PAGE_BYTES as i64
        };
        gap.filter(|_| is_small(0)).into_iter().for_each(|gap| page[gap].fill(0));
        write(file, page.as_ptr().cast(), length, offset)
    }
}

/// See "B-tree Pages" in SQLite's description of its file format.
fn gap_in(page: &[u8; PAGE_BYTES], offset: i64) -> Option<Range<usize>> {
    let header = if offset == 0 { FILE_HEADER_BYTES } else { 0 };
    let number = |at: usize| usize::from(u16::from_be_bytes([page[header + at], page[header + at + 1]]));
    let header_bytes = match page[header] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    Some(header + header_bytes + 2 * number(3)..number(5))
        .filter(|gap| gap.start < gap.end && gap.end <= PAGE_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the deleted rows can still be read in the file.
    fn left_behind(prepare: fn(&Connection)) -> usize {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trial.db");
        let db = Connection::open(&path).unwrap();
        prepare(&db);
        db.execute_batch(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE words (word TEXT PRIMARY KEY, filling BLOB) WITHOUT ROWID;
             WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
             INSERT INTO words SELECT printf('%05d-%05d-%s', i * i * i % 20011, i, iif(i % 3, 'kept', 'gone')),
                 zeroblob(i * i * i % 911 + iif(i % 500, 0, 9000)) FROM n;
             DELETE FROM words WHERE word LIKE '%gone'",
        )
        .unwrap();
        drop(db);
        let db = Connection::open(&path).unwrap();
        crate::schema::check_file(&db).unwrap();
        assert_eq!(
            db.query_row("SELECT count(*) FROM words", [], |row| row.get::<_, i64>(0)).unwrap(),
            13_334
        );
        std::fs::read(path).unwrap().windows(5).filter(|bytes| bytes == b"-gone").count()
    }

    #[test]
    fn no_deleted_row_stays_where_secure_delete_leaves_some() {
        assert!(left_behind(|db| db.pragma_update(None, "secure_delete", true).unwrap()) > 0);
        assert_eq!(left_behind(|db| assert!(keep_clear(db).unwrap())), 0);
    }
}
