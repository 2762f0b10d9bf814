//! Reads a document as a tree of sections, and finds the entries of a log in it.

use std::ops::Range;

use memcourt_core::State;

use super::layout::{Layout, Piece, PieceKind};
use super::signs::{self, bold_lead, label_of, split_id, unmarked};
use crate::decision::{name, remark};
use crate::rows::table;
use crate::words::sections::{Role, role};
use crate::words::tables::SERIES;
use crate::words::{part, words};
use crate::{ReadOptions, date, pattern};

/// A section's labels are among its first lines.
const LINES_READ: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// With its place among the headings.
    Section(usize),
    /// A list item, a paragraph or a line.
    Statement,
    /// With its place among the tables.
    Table(usize),
}

pub struct Entry {
    pub form: Form,
    pub span: Range<usize>,
    pub above: Above,
}

/// What the headings above an entry say of it. The nearest comes first.
#[derive(Clone, Default)]
pub struct Above {
    /// They say that decisions follow. Otherwise an entry must show by itself that it is one.
    pub is_log: bool,
    pub subject: Option<String>,
    /// The heading that holds a date.
    pub dated: Option<usize>,
    pub state: Option<State>,
}

#[derive(Default)]
struct Node {
    heading: Option<usize>,
    /// The text directly under the heading.
    own: Range<usize>,
    end: usize,
    children: Vec<Node>,
    /// The roles of its labels and its subsections.
    roles: Vec<Role>,
}

struct Finder<'a> {
    layout: &'a Layout<'a>,
    options: ReadOptions<'a>,
    found: Vec<Entry>,
}

pub fn entries<'a>(layout: &'a Layout<'a>, above: Above, options: ReadOptions<'a>) -> Vec<Entry> {
    let mut finder = Finder { layout, options, found: Vec::new() };
    let first = layout.headings.first().map_or(layout.text.len(), |heading| heading.span.start);
    let mut root = finder.node(None, layout.start..first, &mut 0);
    // What stands above a title belongs to no section.
    if root.children.len() == 1 && layout.headings[0].level == 1 {
        root = root.children.remove(0);
    }
    finder.within(&root, &above, true);
    finder.found
}

