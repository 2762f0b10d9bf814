//! Backups, and what a restore or a repair did.

use std::path::Path;

use memcourt_core::CardId;
use memcourt_service::{Backup, Restoration, Restored};

use super::{counted, import};
use crate::page::{Page, Tone};

pub fn backup(page: &mut Page, backup: &Backup, key: &Path) {
    let others = [(backup.private_events, "private event"), (backup.global_events, "global event")];
    let others: String = others
        .iter()
        .filter_map(|(events, noun)| Some(format!(", and {}", counted((*events)?, noun))))
        .collect();
    let held = format!("{}{others}", counted(backup.events, "event"));
    page.line(
        0,
        [
            Tone::Good.of("Backed up "),
            Tone::Plain.of(format_args!("{held}, to {}.", backup.output.display())),
        ],
    );
    page.text(
        0,
        Tone::Faint,
        format_args!("It does not hold your signing key. Keep a copy of that apart: {}", key.display()),
    );
}

pub fn restoration(page: &mut Page, done: &Restoration) {
    if done.shared.is_none() && done.private.is_none() && done.global.is_none() {
        page.text(0, Tone::Plain, "No ledger was changed.");
    }
    for (name, ledger) in [("shared", &done.shared), ("private", &done.private), ("global", &done.global)] {
        ledger.iter().for_each(|ledger| restored(page, name, ledger));
    }
    for notice in &done.notices {
        page.gap();
        page.message(0, notice);
    }
}

fn restored(page: &mut Page, name: &str, restored: &Restored) {
    page.gap();
    let kept = counted(restored.kept, "event");
    page.line(
        0,
        [
            Tone::Good.of("Restored "),
            Tone::Plain.of(format_args!("{kept} of the {name} ledger, which now verifies.")),
        ],
    );
    import::signers(page, &restored.ledger);
    let mut warn = |label, text: String| page.labelled(2, label, [Tone::Warning.of(text)]);
    let listed = |ids: &[CardId]| ids.iter().map(CardId::as_str).collect::<Vec<_>>().join(", ");
    if let Some(abandoned) = restored.abandoned {
        warn(
            "Abandoned",
            format!(
                "all after event {}, up to {}; check `memcourt review` and `memcourt policy show`",
                restored.kept, abandoned.seq
            ),
        );
    }
    if restored.carried > 0 {
        warn(
            "Carried",
            format!("{} from beyond the damage, without history", counted(restored.carried, "card")),
        );
    }
    if !restored.lost.is_empty() {
        warn(
            "Lost",
            format!("the words of {}; `memcourt why ID` shows what is left", listed(&restored.lost)),
        );
    }
    if !restored.forgotten.is_empty() {
        warn("Forgotten", format!("{}, again", listed(&restored.forgotten)));
    }
    if let Some(folder) = &restored.set_aside {
        warn("Set aside", format!("{}; delete it when you no longer need it", folder.display()));
    }
}
