//! The first page: where things stand.

use askama::Template;
use memcourt_core::history::EventView;
use memcourt_core::ledger::Act;
use memcourt_core::{Body, CardView, Cards, Lookup, State};
use memcourt_service::demo::{self, Step, Story};
use memcourt_service::{
    FindCards, FoundCards, ListEvents, ListSubjects, MemoryStatus, Result, Service, ShowReview, ShowStatus,
    SubjectList,
};

use super::for_templates::*;
use super::frame::{Frame, render};
use super::language::Language;
use super::review::ReviewItem;
use super::subjects;
use crate::problem::Reply;

const LISTED: usize = 4;
const SUBJECTS: usize = 8;
/// The latest changes are looked for among this many events.
const EVENTS_READ: usize = 16;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    frame: Frame,
    counts: MemoryStatus,
    /// The first few, and how many there are. `None` while they are being looked for.
    waiting: Option<(Vec<ReviewItem>, usize)>,
    open: FoundCards,
    changes: Vec<EventView>,
    subjects: SubjectList,
    stories: Vec<(Story, Vec<StoryStep>)>,
    lacks_models: bool,
}

struct StoryStep {
    narration: String,
    label: String,
    address: String,
}

pub async fn page(frame: Frame) -> Reply {
    let caller = &frame.caller;
    let waiting = async {
        // A branch is scanned afresh each time, which is left to its Review.
        if frame.is_on_a_branch() {
            return Ok(Some((Vec::new(), 0)));
        }
        let review =
            ShowReview { without_open_questions: true, limit: Some(LISTED), ..ShowReview::default() };
        let review = frame.unless_slow(review).await?;
        Reply::Ok(
            review
                .map(|review| (review.waiting, review))
                .map(|(all, review)| (ReviewItem::all_in(review).collect(), all)),
        )
    };
    let states = vec![State::Proposed, State::Reconsidering];
    let open =
        caller.call(FindCards { states, only_confirmed: true, places: 0..LISTED, ..FindCards::default() });
    let subjects = caller.call(ListSubjects { places: 0..SUBJECTS, cards_each: subjects::CARDS_EACH });
    let events = caller.call(ListEvents { cursor: None, limit: Some(EVENTS_READ) });
    let (waiting, open, subjects, events) = tokio::try_join!(waiting, open, subjects, events)?;
    let (counts, changes) = (caller.call(ShowStatus {}).await?, latest_changes(events.events));
    let (language, has_stories) = (Language::current(), frame.app.is_demo && !frame.is_on_a_branch());
    let stories = if has_stories {
        caller.read(move |service| language.within(|| stories(service))).await?
    } else {
        Vec::new()
    };
    let lacks_models = frame
        .app
        .machine_of(caller)
        .is_ok_and(|machine| !memcourt_embed::has_both_models(machine.home.models()));
    render(&HomePage { frame, counts, waiting, open, changes, subjects, stories, lacks_models })
}

/// For each card, the last event that changed what holds.
fn latest_changes(mut events: Vec<EventView>) -> Vec<EventView> {
    let mut seen = std::collections::HashSet::new();
    events.retain(|event| {
        let is_news =
            |card: &CardView| card.motion.is_none() && !card.state.is_pending() && !event.is_undoing();
        let is_latest = event.about().is_some_and(|card| seen.insert(card.id));
        seen.extend(event.changes.iter().map(|change| change.after.id));
        is_latest && event.act != Act::Forget && event.about().is_some_and(is_news)
    });
    events.truncate(LISTED);
    events
}

fn stories(service: &Service) -> Result<Vec<(Story, Vec<StoryStep>)>> {
    let (view, mut stories) = (service.view()?, Vec::new());
    for story in demo::stories()? {
        let mut steps = Vec::new();
        for (narration, step) in &story.steps {
            let acting_on = |label: &str| {
                let wording = Lookup::Wording(Body::new(story.text_of(label).unwrap_or_default()).wording());
                let card = view.find(&wording, State::ALL, 1)?.pop();
                Result::<String>::Ok(card.map_or_else(|| "/cards".into(), |id| format!("/cards/{id}#acts")))
            };
            let (label, address) = match step {
                Step::Ask(question) => (question.clone(), address("/", &[("q", question)])),
                Step::Reopen { card, .. } => (t("Reopen it").into(), acting_on(card)?),
                Step::Adopt { card, .. } => (t("Adopt it").into(), acting_on(card)?),
            };
            steps.push(StoryStep { narration: narration.clone(), label, address });
        }
        stories.push((story, steps));
    }
    Ok(stories)
}
