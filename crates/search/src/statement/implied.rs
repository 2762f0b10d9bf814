//! Words that a short statement leaves unsaid, and that a question about it is likely to use.

use super::families::Family;
use super::synonyms::concept;

/// "Database" and "version" for "We use Postgres 16", and "price" for an amount of money.
pub fn implied_words(text: &str) -> Vec<&'static str> {
    let (mut implied, mut follows_product) = (Vec::new(), false);
    for (at, written) in text.split_whitespace().enumerate() {
        let word = written.trim_matches(|c: char| c.is_ascii_punctuation() && !"$+#".contains(c));
        let starts_with_digit = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        // At the start of a text a capital says nothing: "Go to the shop".
        let kind = kind_of_name(word).filter(|_| at > 0 || word.len() > 6);
        implied.extend(kind.map(Family::noun));
        if follows_product && starts_with_digit(word.strip_prefix('v').unwrap_or(word)) {
            implied.push("version");
        } else if word.strip_prefix(['$', '€', '£', '¥', '₹']).is_some_and(starts_with_digit) {
            implied.push("price");
        } else if is_cloud_region(word) {
            implied.push("region");
        }
        follows_product = kind.is_some() && written.ends_with(char::is_alphanumeric);
    }
    implied.sort_unstable();
    implied.dedup();
    implied
}

/// Whether a word, as it is written, names one of several known things that compete, such as `Redis`.
pub fn is_known_name(word: &str) -> bool {
    kind_of_name(word).is_some()
}

fn kind_of_name(word: &str) -> Option<Family> {
    let is_name = word.len() > 1 && word.starts_with(|c: char| c.is_ascii_uppercase());
    let family = is_name.then(|| Family::of(concept(&word.to_ascii_lowercase()))).flatten();
    family.filter(|family| !family.is_quality())
}

/// Such as `eu-west-2`.
fn is_cloud_region(word: &str) -> bool {
    let side = word.get(3..).filter(|_| word.as_bytes()[2] == b'-');
    let side = side.map(|side| side.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-'));
    side.and_then(Family::of).is_some_and(|family| family.noun() == "region")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_values_imply_their_kind() {
        for (text, expected) in [
            ("We use Postgres 16.", "database version"),
            ("Pro is $20, and runs in eu-west-2", "price region"),
            ("Go to the rest room in the spring", ""),
            ("We left Jenkins, 3 years late", "ci"),
            ("é-é 日本", ""),
        ] {
            assert_eq!(implied_words(text).join(" "), expected);
        }
    }
}
