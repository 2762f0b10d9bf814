//! The day or month that a question names.

use jiff::ToSpan;
use jiff::civil::Date;
use memcourt_core::date;

/// A run of days, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    first: Date,
    last: Date,
}

impl Period {
    /// Reads `2024-05-07`, `2024-05`, `7 May 2024`, `May 7th, 2024` and `May 2024`.
    pub fn named_in(question: &str) -> Option<Self> {
        let words: Vec<String> = question
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|word| !word.is_empty() && *word != "of")
            .map(str::to_lowercase)
            .collect();
        (0..words.len()).find_map(|at| Self::iso(&words[at]).or_else(|| Self::spelled(&words, at)))
    }

    /// Whether a card of this date could be about the period. People tell of a thing in the days after it.
    pub fn is_told_on(&self, date: Date) -> bool {
        self.first <= date && date <= self.last.saturating_add(7.days())
    }

    fn iso(word: &str) -> Option<Self> {
        let (year, rest) = word.split_once('-').filter(|(year, _)| year.len() == 4)?;
        let (month, day) =
            rest.split_once('-').map_or((rest, None), |(month, day)| (month, day.parse().ok()));
        Self::of(year.parse().ok()?, month.parse().ok()?, day)
    }

    fn spelled(words: &[String], at: usize) -> Option<Self> {
        let name = words.get(at).filter(|name| name.len() >= 3)?;
        let month = date::month(name).filter(|_| name.starts_with(char::is_alphabetic))?;
        let day = |at: usize| words.get(at)?.trim_end_matches(char::is_alphabetic).parse::<i8>().ok();
        let year = |at: usize| words.get(at).filter(|year| year.len() == 4)?.parse::<i16>().ok();
        match year(at + 1) {
            Some(year) => Self::of(year, month, at.checked_sub(1).and_then(day)),
            None => Self::of(year(at + 2)?, month, Some(day(at + 1)?)),
        }
    }

    fn of(year: i16, month: i8, day: Option<i8>) -> Option<Self> {
        let first = Date::new(year, month, day.unwrap_or(1)).ok()?;
        Some(Self { first, last: if day.is_some() { first } else { first.last_of_month() } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(question: &str, expected: Option<(&str, &str)>) {
        let expected = expected
            .map(|(first, last)| Period { first: first.parse().unwrap(), last: last.parse().unwrap() });
        assert_eq!(Period::named_in(question), expected, "{question}");
    }

    #[test]
    fn reads_days_and_months() {
        for day in ["on 2024-05-07?", "on 7 May 2024", "on the 7th of May, 2024", "by May 7th, 2024"] {
            check(day, Some(("2024-05-07", "2024-05-07")));
        }
        check("What changed in Feb 2024?", Some(("2024-02-01", "2024-02-29")));
        check("since 2023-11", Some(("2023-11-01", "2023-11-30")));
    }

    #[test]
    fn leaves_other_numbers_and_words_alone() {
        for question in ["May we use port 8080?", "RFC 2119-2120", "31 February 2024", "in 2024", ""] {
            check(question, None);
        }
    }
}
