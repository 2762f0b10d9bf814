//! What holds on each subject, and what held when.

use askama::Template;
use jiff::civil::Date;
use memcourt_service::{ListSubjects, ShowTimeline, Span, SubjectList, Timeline, TimelineOf};

use super::for_templates::*;
use super::frame::{Frame, render};
use crate::problem::Reply;

pub const CARDS_EACH: usize = 5;
const SUBJECTS: usize = 16;
const CARDS_IN_A_TIMELINE: usize = 40;
/// In hundredths of the scale, so that a span of one day can be seen.
const NARROWEST_BAR: f64 = 1.5;

#[derive(Template)]
#[template(path = "subjects.html")]
struct SubjectsPage {
    frame: Frame,
    subjects: SubjectList,
}

#[derive(Template)]
#[template(path = "timeline.html")]
struct TimelinePage {
    frame: Frame,
    timeline: Timeline,
}

pub async fn page(frame: Frame) -> Reply {
    let subjects =
        frame.caller.call(ListSubjects { places: frame.places(SUBJECTS)?, cards_each: CARDS_EACH }).await?;
    render(&SubjectsPage { frame, subjects })
}

pub async fn timeline(frame: Frame) -> Reply {
    let subject = || TimelineOf::Subject(frame.query.get("subject").to_owned());
    let of = frame.query.text("card").map_or_else(subject, TimelineOf::Card);
    let timeline = frame.caller.call(ShowTimeline { of, places: frame.places(CARDS_IN_A_TIMELINE)? }).await?;
    render(&TimelinePage { frame, timeline })
}

impl TimelinePage {
    fn heading(&self) -> &str {
        match self.frame.query.get("subject") {
            "" if self.frame.query.has("card") => t("A card and its replacements"),
            "" => t("No subject"),
            subject => subject,
        }
    }

    fn days(&self, span: &Span) -> String {
        let [from, until] = [span.from, span.until].map(|day| day.as_ref().map(words::day));
        match (from, until) {
            (from, _) if !span.held => from.unwrap_or_else(|| t("Undated").into()),
            (Some(from), Some(until)) => {
                t("{from} to {until}").replace("{from}", &from).replace("{until}", &until)
            }
            (Some(from), None) => t("From {day}").replace("{day}", &from),
            (None, Some(until)) => t("Until {day}").replace("{day}", &until),
            (None, None) => t("Undated").into(),
        }
    }

    /// Where the span's bar starts and how wide it is, on a scale from the page's first day to its last.
    fn bar(&self, span: &Span) -> Option<(String, String)> {
        let days = || {
            self.timeline
                .spans
                .iter()
                .flat_map(|span| [span.from, span.until])
                .flatten()
                .chain([self.frame.day()])
        };
        let (first, last) = (days().min()?, days().max().filter(|last| days().any(|day| day < *last))?);
        let place = |day: Date| {
            (100.0 - NARROWEST_BAR) * f64::from((day - first).get_days())
                / f64::from((last - first).get_days())
        };
        let from = span.from.filter(|_| span.held)?;
        let until = span.until.unwrap_or(if span.card.state.is_closed() { from } else { last });
        Some((
            format!("{:.1}", place(from)),
            format!("{:.1}", (place(until) - place(from)).max(0.0) + NARROWEST_BAR),
        ))
    }
}
