//! Tells decision records from notes, and both from templates and indexes.

use std::path::Path;

use memcourt_core::Kind;

use super::name::{self, FileName, Id};
use super::outline::Outline;
use super::status::Status;
use crate::markup::{Shape, inline};
use crate::walk::Format;
use crate::words::sections::Role;
use crate::words::tables::{GENERIC, SERIES, TEMPLATE};
use crate::words::words;

/// The error is the reason why the document is neither a decision nor a note.
pub fn kind(
    outline: &Outline,
    file: &FileName,
    id: Option<&Id>,
    status: Option<&Status>,
) -> Result<Kind, String> {
    let has_status = status.is_some_and(|status| status.state.is_some());
    if is_template(outline, file, id, status) {
        return Err("it is a template, not a decision".into());
    }
    let decides = outline.has(Role::Decision);
    let is_front_page = file.is_index && !file.has_own_folder;
    let lists_records = !has_status && !decides && is_mostly_links(outline);
    if (is_front_page && file.is_among_records && !(has_status && decides)) || lists_records {
        return Err("it is an index, not a decision".into());
    }
    let in_series =
        id.and_then(|id| id.series.as_deref()).is_some_and(|series| SERIES.occurs_in(&words(series)));
    let is_filed = file.is_among_records && (id.is_some() || file.date.is_some());
    let argues = [Role::Context, Role::Options, Role::Alternatives, Role::Consequences, Role::Rationale]
        .into_iter()
        .any(|role| outline.has(role));
    let is_padded = id.is_some() && file.stem.starts_with("00");
    let is_proposal = outline.has(Role::Summary)
        && (outline.has(Role::Motivation) || (is_padded && outline.fields(Role::OtherDate).next().is_some()));
    let is_decision = if is_front_page {
        has_status && decides
    } else {
        has_status
            || in_series
            || is_filed
            || is_proposal
            || (decides && (argues || id.is_some() || file.is_among_records))
    };
    Ok(if is_decision { Kind::Decision } else { Kind::Note })
}

/// A decision about templates is no template, so the word alone is not enough.
fn is_template(outline: &Outline, file: &FileName, id: Option<&Id>, status: Option<&Status>) -> bool {
    let only_says_template = |name: &str| {
        let name = words(name);
        TEMPLATE.occurs_in(&name) && GENERIC.skip(TEMPLATE.skip(GENERIC.skip(&name))).is_empty()
    };
    let title = outline.title.as_deref().unwrap_or_default();
    let has_real_number = id.is_some_and(|id| id.number > 0) || file.date.is_some();
    let is_filled = status.is_some_and(|status| status.state.is_some());
    let is_unfilled = status.is_some_and(|status| status.is_unfilled);
    let is_blank = name::is_placeholder(title) || only_says_template(title);
    let is_called_template = TEMPLATE.occurs_in(&words(&file.stem));
    if has_real_number {
        (only_says_template(&file.subject) && (is_blank || !is_filled)) || (is_blank && is_unfilled)
    } else {
        only_says_template(&file.subject) || is_blank || (is_called_template && is_unfilled)
    }
}

fn is_mostly_links(outline: &Outline) -> bool {
    let blocks = || outline.lead.iter().chain(&outline.body).filter(|block| block.level().is_none());
    let listed =
        blocks().filter(|block| matches!(block.shape, Shape::Item(_) | Shape::Row)).filter(|block| {
            inline::links(&block.text()).any(|link| {
                !link.target.contains("://")
                    && matches!(Format::of(Path::new(link.target)), Some(Format::Page(_) | Format::Rows))
            })
        });
    let listed = listed.count();
    listed >= 3 && listed * 2 > blocks().count()
}
