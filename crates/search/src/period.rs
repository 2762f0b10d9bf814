//! The day or month that a question names.

use std::ops::{Range, RangeInclusive};

use jiff::ToSpan;
use jiff::civil::Date;
use memcourt_core::date;

const TODAY: &str = "today|heute|aujourd'hui|hoy|hoje|今日|今天|오늘";
const YESTERDAY: &str = "yesterday|gestern|ayer|ontem|昨日|昨天|어제";
const THIS_WEEK: &str = "this week|diese woche|cette semaine|esta semana|今週|本周|这周|이번 주";
const LAST_WEEK: &str =
    "last week|letzte woche|semaine dernière|semana pasada|semana passada|先週|上周|지난주";
const LAST_MONTH: &str = "last month|letzten monat|mois dernier|mes pasado|mês passado|先月|上个月|지난달";

/// A run of days, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    first: Date,
    last: Date,
}

impl Period {
    /// The period, and the question without the words that name it. It reads the dates that an import does, a month
    /// such as `2024-05` or `May 2024`, and words such as "yesterday".
    pub fn named_in(question: &str, today: Date) -> Option<(Self, String)> {
        let (period, span) = Self::written_in(question).or_else(|| Self::relative_in(question, today))?;
        Some((period, format!("{} {}", question.get(..span.start)?, question.get(span.end..)?)))
    }

    /// The same for "today". Beside a subject that word asks what holds, and is no period.
    pub fn today_in(question: &str, today: Date) -> Option<(Self, String)> {
        let span = find_phrase(TODAY, question)?;
        Some((
            Self { first: today, last: today },
            format!("{} {}", question.get(..span.start)?, question.get(span.end..)?),
        ))
    }

    pub fn days(self) -> RangeInclusive<Date> {
        self.first..=self.last
    }

    /// Whether a card of this date could be about the period. People tell of a thing in the days after it.
    pub fn is_told_on(&self, date: Date) -> bool {
        self.first <= date && date <= self.last.saturating_add(7.days())
    }

    fn written_in(question: &str) -> Option<(Self, Range<usize>)> {
        // The patterns take a while to compile, and each needs a year.
        question.as_bytes().windows(4).find(|run| run.iter().all(u8::is_ascii_digit))?;
        if let Some(date::Written { span, date }) = date::find(question) {
            return date.ok().map(|day| (Self { first: day, last: day }, span));
        }
        let (span, first) = date::find_month(question)?;
        Some((Self { first, last: first.last_of_month() }, span))
    }

    fn relative_in(question: &str, today: Date) -> Option<(Self, Range<usize>)> {
        let monday = today.saturating_sub(i64::from(today.weekday().to_monday_zero_offset()).days());
        let (yesterday, last_month) = (today.saturating_sub(1.day()), today.saturating_sub(1.month()));
        let periods = [
            (YESTERDAY, yesterday, yesterday),
            (THIS_WEEK, monday, today),
            (LAST_WEEK, monday.saturating_sub(7.days()), monday.saturating_sub(1.day())),
            (LAST_MONTH, last_month.first_of_month(), last_month.last_of_month()),
        ];
        periods
            .into_iter()
            .find_map(|(phrases, first, last)| Some((Self { first, last }, find_phrase(phrases, question)?)))
    }
}

fn find_phrase(phrases: &str, question: &str) -> Option<Range<usize>> {
    let lower = question.to_ascii_lowercase();
    let is_whole = |span: &Range<usize>| {
        let joins = |c: char| c.is_ascii_alphanumeric();
        !lower.split_at(span.start).0.ends_with(joins) && !lower.split_at(span.end).1.starts_with(joins)
    };
    phrases.split('|').filter_map(|phrase| lower.find(phrase).map(|at| at..at + phrase.len())).find(is_whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(question: &str, expected: Option<(&str, &str)>) {
        let expected = expected
            .map(|(first, last)| Period { first: first.parse().unwrap(), last: last.parse().unwrap() });
        assert_eq!(
            Period::named_in(question, jiff::civil::date(2030, 1, 9)).map(|(period, _)| period),
            expected,
            "{question}"
        );
    }

    #[test]
    fn reads_days_and_months() {
        for day in ["on 2024-05-07?", "on 7 May 2024", "on the 7th of May, 2024", "by May 7th, 2024"] {
            check(day, Some(("2024-05-07", "2024-05-07")));
        }
        check("What changed in Feb 2024?", Some(("2024-02-01", "2024-02-29")));
        check("先週は何を決めた？", Some(("2029-12-31", "2030-01-06")));
        check("Yesterday?", Some(("2030-01-08", "2030-01-08")));
        check("since 2023-11", Some(("2023-11-01", "2023-11-30")));
    }

    #[test]
    fn leaves_other_numbers_and_words_alone() {
        for question in
            ["May we use port 8080?", "RFC 2119-2120", "31 February 2024", "in 2024", "the player", ""]
        {
            check(question, None);
        }
    }
}
