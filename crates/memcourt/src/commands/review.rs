use super::indexing;
use super::keys::one_of;
use clap::Args;
use console::Term;
use memcourt_core::{Action, CardView, EventId, Link, LinkType, Proposal, State, Verdict};
use memcourt_service::commands::with_commands;
use memcourt_service::{Affirm, Error, Proposed, Result, Ruling, Service, ShowReview, Submit, Undo, keys};

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::{self, counted};

/// Settle proposals, conflicts and stale cards; on a terminal, one key each
#[derive(Args)]
#[command(
    after_help = "Examples:\n  memcourt review\n  memcourt review --all --list\n  memcourt review --suggest"
)]
pub struct Review {
    /// Also handoffs, and agents' cards that nothing contests
    #[arg(long)]
    all: bool,
    /// Only list the queue, even on a terminal
    #[arg(long)]
    list: bool,
    /// Have the language model suggest how each pair in conflict stands
    #[arg(long, conflicts_with_all = ["all", "list"])]
    suggest: bool,
    /// With --suggest: accept every suggestion without asking
    #[arg(long, requires = "suggest")]
    accept: bool,
}

enum Item {
    Conflict(Vec<CardView>),
    Proposal(Box<Proposed>),
    Stale(Box<CardView>),
    Unconfirmed(Box<Proposed>),
}

/// How an item left the screen.
enum Outcome {
    /// By this event.
    Settled(EventId),
    Skipped,
    /// The person wants the choice before this one back.
    Undo,
    Quit,
}

/// What one key does.
struct KeyAction {
    key: char,
    label: String,
    /// `None` affirms, which reads the cited files at the moment of the choice.
    action: Option<Action>,
}

enum KeyPress<'a> {
    Chosen(&'a KeyAction),
    Skip,
    Undo,
    Quit,
}

impl Review {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service_with_model()?;
        indexing::start_in_background(context, &service);
        if self.suggest {
            return super::suggestions::run(context, &service, self.accept);
        }
        let look = || {
            context.call_on(&service, ShowReview { all: self.all, reversals: true, ..ShowReview::default() })
        };
        let review = look()?;
        let count = review.waiting;
        if self.list || count == 0 || !context.can_prompt() {
            service.note_shown(review.cards());
            context.out.show(&review, |page| {
                render::review::queue(page, &review);
                render::review::reversals(page, &review.reversals, self.all);
            })?;
            return Ok(Exit::Done);
        }
        let items = (review.conflicts.into_iter().map(Item::Conflict))
            .chain(review.proposed.into_iter().map(Box::new).map(Item::Proposal))
            .chain(review.stale.into_iter().map(Box::new).map(Item::Stale))
            .chain(review.unconfirmed.into_iter().map(Box::new).map(Item::Unconfirmed));
        let settled = go_through(context, &service, &Vec::from_iter(items))?;
        let left = look()?;
        let waiting = left.waiting;
        context.out.raw(b"\n")?;
        context.out.page(|page| {
            page.text(0, Tone::Strong, format_args!("{} settled, {waiting} left.", counted(settled, "item")));
            if settled > 0 {
                page.advice(0, "To take back the last choice", "memcourt undo");
            }
            render::review::footer(page, &left);
            render::review::reversals(page, &left.reversals, self.all);
        })?;
        Ok(Exit::Done)
    }
}

/// Says how many were settled.
fn go_through(context: &Context, service: &Service, items: &[Item]) -> CommandResult<usize> {
    let (mut at, mut settled) = (0, Vec::<(usize, EventId)>::new());
    loop {
        let outcome = match items.get(at).map(|item| item.refreshed(service)).transpose()? {
            Some(Some(item)) => settle(
                context,
                service,
                &item,
                &format!("{} of {}", at + 1, items.len()),
                !settled.is_empty(),
            )?,
            Some(None) => Outcome::Skipped,
            None => Outcome::Quit,
        };
        match outcome {
            Outcome::Settled(event) => settled.push((at, event)),
            Outcome::Skipped => {}
            Outcome::Quit => return Ok(settled.len()),
            Outcome::Undo => {
                let Some((place, event)) = settled.pop() else { continue };
                let undone =
                    context.call_on(service, Undo { event: Some(event.to_string()), ..Undo::default() });
                context.out.page(|page| match &undone {
                    Ok(ruling) => super::undo::render(page, "Took back", ruling),
                    Err(error) => page.text(0, Tone::Bad, with_commands(error)),
                })?;
                at = if undone.is_ok() { place } else { at };
                continue;
            }
        }
        at += 1;
    }
}

