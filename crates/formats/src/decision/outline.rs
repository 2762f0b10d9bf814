//! A document's title, header fields and sections, in whichever way they are laid out.

use std::borrow::Cow;

use memcourt_core::State;

use super::field::{Field, is_relation, line_fields, table_fields};
use super::notice;
use crate::markup::{Block, Document, Shape, inline};
use crate::words::sections::{ROLES, Role, role};
use crate::words::words;

/// No header is longer than this.
const MAX_HEADER_BLOCKS: usize = 60;

pub struct Section<'a> {
    pub level: usize,
    /// All that is under the heading, subsections included.
    pub blocks: Cow<'a, [Block]>,
}

pub struct Outline {
    pub title: Option<String>,
    pub fields: Vec<Field>,
    /// The blocks before the first section that are neither title nor fields.
    pub lead: Vec<Block>,
    /// From the first section on.
    pub body: Vec<Block>,
    /// A heading at the top which says that the record no longer holds.
    pub notice: Option<(State, Block)>,
    /// The index in `body` and the role of each heading that has one.
    headings: Vec<(usize, Role)>,
}

impl Outline {
    pub fn new(document: Document) -> Self {
        let entries = document.front_matter.iter();
        let fields = entries.map(|entry| Field {
            is_front_matter: true,
            ..Field::new(&entry.name, &entry.value, entry.line)
        });
        let mut outline = Self {
            title: None,
            fields: fields.collect(),
            lead: Vec::new(),
            body: Vec::new(),
            headings: Vec::new(),
            notice: None,
        };
        let mut blocks = promote_labels(document.blocks);
        // A notice is given a heading so that it is seen, and is neither the title nor a section.
        for block in blocks.iter_mut().filter(|block| block.level().is_some()).take(2) {
            let heading = block.plain();
            let state = notice::in_heading(&heading).filter(|_| outline.notice.is_none() && block.line < 30);
            outline.notice = outline.notice.take().or(state.map(|state| (state, block.clone())));
            if role(&heading).is_some() && state.is_none() {
                break;
            }
        }
        let notice = outline.notice.as_ref().map(|(_, heading)| heading.line);
        let is_notice = |block: &Block| Some(block.line) == notice;
        let first_heading = match blocks.iter().position(|block| block.level().is_some()) {
            Some(at) if is_notice(&blocks[at]) => {
                blocks.iter().position(|block| block.level() == Some(1) && !is_notice(block))
            }
            first => first,
        };
        let has_title_header = blocks.first().is_some_and(|block| {
            block.level().is_none() && line_fields(block).iter().any(|field| field.role == Some(Role::Title))
        });
        let title = first_heading.filter(|&at| !has_title_header && is_title(&blocks, at));
        let heading = title.map(|at| blocks.remove(at).plain());
        let body_start = blocks.iter().position(|block| block.level().is_some()).unwrap_or(blocks.len());
        outline.body = blocks.split_off(body_start);
        outline.lead = outline.take_fields(&blocks);
        outline.read_headings();
        let stated = outline.fields(Role::Title).map(Field::plain).next();
        outline.title = stated.or(heading).or_else(|| outline.take_first_line());
        outline
    }

