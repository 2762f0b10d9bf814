//! Header fields, as lines or as a table.

use crate::markup::{Block, Shape, inline};
use crate::pattern;
use crate::words::sections::{Role, role};
use crate::words::statuses::{RELATIONS, STATUSES};
use crate::words::{head, part, words};

/// A status section can run on for pages, and only its start is the status.
const MAX_VALUE_BYTES: usize = 4000;

/// A name and its value, from front matter, a `Name: value` line, a table or a short section.
pub struct Field {
    pub name: String,
    pub role: Option<Role>,
    /// With links. A blank line parts the blocks of a section.
    pub value: String,
    pub line: usize,
    pub is_front_matter: bool,
}

impl Field {
    pub fn new(name: &str, value: &str, line: usize) -> Self {
        let (name, value) = (inline::plain(name), head(value.trim(), MAX_VALUE_BYTES).to_owned());
        Self { role: role(&name), name, value, line, is_front_matter: false }
    }

    pub fn plain(&self) -> String {
        inline::plain(&self.value)
    }
}

pub fn is_relation(name: &str) -> bool {
    name.len() < 40 && RELATIONS.exact(&words(name)).is_some()
}

/// The `Name: value` pairs in a block, one or several to a line.
pub fn line_fields(block: &Block) -> Vec<Field> {
    let text = block.text();
    let text = head(&text, 4 * MAX_VALUE_BYTES);
    // Some series fence their header; any other code is an example.
    let is_header = block.line <= 3 && pattern!(r"(?im)^\s*title:").is_match(text);
    if block.shape == Shape::Unticked || (block.shape == Shape::Code && !is_header) {
        return Vec::new();
    }
    let label =
        pattern!(r"(?m)(?:^|\s[·•|]\s|\s{2,}|\.\s)[ \t]*([^\s:：·•|][^:：·•|.,;\n]{0,32})(?:[:：][ \t]*|\t)");
    let masked = inline::masked(text);
    let labels: Vec<_> = label
        .captures_iter(&masked)
        .filter_map(|found| Some((found.get(0)?.range(), found.get(1)?.range())))
        .filter(|(whole, name)| {
            let (name, starts_line) = (
                part(&masked, name.clone()),
                name.start == 0 || part(&masked, ..name.start).trim_end_matches(' ').ends_with('\n'),
            );
            let is_known = role(name).is_some() || is_relation(name);
            let is_history =
                STATUSES.occurs_in(&words(name)) || name.starts_with(|c: char| c.is_ascii_digit());
            let is_parted = starts_line || part(&masked, whole.clone()).contains(['·', '•', '|']);
            let is_url = part(&masked, whole.end..).starts_with("//");
            is_known || (is_parted && !is_url && !is_history && name.split(' ').count() <= 3)
        })
        .collect();
    let mut fields = Vec::new();
    for (index, (whole, name)) in labels.iter().enumerate() {
        let end = labels.get(index + 1).map_or(text.len(), |(next, _)| next.start);
        let line = block.line + part(text, ..name.start).matches('\n').count();
        fields.push(Field::new(part(text, name.clone()), part(text, whole.end..end), line));
    }
    if let Some(field) = fields.first().filter(|_| labels[0].0.start > 0) {
        // Prose with a colon further on is not a header, unless the label is one of ours.
        if field.role.is_none() && fields.len() == 1 {
            fields.clear();
        }
    }
    // `Date 1 May 2024` and `Status - Accepted`, with no colon.
    if let Some((name, value)) = text.split_once(' ').filter(|_| fields.is_empty() && text.len() < 40) {
        let field = Field::new(name, value.trim_start_matches(['-', '–', '—', '=']), block.line);
        let is_status = field.role == Some(Role::Status) && STATUSES.leading(&words(value)).is_some();
        fields.extend((is_status || field.role == Some(Role::Date)).then_some(field));
    }
    fields
}

/// A table with names down its first column, or across the top of one row of values.
pub fn table_fields(rows: &[Block]) -> Vec<Field> {
    let texts: Vec<_> = rows.iter().map(Block::text).collect();
    let cells: Vec<Vec<&str>> = texts.iter().map(|text| text.split('\t').collect()).collect();
    let is_name = |cell: &&&str| role(cell).is_some() || is_relation(cell);
    let is_across = cells[0].iter().skip(1).any(|cell| is_name(&cell) && !STATUSES.occurs_in(&words(cell)))
        || (cells[0].len() > 2 && cells[0].iter().any(|cell| is_name(&cell)));
    match cells.as_slice() {
        [names, values] if is_across => {
            names.iter().zip(values).map(|(name, value)| Field::new(name, value, rows[1].line)).collect()
        }
        [names, entries @ ..] if is_across => {
            // Dated statuses are this record's history; with a column of records they are an index.
            let roles: Vec<Role> = names.iter().filter_map(|name| role(name)).collect();
            let is_history = matches!(roles[..], [Role::Status, Role::Date] | [Role::Date, Role::Status])
                && texts.iter().all(|text| inline::links(text).next().is_none())
                && names.first().is_some_and(|name| role(name).is_some());
            let history = || entries.iter().map(|cells| cells.join("\t")).collect::<Vec<_>>().join("\n\n");
            Vec::from_iter(is_history.then(|| Field::new("status", &history(), rows[1].line)))
        }
        _ => rows
            .iter()
            .zip(&cells)
            .filter_map(|(row, cells)| {
                Some(Field::new(cells.first()?.trim_end_matches([':', ' ']), cells.get(1)?, row.line))
            })
            .collect(),
    }
}
