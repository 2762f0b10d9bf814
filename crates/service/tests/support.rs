//! Short forms of the operations that most tests need.

use memcourt_core::history::EventView;
use memcourt_core::resolve::Packet;
use memcourt_core::{Actor, CardView, Door};
use memcourt_service::{
    Ask, ExportTo, FileFormat, ListCards, ListEvents, Operation, Remember, Review, Service, ShowCard,
    ShowReview,
};

pub fn person() -> Actor {
    Actor::person(Door::Cli)
}

/// Runs an operation as a person, and expects no error.
#[track_caller]
pub fn run<O: Operation>(service: &Service, request: O) -> O::Response {
    service.call(&person(), request).unwrap()
}

pub fn ask(service: &Service, question: &str) -> Packet {
    run(service, Ask::new(question))
}

pub fn show(service: &Service, card: impl ToString) -> CardView {
    run(service, ShowCard { card: card.to_string() })
}

/// In every state, oldest first.
pub fn cards(service: &Service) -> Vec<CardView> {
    run(service, ListCards { all: true, ..ListCards::default() }).cards
}

pub fn review(service: &Service, all: bool) -> Review {
    run(service, ShowReview { all, ..ShowReview::default() })
}

/// Newest first.
pub fn events(service: &Service, limit: Option<usize>) -> Vec<EventView> {
    run(service, ListEvents { cursor: None, limit }).events
}

pub fn exported(service: &Service) -> String {
    let mut ledger = Vec::new();
    run(service, ExportTo(&FileFormat::Ledger, &mut ledger));
    String::from_utf8(ledger).unwrap()
}

/// A memory in RAM, in which a person has said each of these.
pub fn memory_of(texts: &[&str]) -> Service {
    let service = Service::transient(None).unwrap();
    for text in texts {
        remember(&service, Remember::new(*text));
    }
    service
}

#[track_caller]
pub fn remember(service: &Service, request: Remember) -> CardView {
    run(service, request).card.unwrap()
}

pub fn texts(cards: &[CardView]) -> Vec<&str> {
    cards.iter().map(|card| card.text.as_str()).collect()
}