    pub fn fields(&self, role: Role) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.role == Some(role) && !field.value.is_empty())
    }

    pub fn front_matter(&self, role: Role) -> Option<&Field> {
        self.fields(role).find(|field| field.is_front_matter)
    }

    /// The outermost section with this role; of several, the first.
    pub fn section(&self, role: Role) -> Option<Section<'_>> {
        self.sections(role).min_by_key(|section| section.level)
    }

    pub fn sections(&self, role: Role) -> impl Iterator<Item = Section<'_>> {
        let headings = self.headings.iter().filter(move |&&(_, found)| found == role).take(20);
        headings.map(|&(at, _)| section_at(&self.body, at))
    }

    pub fn has(&self, role: Role) -> bool {
        self.headings.iter().any(|&(_, found)| found == role)
    }

    /// Moves the fields among `blocks` into the outline, and returns the rest.
    fn take_fields(&mut self, blocks: &[Block]) -> Vec<Block> {
        let (header, beyond) = blocks.split_at(blocks.len().min(MAX_HEADER_BLOCKS));
        let mut rest = Vec::new();
        for run in
            header.chunk_by(|a, b| (a.shape == Shape::Row && b.shape == Shape::Row) || is_value_of(a, b))
        {
            let mut fields =
                if run[0].shape == Shape::Row { table_fields(run) } else { line_fields(&run[0]) };
            if let Some(field) = fields.last_mut().filter(|_| run[0].shape != Shape::Row && run.len() > 1) {
                field.value = joined(&run[1..]);
            }
            let is_prose = fields.iter().all(|field| field.role.is_none() && field.value.len() > 80);
            if is_prose || run[0].shape == Shape::Aside {
                rest.extend_from_slice(run);
            }
            self.fields.extend(fields);
        }
        rest.extend_from_slice(beyond);
        rest
    }

    fn read_headings(&mut self) {
        let body = std::mem::take(&mut self.body);
        // The level of the main sections, which a stray heading further up does not change.
        let levels = |is_main: fn(&Block) -> bool| {
            body.iter()
                .filter(|block| block.level().is_some() && is_main(block))
                .filter_map(Block::level)
                .min()
        };
        let top =
            levels(|block| role(block.opening()).is_some()).or_else(|| levels(|_| true)).unwrap_or_default();
        // In a handbook or a list of characters, a section's status is about that section.
        let headings = || body.iter().filter(|block| block.level().is_some());
        let is_one_subject = headings().any(|heading| {
            role(heading.opening()).is_some_and(|role| role.is_prose() || role == Role::Proposal)
        }) || headings().filter(|heading| role(heading.opening()).is_none()).count() < 2;
        let outermost = headings().filter_map(Block::level).min();
        // The role of the top-level section that is open.
        let mut within = None;
        for (at, block) in body.iter().enumerate().filter(|(_, block)| block.level().is_some()) {
            let heading = block.plain();
            let name = heading.split([':', '：']).next().unwrap_or_default();
            let found = role(name);
            self.headings.extend(found.map(|role| (at, role)));
            let own = || {
                let section = section_at(&body, at).blocks;
                let end = section.iter().position(|block| block.level().is_some()).unwrap_or(section.len());
                section[..end.min(MAX_HEADER_BLOCKS)].to_vec()
            };
            let is_top = block.level() <= if is_one_subject { Some(top) } else { outermost };
            within = if is_top { found } else { within };
            // Further down, `Status` is that of an option or a task, not of the record.
            let is_own = is_top
                || matches!(within, Some(Role::Decision | Role::Metadata)) && block.level() == Some(top + 1)
                || (within.is_none() && at < 12 && is_one_subject);
            let is_field = is_own
                && (matches!(found, Some(Role::Status | Role::Date | Role::Title)) || is_relation(name));
            if is_field {
                self.fields.push(Field::new(name, &joined(&own()), block.line));
            }
            if found == Some(Role::Metadata)
                || (is_field && found == Some(Role::Status))
                || (at == 0 && found.is_none() && is_one_subject)
            {
                self.take_fields(&own());
            }
        }
        // Some templates put the header at the foot of the page.
        let ends_on_top = is_one_subject && body.iter().rev().find_map(Block::level) <= Some(top);
        if let Some(block) = body.last().filter(|block| ends_on_top && block.shape == Shape::Paragraph) {
            let fields = line_fields(block).into_iter();
            self.fields.extend(fields.filter(|field| matches!(field.role, Some(Role::Status | Role::Date))));
        }
        self.body = body;
    }

    /// In plain text, a short first line that is not a sentence is the title.
    fn take_first_line(&mut self) -> Option<String> {
        let first = self.lead.first().filter(|block| block.shape == Shape::Paragraph && block.line <= 3)?;
        let text = first.text().into_owned();
        let (line, rest) = text.split_once('\n').unwrap_or((&text, ""));
        let is_title = line.len() <= 120
            && !line.ends_with(['.', ',', ':', '。'])
            && !rest.starts_with(char::is_lowercase);
        is_title.then(|| {
            self.lead.remove(0);
            inline::plain(line)
        })
    }
}

