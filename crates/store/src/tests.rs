//! A store in RAM, whose tables are then altered by hand.

use jiff::Timestamp;
use memcourt_core::court::{self, Court};
use memcourt_core::ledger::{Signer, Stamp};
use memcourt_core::{Action, Actor, Body, CardId, Cards, Door, Draft, Nonce, Proposal, Tier};

use crate::{ErrorKind, Store, keys};

fn stamp() -> Stamp {
    Stamp { now: Timestamp::UNIX_EPOCH, seed: keys::nonce().unwrap() }
}

/// With one card, which is committed or not.
fn store(commits: bool) -> (Store, CardId) {
    let (signer, actor) = (Signer::from_secret(&[7; 32]), Actor::person(Door::Library));
    let store = Store::transient(&actor, stamp(), &signer).unwrap();
    let mut writer = store.write(&signer).unwrap();
    let draft = Draft {
        kind: Default::default(),
        state: Default::default(),
        authority: None,
        priority: 0,
        links: Vec::new(),
        replace: false,
        body: Body::new("Backups run at midnight"),
    };
    let (cards, policy) = (writer.snapshot(), writer.snapshot().policy().unwrap());
    let court = Court { actor: &actor, policy: &policy, cards, today: jiff::civil::date(1970, 1, 1) };
    let entry =
        court::judge(Proposal::new(Nonce([1; 16]), Action::Remember { draft }, None), &court).unwrap();
    writer.append(&entry, stamp()).unwrap();
    if commits {
        writer.commit().unwrap()
    } else {
        drop(writer)
    }
    (store, entry.cards[0].id)
}

fn found(store: &Store) -> Vec<CardId> {
    store.read().unwrap().resembling("backups", Tier::ALL[0], 5).unwrap()
}

#[test]
fn a_write_is_kept_whole_or_not_at_all() {
    for commits in [true, false] {
        let (store, id) = store(commits);
        assert_eq!(store.read().unwrap().card(id).unwrap().is_some(), commits);
        assert_eq!(found(&store).contains(&id), commits);
        store.verify().unwrap();
    }
}

#[test]
fn altered_words_are_never_served() {
    let (store, id) = store(true);
    store.db.execute("UPDATE blobs SET content = replace(content, 'midnight', 'noontime')", []).unwrap();
    let read = store.read().and_then(|snapshot| Ok(snapshot.card(id)?));
    assert_eq!(read.unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(store.verify().unwrap_err().kind(), ErrorKind::Damaged);
}

#[test]
fn each_derived_table_is_verified_and_can_be_rebuilt() {
    for table in ["cards", "lookups", "postings"] {
        let (store, id) = store(true);
        store.db.execute(&format!("DELETE FROM {table}"), []).unwrap();
        assert_eq!(store.verify().unwrap_err().kind(), ErrorKind::Damaged, "{table}");
        store.rebuild().unwrap();
        store.verify().unwrap();
        assert_eq!(found(&store), [id], "{table}");
    }
}
