//! Lays out the drawing of a card's relations. Time runs left to right, what governs is above, and
//! what lost or follows from the card is below.

use std::collections::BTreeSet;

use memcourt_core::{Card, CardId, CardView, Cards, LinkType, Lookup, State};
use memcourt_service::{ReadView, Result};

use super::card_words::{Shown, Standing};
use super::language::t;
use super::words::{self, Labelled};
use jiff::civil::Date;
use memcourt_core::view::ViewContext;

pub const NODE_WIDTH: i32 = 184;
pub const NODE_HEIGHT: i32 = 104;
const COLUMN: i32 = NODE_WIDTH + 88;
const STACKED: i32 = NODE_HEIGHT + 14;
const ROW_GAP: i32 = 64;
const BESIDE: i32 = NODE_WIDTH + 20;
const MARGIN: i32 = 4;
const GENERATIONS: i32 = 3;
const MOST_IN_A_COLUMN: usize = 3;
const MOST_IN_A_ROW: usize = 4;

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<Edge>,
    /// Some relations were left out for room.
    pub is_cut: bool,
    seen: BTreeSet<CardId>,
}

pub struct GraphNode {
    /// `None` for an option that a record names as having lost.
    pub id: Option<CardId>,
    pub standing: Standing,
    pub label: String,
    pub x: i32,
    pub y: i32,
}

pub struct Edge {
    pub path: String,
    pub label: &'static str,
    /// The label stands beside the line, not above it.
    pub is_upright: bool,
    pub x: i32,
    pub y: i32,
}

