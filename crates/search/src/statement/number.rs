//! Reads numbers, measurements, money, dates and times from tokens.

use super::amount::{Amount, Dimension, SECONDS};
use super::lexicon::{MEASURES, NUMBERED, look_up};
use super::token::{Class, Token};
use crate::terms::WordTable;

/// Each group starts with its dimension and its size in that dimension's base unit.
static UNITS: WordTable = WordTable::new(
    "s*1e-6 µs μs microsecond; s*0.001 ms millisecond msec; s*1 s sec second 秒; s*60 min minute 分钟 分;
     s*3600 h hr hour 小时; s*86400 d day night 天; s*604800 wk week; s*1209600 fortnight; s*2592000 mo month;
     s*7776000 quarter; s*31104000 yr year annum;
     byte*1 byte; byte*1e3 kb kilobyte; byte*1e6 mb megabyte; byte*1e9 gb gigabyte; byte*1e12 tb terabyte;
     byte*1024 kib; byte*1048576 mib mi; byte*1073741824 gib gi;
     m*1e-9 nm; m*0.001 mm millimeter millimetre; m*0.01 cm centimeter centimetre; m*1 m meter metre;
     m*1000 km kilometer kilometre; m*0.0254 inch; m*0.3048 ft foot; m*1609.34 mile;
     g*0.001 mg milligram; g*1 g gram; g*1000 kg kilo kilogram; g*453.6 lb; g*28.35 oz ounce; g*1e6 tonne ton;
     l*1e-6 µl μl ul; l*0.001 ml milliliter millilitre; l*1 l liter litre;
     hz*1 hz; hz*1e3 khz; hz*1e6 mhz; hz*1e9 ghz; pt*1 pt point; px*1 px pixel;
     celsius*1 c celsius degree; fahrenheit*1 f fahrenheit; %*1 % percent pct;
     $*1 $ usd dollar buck; $*0.01 cent; €*1 € eur euro; £*1 £ gbp pound; ¥*1 ¥ jpy yen; ₹*1 ₹ inr rupee",
);

/// Each group starts with its kind (number, multiplier, ordinal, weekday, month, quarter, period, clock) and value.
static NUMBER_WORDS: WordTable = WordTable::new(
    "n*0 zero; n*1 one once; n*2 two twice; n*3 three; n*4 four; n*5 five; n*6 six; n*7 seven; n*8 eight; n*9 nine;
     n*10 ten; n*11 eleven; n*12 twelve; n*13 thirteen; n*14 fourteen; n*15 fifteen; n*16 sixteen; n*17 seventeen;
     n*18 eighteen; n*19 nineteen; n*20 twenty; n*30 thirty; n*40 forty; n*50 fifty; n*60 sixty; n*70 seventy;
     n*80 eighty; n*90 ninety; n*0.5 half;
     x*12 dozen; x*100 hundred; x*1e3 thousand k; x*1e6 million; x*1e9 billion bn;
     o*1 first; o*2 second; o*3 third; o*4 fourth; o*5 fifth; o*6 sixth; o*7 seventh; o*8 eighth; o*9 ninth;
     w*1 monday mondays mon; w*2 tuesday tuesdays tue tues; w*3 wednesday wednesdays wed;
     w*4 thursday thursdays thu thurs; w*5 friday fridays fri; w*6 saturday saturdays; w*7 sunday sundays;
     m*1 january jan; m*2 february feb; m*3 march mar; m*4 april apr; m*5 may; m*6 june jun; m*7 july jul;
     m*8 august aug; m*9 september sep sept; m*10 october oct; m*11 november nov; m*12 december dec;
     q*1 q1; q*2 q2; q*3 q3; q*4 q4;
     p*3600 hourly; p*86400 daily nightly; p*604800 weekly; p*1209600 fortnightly biweekly; p*2592000 monthly;
     p*7776000 quarterly; p*31104000 yearly annually annual;
     c*0 midnight; c*720 noon midday",
);

const HALF_DAY: f64 = 720.0;

pub(super) fn is_numeric_date(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _])
        && text.split('-').all(|n| n.parse::<u16>().is_ok())
}

/// Whether a slash before `text` reads as "per".
pub(super) fn follows_per(text: &str) -> bool {
    let word = text.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    unit(word).is_some_and(|(dimension, _)| dimension == SECONDS)
}

fn entry(head: &'static str) -> Option<(&'static str, f64)> {
    head.split_once('*').and_then(|(kind, value)| Some((kind, value.parse().ok()?)))
}

