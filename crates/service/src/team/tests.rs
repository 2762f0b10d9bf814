//! What a replica takes from a feed, one event a page.

use memcourt_core::ledger::Event;
use memcourt_core::{Actor, Door};

use crate::{Amend, ErrorKind, Forget, Remember, Result, Search, Service, Verification};

/// Five events: the genesis, two cards, an amendment of the first, and its erasure.
fn source(after_two_cards: impl FnOnce(&Service)) -> Service {
    let (service, person) = (Service::transient(None).unwrap(), Actor::person(Door::Library));
    let id = service.call(&person, Remember::new("The vault is upstairs.")).unwrap().card.unwrap().id;
    service.call(&person, Remember::new("Tests run nightly.")).unwrap();
    after_two_cards(&service);
    let text = Some("The vault is downstairs.".into());
    service
        .call(&person, Amend { card: id.to_string(), why: "Moved".into(), text, ..Amend::default() })
        .unwrap();
    service.call(&person, Forget { card: id.to_string(), ..Forget::default() }).unwrap();
    service
}

fn copy(source: &Service, replica: &Service, alter: impl Fn(&mut Event)) -> Result<u64> {
    let mut feed = |after| {
        let mut page = source.store.read()?.page(after, 1)?;
        page.events.iter_mut().for_each(&alter);
        Ok(page)
    };
    replica.store.join(&mut feed, replica.signer()?)
}

#[test]
fn content_may_be_absent_until_the_page_that_erases_it() {
    let (early, late) = (Service::transient(None).unwrap(), Service::transient(None).unwrap());
    let source = source(|source| assert_eq!(copy(source, &early, |_| {}), Ok(3)));
    for (replica, taken) in [(early, 2), (late, 5)] {
        assert_eq!(copy(&source, &replica, |_| {}), Ok(taken));
        assert_eq!(
            replica.store.verify().map(Verification::from),
            source.store.verify().map(Verification::from)
        );
        assert!(
            replica
                .call(&Actor::person(Door::Library), Search { query: "vault".into(), limit: None })
                .unwrap()
                .cards
                .is_empty()
        );
    }
}

#[test]
fn an_altered_feed_changes_nothing() {
    type Alteration = fn(&mut Event);
    let alterations: [(u64, Alteration); 4] = [
        (3, |event| event.blobs.clear()),
        (3, |event| event.signature.0[0] ^= 1),
        (5, |event| event.signature.0[0] ^= 1),
        (4, |event| event.envelope.seq = 9),
    ];
    let source = source(|_| {});
    for (seq, alter) in alterations {
        let replica = Service::transient(None).unwrap();
        let before = replica.store.verify().map(Verification::from).unwrap();
        let refusal = copy(&source, &replica, |event| {
            if event.envelope.seq == seq {
                alter(event)
            }
        });
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::Damaged, "event {seq}");
        assert_eq!(replica.store.verify().map(Verification::from), Ok(before));
    }
}