/// Shows one item and acts on one key.
fn settle(
    context: &Context,
    service: &Service,
    item: &Item,
    place: &str,
    can_undo: bool,
) -> CommandResult<Outcome> {
    let choices = item.choices();
    service.note_shown(item.cards());
    context.out.raw(b"\n")?;
    context.out.page(|page| {
        page.text(0, Tone::Faint, format_args!("── {place} ──"));
        item.render(page);
    })?;
    let mut reason = None;
    // A choice that fails leaves the item in view, since another may settle it.
    loop {
        let choice = match read_choice(context, &choices, &mut reason, can_undo)? {
            KeyPress::Chosen(choice) => choice,
            KeyPress::Skip => return Ok(Outcome::Skipped),
            KeyPress::Undo => return Ok(Outcome::Undo),
            KeyPress::Quit => return Ok(Outcome::Quit),
        };
        let affirm = Affirm { card: item.cards()[0].id.to_string(), ..Affirm::default() };
        let ruling = choice.action.clone().map_or_else(|| affirm.action(service), Ok).and_then(|action| {
            let why = reason.clone().unwrap_or_else(|| "Settled in review.".into());
            let saw = item.cards().iter().map(|card| (card.id, card.event)).collect();
            context.call_on(
                service,
                Submit(Proposal { saw, ..Proposal::new(keys::nonce()?, action, Some(why)) }),
            )
        });
        context.out.page(|page| match &ruling {
            Ok(ruling) => report(page, choice, ruling),
            Err(error) => page.text(0, Tone::Bad, with_commands(error)),
        })?;
        match ruling {
            Ok(ruling) if ruling.is_accepted() => return Ok(Outcome::Settled(ruling.record.event)),
            Ok(ruling) if !ruling.record.outdated.is_empty() => {
                return item
                    .refreshed(service)?
                    .map_or(Ok(Outcome::Skipped), |item| settle(context, service, &item, place, can_undo));
            }
            _ => {}
        }
    }
}

/// Offers the keys, and waits for one that means something.
fn read_choice<'a>(
    context: &Context,
    choices: &'a [KeyAction],
    reason: &mut Option<String>,
    can_undo: bool,
) -> CommandResult<KeyPress<'a>> {
    let keys = choices.iter().map(|choice| (choice.key, choice.label.as_str()));
    let keys = Vec::from_iter(
        keys.chain([('w', "say why first"), ('s', "skip")])
            .chain(can_undo.then_some(('u', "undo the last")))
            .chain([('q', "quit")]),
    );
    loop {
        match one_of(context, &keys)? {
            Some('s') => return Ok(KeyPress::Skip),
            Some('u') => return Ok(KeyPress::Undo),
            Some('w') => {
                context.out.raw(b"Why: ")?;
                let typed = Term::stdout()
                    .read_line()
                    .map_err(|error| Error::failed(format!("cannot read the keyboard: {error}")))?;
                *reason = Some(typed).filter(|why| !why.trim().is_empty());
            }
            key => {
                return Ok(choices
                    .iter()
                    .find(|choice| Some(choice.key) == key)
                    .map_or(KeyPress::Quit, KeyPress::Chosen));
            }
        }
    }
}