fn unit(word: &str) -> Option<(Dimension, f64)> {
    let head = look_up(&UNITS, word).filter(|_| !word.ends_with("ed") && !word.ends_with("ing"));
    let head = head.or_else(|| UNITS.head(word.strip_suffix('s').filter(|short| short.len() == 2)?));
    head.and_then(entry).map(|(name, scale)| (Dimension::Unit(name), scale))
}

fn time_unit(token: Option<&Token>) -> Option<f64> {
    unit(&token?.word).filter(|(dimension, _)| *dimension == SECONDS).map(|(_, scale)| scale)
}

fn number_word(token: Option<&Token>) -> Option<(&'static str, f64)> {
    NUMBER_WORDS.head(&token.filter(|token| token.is_word())?.word).and_then(entry)
}

/// Replaces each run of tokens that spells an amount with one token.
pub(super) fn read_all(tokens: &mut Vec<Token>) {
    let mut at = 0;
    while at < tokens.len() {
        if is_numeric_date(&tokens[at].word) {
            let date = tokens[at].clone();
            let parts = date.word.split('-').zip([Dimension::Year, Dimension::Month, Dimension::Day]);
            let part = |(digits, dimension): (&str, _)| Token {
                class: Class::Amount(Amount::new(dimension, digits.parse().unwrap_or_default())),
                ..date.clone()
            };
            tokens.splice(at..=at, parts.map(part));
            at += 2;
        } else if let Some((mut amount, mut len)) = read(&tokens[..at], &tokens[at..]) {
            let (before, rest) = tokens.split_at(at);
            if amount.dimension == Dimension::Count && is_label(before, &rest[0], &rest[len..]) {
                tokens[at].class = Class::Label;
                tokens[at].word = amount.digits;
            } else {
                len += read_rate(&mut amount, &rest[len..]);
                amount.approximate =
                    before.last().is_some_and(|t| t.is(&["about", "around", "roughly", "approximately"]));
                tokens[at].class = Class::Amount(amount);
            }
            tokens[at].span.end = tokens[at + len - 1].span.end;
            tokens.drain(at + 1..at + len);
        }
        at += 1;
    }
    attach_distant_rates(tokens);
}

/// The amount that `rest` starts with, and how many tokens spell it.
fn read(before: &[Token], rest: &[Token]) -> Option<(Amount, usize)> {
    let (first, previous) = (rest.first()?, before.last());
    if first.is(&["every", "each", "once"]) {
        let skipped = 1 + usize::from(rest.get(1).is_some_and(|t| t.is(&["a", "per", "every", "other"])));
        let times = if rest.get(1).is_some_and(|t| t.word == "other") { 2.0 } else { 1.0 };
        let bare = time_unit(rest.get(skipped))
            .map(|scale| (Amount { scale, ..Amount::new(SECONDS, times * scale) }, 1));
        let length =
            bare.or_else(|| read_number(&[], rest.get(skipped..)?).filter(|(a, _)| a.dimension == SECONDS));
        if let Some((amount, len)) = length {
            return Some((Amount { dimension: Dimension::Period, ..amount }, skipped + len));
        }
    }
    if first.class == Class::Indefinite {
        let scale = time_unit(rest.get(1)).filter(|_| {
            !previous.is_some_and(Token::is_plural) || !before.iter().any(|t| t.amount().is_some())
        });
        return scale.map(|scale| (Amount { scale, ..Amount::new(SECONDS, scale) }, 2));
    }
    if !first.is_word() {
        return None;
    }
    if first.word == "free" && previous.is_some_and(|t| t.class == Class::Copula) && rest.len() == 1 {
        return Some((Amount::new(Dimension::Free, 0.0), 1));
    }
    let (dimension, value) = match number_word(Some(first)) {
        Some(("o", value)) => (Dimension::Ordinal, value),
        Some(("w", value)) => (Dimension::Weekday, value),
        // April and June are people too, and subjects come first.
        Some(("m", value))
            if previous.is_some() || rest.get(1).is_some_and(|t| t.word.starts_with(char::is_numeric)) =>
        {
            (Dimension::Month, value)
        }
        Some(("q", value)) => (Dimension::Quarter, value),
        Some(("p", value)) => {
            return Some((Amount { scale: value, ..Amount::new(Dimension::Period, value) }, 1));
        }
        Some(("c", value)) => return Some((Amount::clock(value, 2.0 * HALF_DAY), 1)),
        _ => return read_number(before, rest),
    };
    Some((Amount::new(dimension, value), 1))
}

