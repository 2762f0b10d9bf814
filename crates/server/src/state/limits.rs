//! Rate limits, as sliding windows.

use jiff::Timestamp;
use memcourt_service::{Error, Result};

use super::ServerState;
use crate::problem::{Problem, Reply};

#[derive(Debug, Clone, Copy)]
pub struct Limit {
    /// What is counted, in the plural.
    pub what: &'static str,
    pub most: u32,
    pub seconds: i64,
}

impl ServerState {
    /// Counts one use by `client`, or says how long it must wait. A refused use is not counted.
    pub(crate) fn spend(&self, limit: Limit, client: &str) -> Reply<()> {
        match self.wait_for(limit, client, Timestamp::now().as_second())? {
            None => Ok(()),
            Some(seconds) => Err(Problem::too_many(limit.what, seconds)),
        }
    }

    fn wait_for(&self, limit: Limit, client: &str, now: i64) -> Result<Option<i64>, Error> {
        let key = format!("{} {client}", limit.what);
        // One subject for all keys, because each use also sweeps the others' expired rows.
        self.sql.transaction(Some("uses"), |run| {
            run("DELETE FROM uses WHERE expires <= $1", &[&now])?;
            let used = run("SELECT expires FROM uses WHERE key = $1 ORDER BY expires", &[&key])?;
            if used.len() < limit.most as usize {
                return run("INSERT INTO uses VALUES ($1, $2)", &[&key, &(now + limit.seconds)])
                    .map(|_| None);
            }
            let first_free = used.first().map(|row| row.get::<i64>(0)).transpose()?;
            Ok(Some(first_free.map_or(limit.seconds, |free| free - now)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_slides_and_is_per_client() {
        let (state, limit) =
            (ServerState::transient().unwrap(), Limit { what: "tries", most: 2, seconds: 60 });
        let waits = [("a", 0), ("a", 10), ("a", 20), ("b", 20), ("a", 60), ("a", 61)]
            .map(|(client, now)| state.wait_for(limit, client, now).unwrap());
        assert_eq!(waits, [None, None, Some(40), None, None, Some(9)]);
    }
}