/// One line for a choice that went as asked, with the state in which it left each card.
fn report(page: &mut Page, choice: &KeyAction, ruling: &Ruling) {
    let record = &ruling.record;
    if let Some(error) = ruling.failure() {
        return page.text(0, Tone::Bad, with_commands(&error));
    }
    if record.verdict() != Some(Verdict::Commit) {
        return render::event::ruling(page, ruling);
    }
    let moved = record.changes.iter().filter(|change| {
        change.after.motion.is_none()
            && change.before.as_ref().is_none_or(|card| card.state != change.after.state)
    });
    let effects: String =
        moved.map(|change| format!(" · {} is {}", change.after.id, change.after.state)).collect();
    page.line(0, [Tone::Good.of(format_args!("✓ {}", choice.label)), Tone::Faint.of(effects)]);
}

impl Item {
    /// The item as it now stands, or `None` if settling an earlier one has settled it too.
    fn refreshed(&self, service: &Service) -> Result<Option<Self>> {
        let view = service.view()?;
        let mut current = view.briefs(&self.cards().iter().map(|card| card.id).collect::<Vec<_>>())?;
        current.retain(|card| card.state == State::Current);
        Ok(match self {
            Self::Conflict(_) => (current.len() > 1).then_some(Self::Conflict(current)),
            Self::Proposal(old) => Some(view.proposed(old.card.id)?)
                .filter(|new| new.card.state.is_pending())
                .map(Box::new)
                .map(Self::Proposal),
            Self::Stale(_) => current.pop().filter(|card| card.stale).map(|card| Self::Stale(card.into())),
            Self::Unconfirmed(old) => Some(view.proposed(old.card.id)?)
                .filter(|new| new.card.state == State::Current && new.card.unconfirmed)
                .map(Box::new)
                .map(Self::Unconfirmed),
        })
    }

    fn cards(&self) -> Vec<&CardView> {
        match self {
            Self::Conflict(sides) => sides.iter().collect(),
            Self::Proposal(proposed) | Self::Unconfirmed(proposed) => proposed.cards().collect(),
            Self::Stale(card) => vec![card],
        }
    }

    fn render(&self, page: &mut Page) {
        match self {
            Self::Conflict(sides) => (1..).zip(sides).for_each(|(number, side)| {
                render::review::side(page, &format!("Conflict: side {number}"), side)
            }),
            Self::Proposal(proposed) | Self::Unconfirmed(proposed) => {
                render::review::proposal(page, proposed)
            }
            Self::Stale(card) => render::review::side(page, "Stale", card),
        }
    }

    fn choices(&self) -> Vec<KeyAction> {
        let choice = |key, label: &str, action| KeyAction { key, label: label.to_owned(), action };
        let decide = |shown: &CardView| {
            let card = shown.id;
            // Beside a request to reject a card, a bare "reject" could mean either.
            let (yes, no) = match &shown.motion {
                Some(motion) => (format!("allow it to {}", motion.act), "refuse the request"),
                None => ("adopt".to_owned(), "reject"),
            };
            vec![
                choice('a', &yes, Some(Action::Adopt { card })),
                choice('r', no, Some(Action::Reject { card })),
            ]
        };
        match self {
            Self::Conflict(sides) => {
                let link = |card: &CardView, kind| {
                    let others = sides.iter().filter(|side| side.id != card.id);
                    Some(Action::Link {
                        card: card.id,
                        links: others.map(|side| Link { to: side.id, kind }).collect(),
                    })
                };
                let wins = ('1'..='9').zip(sides).map(|(key, side)| {
                    choice(key, &format!("side {key} holds"), link(side, LinkType::Supersedes))
                });
                let both = if sides.len() == 2 { "both hold" } else { "side 1 holds beside the rest" };
                wins.chain(sides.first().map(|first| choice('b', both, link(first, LinkType::Compatible))))
                    .collect()
            }
            Self::Proposal(proposed) | Self::Unconfirmed(proposed) => decide(&proposed.card),
            Self::Stale(card) => {
                vec![
                    choice(
                        'a',
                        if card.affirming_unlinks() {
                            "affirm, and unlink it from its source"
                        } else {
                            "affirm"
                        },
                        None,
                    ),
                    choice('r', "retire", Some(Action::Retire { card: card.id })),
                ]
            }
        }
    }
}
