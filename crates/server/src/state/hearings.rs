//! Hearings in progress.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use memcourt_hearing::Hearing;

use super::{ServerState, lock, new_secret};
use crate::problem::{Problem, Reply};

const LIFE: Duration = Duration::from_secs(60 * 60);
/// Past this, an owner's earliest hearing makes room.
const MOST_EACH: usize = 20;

pub type Hearings = HashMap<String, Kept>;

pub struct Kept {
    owner: String,
    began: Instant,
    hearing: Hearing,
    /// A turn is being taken. Two at once would pay the model twice.
    is_sitting: bool,
}

/// Ends a sitting, however the turn ended.
struct Sitting<'a>(&'a ServerState, &'a str);

impl ServerState {
    /// Gives the hearing's ID, which cannot be guessed.
    pub(crate) fn keep_hearing(&self, owner: &str, hearing: Hearing) -> Reply<String> {
        let (id, mut all) = (new_secret("")?, lock(&self.hearings));
        let mut own: Vec<Instant> =
            all.values().filter(|kept| kept.owner == owner).map(|kept| kept.began).collect();
        own.sort();
        let dropped = own.iter().rev().nth(MOST_EACH - 1);
        all.retain(|_, kept| {
            kept.is_live() && (kept.owner != owner || dropped.is_none_or(|last| kept.began > *last))
        });
        all.insert(
            id.clone(),
            Kept { owner: owner.to_owned(), began: Instant::now(), hearing, is_sitting: false },
        );
        Ok(id)
    }

    pub(crate) fn hearing(&self, owner: &str, id: &str) -> Reply<Hearing> {
        self.with_kept(owner, id, |kept| kept.hearing.clone())
    }

    /// Runs `turn` on the hearing, with no lock held, and keeps what comes of it.
    pub(crate) fn advance_hearing(
        &self,
        owner: &str,
        id: &str,
        turn: impl FnOnce(&mut Hearing) -> memcourt_memory::Result<()>,
    ) -> Reply<Hearing> {
        let claim =
            |kept: &mut Kept| (!std::mem::replace(&mut kept.is_sitting, true)).then(|| kept.hearing.clone());
        let mut hearing = self.with_kept(owner, id, claim)?.ok_or_else(|| {
            Problem::new(
                StatusCode::CONFLICT,
                "a turn of this hearing is being taken; wait for it, and look again",
            )
        })?;
        let _sitting = Sitting(self, id);
        turn(&mut hearing)?;
        self.with_kept(owner, id, |kept| kept.hearing.clone_from(&hearing)).map(|()| hearing)
    }

    /// For a `forget`: a hearing about cards holds copies of their words.
    pub(crate) fn drop_hearings_on_cards(&self) {
        lock(&self.hearings).retain(|_, kept| !kept.hearing.case.is_on_memory());
    }

    fn with_kept<T>(&self, owner: &str, id: &str, work: impl FnOnce(&mut Kept) -> T) -> Reply<T> {
        let mut all = lock(&self.hearings);
        let kept = all.get_mut(id).filter(|kept| kept.owner == owner && kept.is_live());
        kept.map(work)
            .ok_or_else(|| Problem::not_found("there is no such hearing; they last an hour, so open another"))
    }
}

impl Kept {
    fn is_live(&self) -> bool {
        self.began.elapsed() < LIFE
    }
}

impl Drop for Sitting<'_> {
    fn drop(&mut self) {
        if let Some(kept) = lock(&self.0.hearings).get_mut(self.1) {
            kept.is_sitting = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use memcourt_hearing::Case;

    use super::*;

    #[test]
    fn a_hearing_is_its_owners_for_an_hour_and_takes_one_turn_at_a_time() {
        let (state, hearing) =
            (ServerState::transient().unwrap(), Hearing::replay(Case::bundled("lifeboat").unwrap()).unwrap());
        let ids: Vec<String> =
            (0..=MOST_EACH).map(|_| state.keep_hearing("a", hearing.clone()).unwrap()).collect();
        let id = &ids[MOST_EACH];
        assert!(state.hearing("a", &ids[0]).is_err() && state.hearing("b", id).is_err());
        let within = |_: &mut Hearing| {
            assert_eq!(state.advance_hearing("a", id, |_| Ok(())).unwrap_err().status, StatusCode::CONFLICT);
            Ok(())
        };
        assert!(
            state.advance_hearing("a", id, within).is_ok()
                && state.advance_hearing("a", id, |_| Ok(())).is_ok()
        );
        if let Some(long_ago) = Instant::now().checked_sub(LIFE) {
            lock(&state.hearings).get_mut(id).unwrap().began = long_ago;
            assert!(state.hearing("a", id).is_err());
        }
    }
}