fn read_number(before: &[Token], rest: &[Token]) -> Option<(Amount, usize)> {
    let currency = rest
        .first()
        .filter(|t| t.is(&["$", "€", "£", "¥", "₹", "usd", "eur", "gbp"]))
        .and_then(|t| unit(&t.word));
    let mut len = usize::from(currency.is_some());
    let signed = rest.get(len)?.word.as_str();
    let word = signed.trim_start_matches(['-', '−']);
    let unprefixed = word.strip_prefix('v').unwrap_or(word);
    let (digits, suffix) = unprefixed.split_at(
        unprefixed.find(|c: char| !c.is_ascii_digit() && !".,:".contains(c)).unwrap_or(unprefixed.len()),
    );
    len += 1;
    if digits.starts_with(|c: char| c.is_ascii_digit()) {
        let is_version = unprefixed != word
            || digits.matches('.').count() > 1
            || before.iter().any(|t| t.word == "version");
        if is_version && suffix.is_empty() {
            return Some((Amount { digits: digits.to_owned(), ..Amount::new(Dimension::Version, 0.0) }, len));
        }
        if let Some(clock) = read_clock(digits, suffix, rest.get(len)) {
            return Some((clock.0, len + clock.1));
        }
    }
    let (mut value, suffix) = match number_word(rest.get(len - 1)) {
        Some(("n" | "x", value)) => (value, ""),
        _ => (parse_decimal(digits).filter(|_| unprefixed == word)?, suffix),
    };
    if word != signed {
        value = -value;
    }
    let plain_len = len;
    while let Some((kind, next)) = number_word(rest.get(len)) {
        match kind {
            "x" => value *= next,
            "n" if digits.is_empty() && value >= 20.0 && next < value => value += next,
            _ => break,
        }
        len += 1;
    }
    let mut measure = currency;
    match suffix {
        "" | "x" => {}
        "st" | "nd" | "rd" | "th" => {
            return Some((Amount::new(ordinal_dimension(before, &rest[len..]), value), len));
        }
        "s" if digits.len() == 4 && digits.starts_with("19") => return None,
        "k" => value *= 1e3,
        "m" if currency.is_some() => value *= 1e6,
        "b" | "bn" if currency.is_some() => value *= 1e9,
        // A lone `m` is minutes in configuration and metres elsewhere; statements about both are rare.
        "m" => measure = unit("min"),
        _ => measure = Some(unit(suffix)?),
    }
    if measure.is_none()
        && !before.last().is_some_and(|t| NUMBERED.contains(&t.word) && t.verb_group().is_none())
    {
        let skipped =
            usize::from(word == "half" && rest.get(len).is_some_and(|t| t.class == Class::Indefinite));
        measure = rest.get(len + skipped).filter(|t| t.is_word()).and_then(|t| unit(&t.word));
        len += measure.map_or(0, |_| 1 + skipped);
    }
    if let Some((dimension, scale)) = measure {
        let mut amount = Amount { scale, ..Amount::new(dimension, value * scale) };
        // "1 hour 30 minutes"
        if let Some((smaller, more)) =
            rest.get(len..rest.len().min(len + 2)).and_then(|rest| read_number(&[], rest))
            && smaller.dimension == dimension
            && smaller.scale < scale
        {
            amount.value += smaller.value;
            len += more;
        }
        return Some((amount, len));
    }
    if digits.is_empty()
        && let Some(clock) = read_clock(&value.to_string(), "", rest.get(len))
    {
        return Some((clock.0, len + clock.1));
    }
    let exact = len == plain_len
        && word == signed
        && suffix.is_empty()
        && !digits.is_empty()
        && !digits.contains(',');
    let is_padded = digits.starts_with('0') && !digits.contains('.');
    let digits = if exact && !is_padded { digits.to_owned() } else { value.to_string() };
    Some((Amount { digits, ..bare_number(value, exact, before, &rest[len..]) }, len))
}

fn parse_decimal(digits: &str) -> Option<f64> {
    let groups_thousands =
        digits.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|g| g.len() == 3));
    digits.replace(',', if groups_thousands { "" } else { "." }).parse().ok()
}

/// A time such as `9:30` or `9 pm`, and whether it takes in the next token.
fn read_clock(digits: &str, suffix: &str, next: Option<&Token>) -> Option<(Amount, usize)> {
    let is_marker = |word: &str| matches!(word, "am" | "pm" | "a.m" | "p.m" | "o'clock");
    let marker =
        Some(suffix).filter(|s| is_marker(s)).or(next.map(|t| t.word.as_str()).filter(|w| is_marker(w)));
    let (hours, minutes) = digits.split_once([':', '.']).unwrap_or((digits, "00"));
    if minutes.len() != 2 || (marker.is_none() && !digits.contains(':')) {
        return None;
    }
    let time = f64::from(hours.parse::<u8>().ok()?) * 60.0 + f64::from(minutes.parse::<u8>().ok()?);
    let clock = match marker.and_then(|marker| marker.chars().next()) {
        Some('a') => Amount::clock(time % HALF_DAY, 2.0 * HALF_DAY),
        Some('p') => Amount::clock(time % HALF_DAY + HALF_DAY, 2.0 * HALF_DAY),
        _ if hours.starts_with('0') || time >= HALF_DAY + 60.0 => Amount::clock(time, 2.0 * HALF_DAY),
        _ => Amount::clock(time, HALF_DAY),
    };
    Some((clock, usize::from(marker.is_some() && suffix.is_empty())))
}

