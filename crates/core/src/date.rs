//! Dates in the spellings that people use.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::{Message, NextStep, text};

/// Folded, from January on.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero janeiro gennaio januari stycznia января",
    "february februar fevrier febrero fevereiro febbraio februari lutego февраля",
    "march marz mars marzo marco maart marts mrt marca марта",
    "april avril abril aprile kwietnia апреля",
    "may mai mayo maio maggio mei maja мая",
    "june juni juin junio junho giugno czerwca июня",
    "july juli juillet julio julho luglio lipca июля",
    "august aout agosto augustus augusti sierpnia августа",
    "september septembre septiembre setembro settembre wrzesnia сентября",
    "october oktober octobre octubre outubro ottobre pazdziernika октября",
    "november novembre noviembre novembro listopada ноября",
    "december dezember decembre diciembre dezembro dicembre desember grudnia декабря",
];

macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}

/// Which comes first in a date such as `03/04/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// A date as it stands in a text.
pub struct Written {
    pub span: Range<usize>,
    /// The error is the warning for a spelling that does not settle one day.
    pub date: Result<Date, Message>,
}

/// The first date in `text`.
pub fn find(text: &str) -> Option<Written> {
    find_in_order(text, None)
}

/// The order that a column of dates shows, if some of them settle it and none disagree.
pub fn order_of<'a>(dates: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
    let mut shown = dates.filter_map(|date| {
        let found = pattern!(r"^([0-9]{1,2})[-/]([0-9]{1,2})[-/][0-9]{2}").captures(date)?;
        match (found[1].parse::<u8>().ok()?, found[2].parse::<u8>().ok()?) {
            (13.., ..13) => Some(DateOrder::DayFirst),
            (..13, 13..) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    });
    shown.next().filter(|first| shown.all(|other| other == *first))
}

/// [`find`], with `order` to settle what the spelling leaves open.
pub fn find_in_order(text: &str, order: Option<DateOrder>) -> Option<Written> {
    let spellings = pattern!(
        r"(?x)
        (?-u:\b)(?<y1>[12][0-9]{3}) (?:[-/.‑–]|\s?[年년]\s?) (?<m1>[0-9]{1,2}|[A-Za-z]{3,9}) (?:[-/.‑–]|\s?[月월]\s?) (?<d1>[0-9]{1,2})
      | (?-u:\b)(?<a>[0-9]{1,2}) (?<mark>[-/]|\.\ ?) (?<b>[0-9]{1,2}) (?:[-/]|\.\ ?) (?<y2>[12][0-9]{3}|[0-9]{2})(?-u:\b)
      | (?-u:\b)(?<d3>[0-9]{1,2}) (?:st|nd|rd|th|er|º|\.)? [-\ /]? (?:of\ |de\ )? (?<m3>[A-Za-zÀ-žА-я]{3,12}) \.?,?
          (?: [-\ /]? (?:del?\ )? (?<y3>[12][0-9]{3}) | -(?<short>[0-9]{2}) )(?-u:\b)
      | (?<m4>[A-Za-zÀ-ž]{3,12}) \.?[-\ ] (?<d4>[0-9]{1,2}) (?:st|nd|rd|th)? (?:\ ?,\ ?|[-\ ]) (?<y4>[12][0-9]{3})(?-u:\b)
      | ^(?<y5>(?:19|20)[0-9]{2}) (?<m5>[01][0-9]) (?<d5>[0-3][0-9]) (?:$|[^0-9])"
    );
    spellings.captures_iter(text).find_map(|found| {
        let whole = found.get(0)?;
        let part = |names: &[&str]| names.iter().find_map(|name| found.name(name)).map(|part| part.as_str());
        let number = |names: &[&str]| part(names)?.parse::<i8>().ok();
        let year = match part(&["y1", "y2", "y3", "y4", "y5", "short"])?.parse::<i16>().ok()? {
            year @ 0..70 => year + 2000,
            year @ 70..100 => year + 1900,
            year => year,
        };
        let (month, day) = match number(&["a"]).zip(number(&["b"])) {
            // No country writes the month first with dots.
            Some((day, month)) if day > 12 || day == month || part(&["mark"])?.starts_with('.') => {
                (month, day)
            }
            Some((month, day)) if day > 12 => (month, day),
            Some((day, month)) if order == Some(DateOrder::DayFirst) => (month, day),
            Some((month, day)) if order == Some(DateOrder::MonthFirst) => (month, day),
            Some(_) => {
                let problem =
                    format!("`{}` could be day/month or month/day, so no date was taken", whole.as_str());
                let problem = Message::new(problem).then(NextStep::ChooseDateOrder);
                return Some(Written { span: whole.range(), date: Err(problem) });
            }
            None => (month(part(&["m1", "m3", "m4", "m5"])?)?, number(&["d1", "d3", "d4", "d5"])?),
        };
        let date = Date::new(year, month, day).map_err(|_| unusable(whole.as_str(), "is not a real day"));
        Some(Written { span: whole.range(), date })
    })
}

/// Where `text` first names a month with its year, and that month's first day.
pub fn find_month(text: &str) -> Option<(Range<usize>, Date)> {
    let in_figures =
        pattern!(r"(?-u:\b)(?<year>[12][0-9]{3})(?:-(?<m1>[01][0-9])(?-u:\b)|年(?<m2>[0-9]{1,2})月)");
    let in_words = pattern!(r"(?<m3>[A-Za-zÀ-ž]{3,12}),? (?:of |de )?(?<year>[12][0-9]{3})(?-u:\b)");
    in_figures.captures_iter(text).chain(in_words.captures_iter(text)).find_map(|found| {
        let part = |names: &[&str]| names.iter().find_map(|name| found.name(name)).map(|part| part.as_str());
        Some((
            found.get(0)?.range(),
            Date::new(part(&["year"])?.parse().ok()?, month(part(&["m1", "m2", "m3"])?)?, 1).ok()?,
        ))
    })
}

pub fn unusable(written: &str, problem: &str) -> Message {
    format!("`{written}` {problem}, so no date was taken; write it as YYYY-MM-DD").into()
}

/// A month by number, by name, or by an abbreviation that fits only one.
fn month(written: &str) -> Option<i8> {
    if let Ok(number) = written.parse() {
        return Some(number);
    }
    let written: String = text::fold(written).nfd().filter(|c| !is_combining_mark(*c)).collect();
    let mut fitting =
        (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(&written)));
    let (number, _) = fitting.next()?;
    fitting.next().is_none().then_some(number)
}