/// A neighbour above or below: its edge's label, and whether the arrow points at the card.
type Neighbour = (GraphNode, &'static str, bool);

impl Graph {
    /// `None` for a card with no relations.
    pub fn around(view: &ReadView, card: &Card) -> Result<Option<Self>> {
        let mut graph = Self {
            nodes: vec![GraphNode::of(card, view.today())],
            seen: [card.id].into(),
            ..Self::default()
        };
        for direction in [-1, 1] {
            graph.add_lineage(view, card, direction)?;
        }
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (kind, label) in [
            (LinkType::GovernedBy, t("governs")),
            (LinkType::DerivedFrom, t("source of")),
            (LinkType::Amends, t("amended by")),
        ] {
            above.extend(
                graph
                    .fresh(named_by(view, card, kind)?)
                    .iter()
                    .map(|other| (GraphNode::of(other, view.today()), label, true)),
            );
            below.extend(
                graph
                    .fresh(naming(view, card, kind)?)
                    .iter()
                    .map(|other| (GraphNode::of(other, view.today()), label, false)),
            );
        }
        for kind in [LinkType::AlternativeTo, LinkType::ConflictsWith] {
            for other in graph.fresh(view.neighbours(card, kind, State::ALL, MOST_IN_A_ROW + 1)?) {
                let label = match (kind, card.state, other.state) {
                    (LinkType::ConflictsWith, ..) => t("conflicts with"),
                    (_, State::Current, State::Rejected) => t("chosen over"),
                    (_, State::Rejected, State::Current) => t("lost to"),
                    _ => t("alternative"),
                };
                below.push((GraphNode::of(&other, view.today()), label, false));
            }
        }
        below.extend(card.body.alternatives.iter().map(|lost| {
            let label = words::clipped(&lost.name, 90);
            (
                GraphNode {
                    id: None,
                    standing: (State::Rejected.as_str(), State::Rejected.label()),
                    label,
                    x: 0,
                    y: 0,
                },
                t("chosen over"),
                false,
            )
        }));
        let (top, bottom) = graph.extent(|node| node.y);
        graph.add_row(above, top - NODE_HEIGHT - ROW_GAP);
        graph.add_row(below, bottom + NODE_HEIGHT + ROW_GAP);
        Ok((graph.nodes.len() > 1).then_some(graph))
    }

    /// Left, top, width and height.
    pub fn bounds(&self) -> [i32; 4] {
        let ((left, right), (top, bottom)) = (self.extent(|node| node.x), self.extent(|node| node.y));
        [
            left - MARGIN,
            top - MARGIN,
            right - left + NODE_WIDTH + 2 * MARGIN,
            bottom - top + NODE_HEIGHT + 2 * MARGIN,
        ]
    }

    fn extent(&self, of: fn(&GraphNode) -> i32) -> (i32, i32) {
        self.nodes.iter().map(of).fold((0, 0), |(least, most), at| (least.min(at), most.max(at)))
    }

    fn fresh(&mut self, mut cards: Vec<Card>) -> Vec<Card> {
        cards.retain(|card| self.seen.insert(card.id));
        cards
    }

    fn add_lineage(&mut self, view: &ReadView, card: &Card, direction: i32) -> Result<()> {
        let mut generation = vec![(card.clone(), 0)];
        for depth in 1..=GENERATIONS + 1 {
            let mut next = Vec::new();
            for (known, y) in &generation {
                let follow = if direction < 0 { named_by } else { naming };
                let found = self.fresh(follow(view, known, LinkType::Supersedes)?);
                next.extend(found.into_iter().map(|other| (other, known.state, *y)));
            }
            let room = if depth > GENERATIONS { 0 } else { MOST_IN_A_COLUMN };
            self.is_cut |= next.len() > room;
            next.truncate(room);
            let (x, first_y) = (direction * depth * COLUMN, (1 - next.len() as i32) * STACKED / 2);
            generation.clear();
            for (place, (other, known_state, known_y)) in (0..).zip(next) {
                let y = first_y + place * STACKED;
                let (older, newer, newer_state) = match direction < 0 {
                    true => ((x, y), (x + COLUMN, known_y), known_state),
                    false => ((x - COLUMN, known_y), (x, y), other.state),
                };
                let label = match newer_state {
                    State::Rejected => t("kept over"),
                    state if state.is_pending() => t("contested by"),
                    _ => t("replaced by"),
                };
                self.edges.push(Edge::across(older, newer, label));
                self.nodes.push(GraphNode { x, y, ..GraphNode::of(&other, view.today()) });
                generation.push((other, y));
            }
        }
        Ok(())
    }

    fn add_row(&mut self, mut row: Vec<Neighbour>, y: i32) {
        self.is_cut |= row.len() > MOST_IN_A_ROW;
        row.truncate(MOST_IN_A_ROW);
        let first_x = (1 - row.len() as i32) * BESIDE / 2;
        for (place, (node, label, points_at_card)) in (0..).zip(row) {
            let x = first_x + place * BESIDE;
            let (upper, lower) = if points_at_card { ((x, y), (0, 0)) } else { ((0, 0), (x, y)) };
            self.edges.push(Edge::down(upper, lower, label, points_at_card));
            self.nodes.push(GraphNode { x, y, ..node });
        }
    }
}

impl GraphNode {
    fn of(card: &Card, today: Date) -> Self {
        let shown = CardView::stored(card);
        let label = words::clipped(shown.plain_gist(), 90);
        Self { id: Some(card.id), standing: shown.standing(today), label, x: 0, y: 0 }
    }
}

impl Edge {
    /// Between two nodes, each given by its top left corner.
    fn across(from: (i32, i32), to: (i32, i32), label: &'static str) -> Self {
        let (x1, y1, x2, y2) =
            (from.0 + NODE_WIDTH, from.1 + NODE_HEIGHT / 2, to.0 - 2, to.1 + NODE_HEIGHT / 2);
        let x = (x1 + x2) / 2;
        Self {
            path: format!("M{x1} {y1}C{x} {y1} {x} {y2} {x2} {y2}"),
            label,
            is_upright: false,
            x,
            y: (y1 + y2) / 2 - 8,
        }
    }

    /// The label goes by the neighbour's end, where the edges have fanned out.
    fn down(from: (i32, i32), to: (i32, i32), label: &'static str, from_neighbour: bool) -> Self {
        let (x1, y1, x2, y2) =
            (from.0 + NODE_WIDTH / 2, from.1 + NODE_HEIGHT, to.0 + NODE_WIDTH / 2, to.1 - 2);
        let (x, y, bend) = if from_neighbour { (x1, y1 + 22, y1 + 40) } else { (x2, y2 - 18, y2 - 42) };
        Self { path: format!("M{x1} {y1}V{bend}H{x2}V{y2}"), label, is_upright: true, x: x + 8, y }
    }
}

fn named_by(view: &ReadView, card: &Card, kind: LinkType) -> Result<Vec<Card>> {
    Ok(card.linked(kind).take(MOST_IN_A_ROW + 1).map(|id| view.require(id)).collect::<Result<_, _>>()?)
}

fn naming(view: &ReadView, card: &Card, kind: LinkType) -> Result<Vec<Card>> {
    Ok(view.load(&Lookup::LinksTo(kind, card.id), State::ALL, MOST_IN_A_ROW + 1)?)
}