impl Finder<'_> {
    fn node(&self, heading: Option<usize>, own: Range<usize>, next: &mut usize) -> Node {
        let headings = &self.layout.headings;
        let mut children = Vec::new();
        while let Some(child) =
            headings.get(*next).filter(|child| heading.is_none_or(|at| child.level > headings[at].level))
        {
            let at = std::mem::replace(next, *next + 1);
            children.push(self.node(Some(at), child.span.end..self.layout.own_end(at), next));
        }
        let pieces = self.layout.pieces_in(&own).iter();
        // An item's further lines are about that item.
        let lines = pieces.flat_map(|piece| {
            self.layout.written(&piece.span).lines().take(if piece.kind == PieceKind::Item {
                1
            } else {
                LINES_READ
            })
        });
        let labels = lines.take(LINES_READ).filter_map(label_of);
        let roles = labels.chain(children.iter().filter_map(|child| self.role_of(child))).collect();
        Node {
            heading,
            end: headings.get(*next).map_or(self.layout.text.len(), |next| next.span.start),
            own,
            children,
            roles,
        }
    }

    fn title(&self, node: &Node) -> &str {
        node.heading.map_or("", |at| &self.layout.headings[at].text)
    }

    /// The part that a section plays in an entry. `Decision 3: …` is an entry, and `Decisions` holds them.
    fn role_of(&self, node: &Node) -> Option<Role> {
        let title = self.title(node);
        role(title).filter(|_| {
            !title.contains([':', '：']) && split_id(title).is_none() && !signs::names_a_log(title)
        })
    }

    /// Whether the section shows by itself that it is one decision.
    fn is_entry(&self, node: &Node, is_log: bool) -> bool {
        let title = self.title(node);
        let count = |wanted| node.roles.iter().filter(|role| **role == wanted).count();
        let (remarked, has_status) = (remark::read(title), count(Role::Status) > 0);
        let id = split_id(&remarked.rest).map(|(id, _)| id);
        if self.role_of(node).is_some() || (count(Role::Decision) > 1 && id.is_none()) {
            return false;
        }
        let decides = count(Role::Decision) > 0;
        if !is_log {
            let in_series =
                id.and_then(|id| id.series).is_some_and(|series| SERIES.occurs_in(&words(&series)));
            return [has_status, decides, in_series].iter().filter(|sign| **sign).count() >= 2;
        }
        let is_group = signs::state_of_group(title).is_some();
        let is_tagged = remarked.status.is_some() && !signs::names_a_log(title);
        id.is_some()
            || (!is_group
                && (decides || count(Role::Status) == 1 || count(Role::Rationale) == 1 || is_tagged))
    }

    fn holds_entries(&self, node: &Node, is_log: bool) -> bool {
        let has_id = |node: &Node| split_id(self.title(node)).is_some();
        let is_apart = |child: &&Node| self.role_of(child).is_none() && (has_id(child) || !has_id(node));
        node.children
            .iter()
            .filter(is_apart)
            .any(|child| self.is_entry(child, is_log) || self.holds_entries(child, is_log))
    }

    fn visit(&mut self, node: &Node, above: &Above) {
        let title = self.title(node).to_owned();
        if self.is_entry(node, above.is_log) && !name::is_placeholder(&title) && !title.contains("YYYY") {
            if !self.holds_entries(node, above.is_log) {
                return self.push_section(node, node.end, above);
            }
        } else if signs::is_aside(&title) && !self.holds_entries(node, false) || name::is_placeholder(&title)
        {
            return;
        }
        let remarked = remark::read(&title);
        let state = signs::state_of_group(&title);
        let is_group = state.is_some() || signs::names_a_log(&title);
        let subject = Some(super::entry::undated(&remarked.rest))
            .filter(|subject| !is_group && subject.contains(char::is_alphabetic));
        let below = Above {
            is_log: above.is_log || (signs::names_a_log(&title) && title.split(' ').count() <= 4),
            subject: subject.or_else(|| above.subject.clone()),
            dated: node.heading.filter(|_| date::find(&title).is_some()).or(above.dated),
            state: state.or(remarked.status.map(|(state, _)| state)).or(above.state),
        };
        let pieces = self.layout.pieces_in(&node.own);
        let is_prose =
            above.is_log && !is_group && !pieces.is_empty() && self.parts_of(node, &below, false).is_empty();
        let has_only_its_own_sections = node.children.iter().all(|child| self.role_of(child).is_some());
        if has_only_its_own_sections && (is_prose || (above.is_log && !is_group && !node.children.is_empty()))
        {
            return self.push_section(node, node.end, above);
        }
        if is_prose && !self.holds_entries(node, true) {
            self.push_section(node, node.own.end, above);
        }
        self.within(node, &below, false);
    }

    fn within(&mut self, node: &Node, above: &Above, is_top: bool) {
        let parts = self.parts_of(node, above, is_top);
        self.found.extend(parts.into_iter().map(|(form, span)| Entry { form, span, above: above.clone() }));
        // In a meeting's notes that have a section of decisions, the other sections hold none.
        let is_decisions = |finder: &Self, child: &Node| signs::names_a_log(finder.title(child));
        let has_own_log = !is_top && node.children.iter().any(|child| is_decisions(self, child));
        for child in &node.children {
            let is_log = above.is_log
                && (!has_own_log
                    || is_decisions(self, child)
                    || signs::state_of_group(self.title(child)).is_some());
            self.visit(child, &Above { is_log, ..above.clone() });
        }
    }

    fn push_section(&mut self, node: &Node, end: usize, above: &Above) {
        let Some(at) = node.heading else { return };
        let start = self.layout.headings[at].span.start;
        // The rule between two entries belongs to neither.
        let written = part(self.layout.text, start..end).trim_end().trim_end_matches("\n---").trim_end();
        self.found.push(Entry {
            form: Form::Section(at),
            span: start..start + written.len(),
            above: above.clone(),
        });
    }

    /// The tables and statements directly under a heading that are entries.
    fn parts_of(&self, node: &Node, above: &Above, is_top: bool) -> Vec<(Form, Range<usize>)> {
        let pieces = self.split_into_lines(self.layout.pieces_in(&node.own));
        let said = |piece: &Piece| unmarked(self.layout.written(&piece.span));
        let of_kind = |kind| pieces.iter().filter(move |piece| piece.kind == kind);
        let bytes = |kind| of_kind(kind).map(|piece| piece.span.len()).sum::<usize>();
        let is_bold = |piece: &Piece| bold_lead(said(piece)).is_some() && label_of(said(piece)).is_none();
        let is_mostly_bold = |kind| {
            let bold = of_kind(kind).filter(|piece| is_bold(piece)).count();
            bold >= 2 && bold * 2 > of_kind(kind).count()
        };
        let decisions = node.roles.iter().filter(|role| **role == Role::Decision).count();
        let is_argued = !is_top && node.roles.iter().any(|role| role.is_prose());
        // What comes before the sections is about the log.
        let may_list = above.is_log && !is_argued && (!is_top || node.children.is_empty());
        let title = self.title(node);
        let is_group = is_top || signs::names_a_log(title) || signs::state_of_group(title).is_some();
        let is_one_point = date::find(title).is_some() || name::split_title(title, None).0.is_some();
        let lists_items = may_list
            && (is_group
                || pieces.first().is_some_and(|first| first.kind == PieceKind::Item)
                || (is_mostly_bold(PieceKind::Item)
                    && bytes(PieceKind::Item) > 2 * bytes(PieceKind::Paragraph)));
        let lists_paragraphs =
            may_list && (is_group || !is_one_point) && is_mostly_bold(PieceKind::Paragraph);

        let mut parts: Vec<(Form, Range<usize>)> = Vec::new();
        // The kind of the piece that began the last entry, while others can still continue it.
        let mut open = None;
        for piece in &pieces {
            let said = said(piece);
            if let PieceKind::Table(at) = piece.kind {
                let is_entries = table::is_of_decisions(&self.layout.tables[at], above.is_log, self.options)
                    && !self.is_index(piece, at);
                parts.extend(is_entries.then(|| (Form::Table(at), piece.span.clone())));
                open = None;
                continue;
            }
            let is_labelled = decisions > 1 && label_of(said) == Some(Role::Decision);
            let is_evident = signs::is_y_statement(said)
                || (above.is_log
                    && !is_argued
                    && (signs::starts_with_date(said) || split_id(said).is_some()))
                || (above.is_log && is_labelled);
            let continues = label_of(said).is_some()
                || (open == Some(PieceKind::Paragraph) && piece.kind == PieceKind::Item);
            let is_listed =
                if piece.kind == PieceKind::Item { lists_items } else { lists_paragraphs && is_bold(piece) };
            let is_only_a_link =
                pattern!(r"^[^\[]{0,16}(?:\[[^\]]*\]\([^)]*\)|\[\[[^\]]*\]\]).{0,24}$").is_match(said);
            if !is_only_a_link
                && said.contains(char::is_alphabetic)
                && (is_evident || (is_listed && !continues))
            {
                parts.push((Form::Statement, piece.span.clone()));
                open = Some(piece.kind);
            } else if let Some((_, span)) = parts.last_mut().filter(|_| open.is_some() && continues) {
                span.end = piece.span.end;
            } else {
                open = None;
            }
        }
        parts
    }

    /// A table of links to records, or of the IDs of the sections below it.
    fn is_index(&self, table: &Piece, at: usize) -> bool {
        let links = pattern!(r"\.(?:md|adoc|rst)[)#]|\]\(#|\[\[");
        let starts = self
            .layout
            .written(&table.span)
            .lines()
            .map(|row| row.splitn(4, '|').take(3).collect::<String>());
        let rows = &self.layout.tables[at];
        let first = rows.get(1).and_then(|(_, cells)| cells.first()).map_or("", String::as_str);
        let id = |text: &str| split_id(text).map(|(id, _)| id).or_else(|| name::split_title(text, None).0);
        let is_repeated = |heading: &str| {
            id(first).zip(id(heading)).is_some_and(|(row, section)| {
                row.number == section.number
                    && (row.series == section.series || (row.series.is_none() && first.starts_with('0')))
            })
        };
        let is_mostly_links = starts.filter(|start| links.is_match(start)).count() * 2 >= rows.len();
        is_mostly_links
            || (id(first).is_some() && self.layout.headings.iter().any(|heading| is_repeated(&heading.text)))
    }

    /// Lines that each start with a date or an ID are one paragraph to Markdown, and a list to their writer.
    fn split_into_lines(&self, pieces: &[Piece]) -> Vec<Piece> {
        let mut split = Vec::new();
        for piece in pieces {
            let mut start = piece.span.start;
            split.push(piece.clone());
            for line in part(self.layout.text, piece.span.clone()).split_inclusive('\n') {
                let opens = |line| signs::starts_with_date(line) || split_id(line).is_some();
                if start > piece.span.start
                    && piece.kind == PieceKind::Paragraph
                    && opens(self.layout.written(&piece.span))
                    && opens(line)
                {
                    split.last_mut().into_iter().for_each(|last: &mut Piece| last.span.end = start);
                    split.push(Piece { kind: piece.kind, span: start..piece.span.end });
                }
                start += line.len();
            }
        }
        split
    }
}
