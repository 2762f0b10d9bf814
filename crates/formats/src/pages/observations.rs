//! A basic-memory note: a card for each `- [category] observation`, and one for the rest.

use memcourt_core::record::Record;
use memcourt_core::{FieldValue, Kind};

use super::File;
use crate::decision::{self, Hints, Page};
use crate::markup::Markup;
use crate::pattern;
use crate::words::part;

pub fn read(file: &mut File) -> Result<Vec<Page>, String> {
    let mut pages = Vec::new();
    for span in file.layout.items.clone() {
        let item = part(file.layout.text, span.clone()).trim();
        // One letter in brackets is a check box, and a bracket after them makes a link.
        let Some(found) = pattern!(r"(?s)^[-*+] +\[([^\[\]:]{2,40})\] +(.+)").captures(item) else {
            continue;
        };
        let Some(mut page) = file.parse("observation", &found[2], Kind::Note) else { continue };
        page.record = observation(&found[1], &found[2]);
        (page.identity.claims, page.warnings) = Default::default();
        let name = page.record.text.clone();
        pages.push(file.place(page, &name, span));
    }
    let hints = Hints { dates: file.options.dates, kind: None };
    let read = |hints| decision::read(&file.source.path, Markup::Markdown, file.rest(), hints);
    // Without its observations a note may be little more than links, but it is no index.
    let mut note = read(hints).or_else(|_| read(Hints { kind: Some(Kind::Note), ..hints }))?;
    (note.record.key, note.record.file) = (Some(file.source.key.clone()), Some(file.source.key.clone()));
    for Page { record, .. } in &mut pages {
        (record.state, record.date) = (note.record.state, note.record.date);
        record.title.clone_from(&note.record.title);
        record.source = Some(file.source.key.clone());
    }
    pages.insert(0, note);
    Ok(pages)
}

fn observation(category: &str, said: &str) -> Record {
    let period =
        pattern!(r"^@effective(?::([0-9-]{10})|[\[(]([0-9-]{10})?, ?([0-9-]{10})?([\])])) +").captures(said);
    let day = |group| period.as_ref()?.get(group)?.as_str().parse::<jiff::civil::Date>().ok();
    let ends_before = period.as_ref().and_then(|period| period.get(4)).is_some_and(|end| end.as_str() == ")");
    Record {
        kind: category.parse().ok().filter(|kind| *kind != Kind::Handoff).unwrap_or(Kind::Note),
        fields: [("category".to_owned(), FieldValue::Text(category.to_owned()))].into(),
        valid_from: day(1).or(day(2)),
        valid_until: day(3).and_then(|day| if ends_before { day.yesterday().ok() } else { Some(day) }),
        ..Record::new(part(said, period.as_ref().map_or(0, |period| period[0].len())..))
    }
}
