//! Copies of a card's words that `forget` has to look for.

use crate::support::{exported, run};
use memcourt_core::State;
use memcourt_service::RebuildIndex;

use super::played;

const FORGET: &str = "{ by = 'primary', forget = '@it@' }";
const SUPPLIER: &str = "{ by = 'primary', id = 'it', remember = { text = 'Paper is bought from Quillfeather.', topic = 'paper' } }";

#[test]
fn forgetting_reaches_every_note_about_the_card() {
    for steps in [
        // Its words came by way of a request that a person adopted.
        &[
            "{ by = 'primary', policy = 'strict' }",
            "{ id = 'held', remember = { text = 'Buy paper from Quillfeather.', state = 'rejected' }, expect = 'REPAIR agents_wait_for_review' }",
            "{ by = 'primary', id = 'it', adopt = '@held@' }",
            FORGET,
        ][..],
        // The reason for which another card replaced it.
        &[
            SUPPLIER,
            "{ by = 'primary', id = 'new', remember = { text = 'Paper is made here.', topic = 'paper', state = 'proposed' } }",
            "{ by = 'primary', adopt = '@new@', why = 'Quillfeather closed.' }",
            FORGET,
        ],
        // A summary of which it was the second source.
        &[
            SUPPLIER,
            "{ remember.text = 'The paperback costs $18. We buy paper from Quillfeather.', expect = 'REPAIR recalled_text' }",
            FORGET,
        ],
        &[SUPPLIER, r#"{ by = 'primary', forget = '@it@', why = "Quillfeather's lawyer wrote." }"#],
        &[
            "{ by = 'primary', id = 'it', remember.text = 'The key is with Odile.' }",
            "{ by = 'primary', forget = '@it@', why = 'Odile asked.' }",
        ],
    ] {
        let stage = played(steps);
        let ledger = exported(&stage.service);
        assert!(!ledger.contains("Quillfeather") && !ledger.contains("Odile"), "{steps:?}");
        run(&stage.service, RebuildIndex {});
    }
}

#[test]
fn an_amended_row_does_not_come_back_in_its_first_words() {
    let import = "{ by = 'primary', id = 'it', import.text = 'Paper is bought from Quillfeather.' }";
    let amend = "{ by = 'primary', amend = { card = '@it@', text = 'Paper is bought locally.' } }";
    let stage = played(&[import, amend, FORGET, import]);
    assert_eq!(stage.card("it").state, State::Forgotten);
    assert!(!exported(&stage.service).contains("Quillfeather"));
}

#[test]
fn a_forgotten_proposal_is_nobodys_successor() {
    let stage = played(&[
        "{ id = 'it', remember = { text = 'Wait less.', state = 'proposed', supersedes = ['@timeout@'] } }",
        FORGET,
        "{ by = 'primary', retire = '@timeout@' }",
    ]);
    assert_eq!(stage.card("timeout").superseded_by, []);
}
