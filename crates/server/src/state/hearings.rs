//! Hearings, in progress and over.

use axum::http::StatusCode;
use jiff::Timestamp;
use memcourt_core::Nonce;
use memcourt_hearing::Hearing;
use memcourt_service::{Error, Result};
use std::time::Duration;

use super::ServerState;
use super::sql::Row;
use crate::problem::{Problem, Reply};

pub const KEPT_SECONDS: i64 = 90 * 24 * 60 * 60;
/// On a public demo.
pub const VISITORS_SECONDS: i64 = 60 * 60;
/// This long after the model's time is up, a turn is taken to have been lost with its server.
const GRACE_SECONDS: i64 = 2 * 60;
/// Past this, an owner's earliest hearing makes room.
const MOST_EACH: i64 = 20;

impl ServerState {
    /// A hearing that has this ID already stays as it is.
    pub(crate) fn keep_hearing(&self, owner: &str, id: &str, hearing: &Hearing) -> Reply<()> {
        let (now, content) = (Timestamp::now().as_second(), written(hearing)?);
        self.hearings.transaction(Some("hearings"), |run| {
            let last = run("SELECT coalesce(max(place), 0) FROM hearings WHERE owner = $1", &[&owner])?;
            let place = 1 + last.first().map_or(Ok(0), |row| row.get::<i64>(0))?;
            run(
                "DELETE FROM hearings WHERE expires <= $1 OR (owner = $2 AND place <= $3)",
                &[&now, &owner, &(place - MOST_EACH)],
            )?;
            let (expires, quotes_cards) =
                (now + self.hearing_seconds, i64::from(hearing.case.is_on_memory()));
            let sql =
                "INSERT INTO hearings VALUES ($1, $2, $3, $4, $5, 0, $6, $7, '') ON CONFLICT DO NOTHING";
            run(sql, &[&id, &self.workspace, &owner, &place, &expires, &quotes_cards, &content])
        })?;
        Ok(())
    }

    pub(crate) fn hearing(&self, owner: &str, id: &str) -> Reply<Hearing> {
        let sql = "SELECT content FROM hearings WHERE id = $1 AND owner = $2 AND expires > $3";
        read(&self.hearings.read(sql, &[&id, &owner, &Timestamp::now().as_second()])?)
    }

    /// Each with its ID, the latest first. One that another release began is left out.
    pub(crate) fn hearings_of(&self, owner: &str) -> Result<Vec<(String, Hearing)>> {
        let sql = "SELECT content, id FROM hearings WHERE owner = $1 AND expires > $2 ORDER BY place DESC";
        let rows = self.hearings.read(sql, &[&owner, &Timestamp::now().as_second()])?;
        Ok(rows.chunks(1).filter_map(|row| Some((row.first()?.get(1).ok()?, read(row).ok()?))).collect())
    }

    /// Runs `turn` on the hearing, with no lock held, and keeps what comes of it. A repeat of `request` runs nothing.
    pub(crate) fn advance_hearing(
        &self,
        owner: &str,
        id: &str,
        request: Nonce,
        model_timeout: Duration,
        turn: impl FnOnce(&mut Hearing) -> Result<()>,
    ) -> Reply<Hearing> {
        self.hearing(owner, id)?;
        // Two turns at once would pay the model twice.
        let now = Timestamp::now().as_second();
        let until = now + model_timeout.as_secs().cast_signed() + GRACE_SECONDS;
        let sql = "UPDATE hearings SET sitting_until = $1 WHERE id = $2 AND sitting_until <= $3 RETURNING content, turn_keys";
        let claimed = self.hearings.write(sql, &[&until, &id, &now])?;
        let Some(row) = claimed.first() else {
            let message = "a turn of this hearing is being taken; wait for it, and look again";
            return Err(Problem::new(StatusCode::CONFLICT, message));
        };
        let (mut hearing, keys) = (read(&claimed)?, row.get::<String>(1)?);
        let is_due = hearing.is_open() && !keys.contains(&request.to_string());
        let taken = is_due.then(|| turn(&mut hearing).and_then(|()| written(&hearing))).transpose();
        let content = taken.clone().ok().flatten();
        let keys = if content.is_some() { format!("{keys} {request}") } else { keys };
        let sql = "UPDATE hearings SET content = coalesce($1, content), turn_keys = $4, sitting_until = 0
            WHERE id = $2 AND sitting_until = $3 RETURNING content";
        let kept = self.hearings.write(sql, &[&content, &id, &until, &keys])?;
        taken?;
        read(&kept)
    }

    /// For a `forget`: a hearing about cards holds copies of their words.
    pub(crate) fn drop_hearings_on_cards(&self) -> Result<()> {
        self.hearings
            .write("DELETE FROM hearings WHERE workspace = $1 AND quotes_cards = 1", &[&self.workspace])
            .map(drop)
    }
}

fn written(hearing: &Hearing) -> Result<String> {
    serde_json::to_string(hearing).map_err(|error| Error::failed(error.to_string()))
}

fn read(rows: &[Row]) -> Reply<Hearing> {
    let row = rows.first().ok_or_else(|| {
        Problem::not_found(
            "there is no such hearing; it may have expired, or quoted a card that was forgotten",
        )
    })?;
    let unreadable = |_| Error::failed("this hearing was begun by another release; open another").into();
    serde_json::from_str(&row.get::<String>(0)?).map_err(unreadable)
}

#[cfg(test)]
mod tests {
    use memcourt_hearing::Case;

    use super::*;

    #[test]
    fn a_hearing_is_its_owners_for_an_hour_and_takes_one_turn_at_a_time() {
        let (state, hearing) =
            (ServerState::transient().unwrap(), Hearing::replay(Case::bundled("lifeboat").unwrap()).unwrap());
        let ids: Vec<String> = (0..=MOST_EACH).map(|number| number.to_string()).collect();
        ids.iter().for_each(|id| state.keep_hearing("a", id, &hearing).unwrap());
        let key = Nonce([1; 16]);
        let id = ids.last().unwrap();
        assert!(state.hearing("a", &ids[0]).is_err() && state.hearing("b", id).is_err());
        let within = |_: &mut Hearing| {
            assert_eq!(
                state.advance_hearing("a", id, key, Duration::ZERO, |_| Ok(())).unwrap_err().status,
                StatusCode::CONFLICT
            );
            Err(Error::failed("the turn failed"))
        };
        assert!(
            state.advance_hearing("a", id, key, Duration::ZERO, within).is_err()
                && state.advance_hearing("a", id, key, Duration::ZERO, |_| Ok(())).is_ok()
        );
        state.hearings.write("UPDATE hearings SET expires = expires - $1", &[&VISITORS_SECONDS]).unwrap();
        assert!(state.hearing("a", id).is_err());
    }
}