/// The section under the heading at `at`. In `Decision: use a queue`, it starts after the colon.
pub fn section_at(blocks: &[Block], at: usize) -> Section<'_> {
    let (heading, rest) = (&blocks[at], &blocks[at + 1..]);
    let level = heading.level().unwrap_or_default();
    let end = rest.iter().position(|block| block.level().is_some_and(|other| other <= level));
    let mut blocks = Cow::Borrowed(&rest[..end.unwrap_or(rest.len())]);
    if let Some((name, text)) = heading.text().split_once([':', '：'])
        && !text.trim().is_empty()
        && (role(name).is_some() || is_relation(name))
    {
        blocks.to_mut().insert(0, Block::new(Shape::Paragraph, heading.line, text.trim()));
    }
    Section { level, blocks }
}

fn is_title(blocks: &[Block], at: usize) -> bool {
    let heading = blocks[at].plain();
    let is_section =
        role(&heading).is_some_and(|role| !heading.contains([':', '：']) || role == Role::Status);
    let is_alone_on_top =
        blocks[at + 1..].iter().filter_map(Block::level).all(|level| Some(level) > blocks[at].level());
    let is_only_a_name = ROLES.exact(&words(&heading)).is_some();
    !is_section || (is_alone_on_top && !is_only_a_name && blocks[at].level() == Some(1))
}

/// `Status:` on its own, with its value as the list below it.
fn is_value_of(label: &Block, next: &Block) -> bool {
    let depth = |block: &Block| match block.shape {
        Shape::Item(depth) => depth,
        Shape::Unticked => usize::MAX,
        _ => 0,
    };
    let is_label = label.opening().trim_end_matches(['*', ' ']).ends_with(':');
    (is_label && depth(next) > depth(label)) || (depth(label) > 1 && depth(next) > 1)
}

fn joined(blocks: &[Block]) -> String {
    let shown = blocks.iter().filter(|block| !matches!(block.shape, Shape::Code | Shape::Unticked));
    let text = shown.map(Block::text).collect::<Vec<_>>().join("\n\n");
    // A check list with nothing ticked is a status that was never filled in, not a missing one.
    if text.is_empty() && blocks.iter().any(|block| block.shape == Shape::Unticked) {
        inline::STRUCK.into()
    } else {
        text
    }
}

/// In a document without section headings, makes headings of labels such as `**Decision:**`.
fn promote_labels(blocks: Vec<Block>) -> Vec<Block> {
    let has_sections = blocks
        .iter()
        .filter(|block| block.level().is_some())
        .skip(1)
        .any(|block| role(&block.plain()).is_some());
    if has_sections {
        return blocks;
    }
    let (mut promoted, mut is_in_section) = (Vec::new(), false);
    for block in blocks {
        if !matches!(block.shape, Shape::Paragraph | Shape::Item(1)) {
            promoted.push(block);
            continue;
        }
        let text = block.text().into_owned();
        let mut pending = (block.shape, block.line, String::new());
        for (number, line) in (block.line..).zip(text.lines()) {
            let (name, value) = line.split_once([':', '：']).unwrap_or((line, ""));
            let opens_section = match (name.len() < 60).then(|| ROLES.exact(&words(name))).flatten() {
                Some(Role::Status | Role::Date) => name == line || is_in_section,
                Some(role) => role.is_prose(),
                None => false,
            };
            if opens_section && !name.starts_with(char::is_lowercase) {
                let (shape, start, text) =
                    std::mem::replace(&mut pending, (Shape::Paragraph, number, value.trim().into()));
                promoted.extend((!text.is_empty()).then(|| Block::new(shape, start, text)));
                promoted.push(Block::new(Shape::Heading(LABEL_LEVEL), number, name));
                is_in_section = true;
            } else {
                pending.2.extend([if pending.2.is_empty() { "" } else { "\n" }, line]);
            }
        }
        promoted.extend((!pending.2.is_empty()).then(|| Block::new(pending.0, pending.1, pending.2)));
    }
    promoted
}

const LABEL_LEVEL: usize = 2;