fn is_beside_month(before: &[Token], after: &[Token]) -> bool {
    before.last().and_then(Token::amount).is_some_and(|amount| amount.dimension == Dimension::Month)
        || matches!(number_word(after.iter().find(|t| t.word != "of")), Some(("m", _)))
}

fn ordinal_dimension(before: &[Token], after: &[Token]) -> Dimension {
    if is_beside_month(before, after) { Dimension::Day } else { Dimension::Ordinal }
}

/// A number without a unit is a day, a year or an hour where its neighbours say so.
fn bare_number(value: f64, plain_digits: bool, before: &[Token], after: &[Token]) -> Amount {
    let counts_something = after.first().is_some_and(Token::is_plural);
    let previous = before.iter().rfind(|t| t.word != ",");
    let in_date = previous.is_some_and(|t| {
        t.is(&["in", "for", "since", "of", "by", "until", "the"]) || t.amount().is_some_and(Amount::is_date)
    });
    let whole = value.fract() == 0.0;
    if whole && value <= 31.0 && is_beside_month(before, after) {
        Amount::new(Dimension::Day, value)
    } else if plain_digits && (1900.0..2100.0).contains(&value) && in_date && !counts_something {
        Amount::new(Dimension::Year, value)
    } else if whole
        && value <= 24.0
        && previous.is_some_and(|t| t.word == "at")
        && !after.first().is_some_and(Token::is_word)
        && !before.iter().any(|t| t.is(&["capped", "set", "limited", "fixed"]))
    {
        Amount::clock(value * 60.0, HALF_DAY)
    } else {
        Amount::new(Dimension::Count, value)
    }
}

fn is_label(before: &[Token], number: &Token, after: &[Token]) -> bool {
    // A house number: "12 Oak Street".
    if matches!(after, [street, kind, ..] if street.name && kind.is(&["street", "st", "road", "rd", "avenue", "ave", "lane"]))
    {
        return true;
    }
    let Some((noun, earlier)) = before.split_last().filter(|(noun, _)| noun.is_word()) else { return false };
    if number.joined || (NUMBERED.contains(&noun.word) && noun.verb_group().is_none()) {
        return true;
    }
    let counts_something = after.first().is_some_and(Token::is_word);
    let has_subject = earlier.last().is_some_and(|t| {
        t.is_plural() || matches!(t.class, Class::Pronoun | Class::Auxiliary | Class::Negation)
    });
    let is_inflected =
        !noun.name && !earlier.is_empty() && (noun.is_plural() || noun.is_past()) && noun.family().is_none();
    let is_imperative = earlier.is_empty() && noun.verb_group().is_some() && !NUMBERED.contains(&noun.word);
    let is_verb = is_inflected || ((has_subject || is_imperative) && !noun.name && counts_something);
    !is_verb && !MEASURES.contains(noun.concept())
}

/// Takes in "a month", "per month" or "monthly" after an amount, and says how many tokens that was.
fn read_rate(amount: &mut Amount, after: &[Token]) -> usize {
    if amount.says_when() {
        return 0;
    }
    let (per, len) = match number_word(after.first()) {
        Some(("p", seconds)) => (Some(seconds), 1),
        _ => (time_unit(after.get(1)).filter(|_| after[0].is(&["per", "a", "an", "each", "every"])), 2),
    };
    amount.per = per;
    per.map_or(0, |_| len)
}

/// The same for "100 requests per minute", where words come between.
fn attach_distant_rates(tokens: &mut Vec<Token>) {
    let mut latest: Option<usize> = None;
    let mut at = 0;
    while at < tokens.len() {
        let (before, rest) = tokens.split_at_mut(at);
        if rest[0].amount().is_some() {
            latest = Some(at);
        } else if let Some(Token { class: Class::Amount(amount @ Amount { per: None, .. }), .. }) =
            latest.map(|at| &mut before[at])
        {
            let len = read_rate(amount, rest);
            tokens.drain(at..at + len);
        }
        at += 1;
    }
}
