//! What a replica takes from a feed, one event a page.

use memcourt_core::ledger::Event;
use memcourt_core::{Action, Actor, Door};

use crate::{ErrorKind, NewCard, Result, Service};

/// Five events: the genesis, two cards, an amendment of the first, and its erasure.
fn source(after_two_cards: impl FnOnce(&Service)) -> Service {
    let (service, person) = (Service::transient(None).unwrap(), Actor::person(Door::Library));
    let id = service.remember(&person, NewCard::new("The vault is upstairs.")).unwrap().card.unwrap().id;
    service.remember(&person, NewCard::new("Tests run nightly.")).unwrap();
    after_two_cards(&service);
    let amendment = crate::Amendment { text: Some("The vault is downstairs.".into()), ..Default::default() };
    service.amend(&person, id.as_str(), amendment, "Moved").unwrap();
    service.act(&person, id.as_str(), Action::forget, "Private").unwrap();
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
        assert_eq!(replica.verify(), source.verify());
        assert!(replica.search("vault", 5).unwrap().is_empty());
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
        let before = replica.verify().unwrap();
        let refusal = copy(&source, &replica, |event| {
            if event.envelope.seq == seq {
                alter(event)
            }
        });
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::Damaged, "event {seq}");
        assert_eq!(replica.verify(), Ok(before));
    }
}
