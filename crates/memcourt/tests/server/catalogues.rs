//! The Japanese catalogues follow the words that the product really has.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

fn read_all(folder: &Path, text: &mut String) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read_all(&path, text);
        } else {
            text.push_str(&std::fs::read_to_string(path).unwrap());
        }
    }
}

fn sources(folders: &[&str]) -> String {
    let (crates, mut text) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), String::new());
    folders.iter().for_each(|folder| read_all(&crates.join(folder), &mut text));
    Regex::new(r"\\\n\s*").unwrap().replace_all(&text, "").into_owned()
}

fn entries(name: &str) -> Vec<(String, String)> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../server/locales/ja").join(name);
    let entry = Regex::new(r#"msgid "(.+)"\n(?:msgid_plural .*\n)?msgstr(?:\[0\])? "(.+)""#).unwrap();
    let catalogue = std::fs::read_to_string(path).unwrap();
    entry.captures_iter(&catalogue).map(|found| (found[1].to_owned(), found[2].to_owned())).collect()
}

fn gaps(text: &str) -> BTreeSet<&str> {
    text.split(['{', '}']).skip(1).step_by(2).collect()
}

#[test]
fn every_word_of_the_pages_is_translated_with_its_gaps_and_none_is_left_over() {
    let marked = Regex::new(r#""([^"\n]+)"\|t\b|\|counted\("([^"]+)"|\bt\(\s*"([^"]+)""#).unwrap();
    let pages = sources(&["server/templates", "server/src/pages"]);
    let used =
        BTreeSet::from_iter(marked.captures_iter(&pages).map(|found| found.extract::<1>().1[0].to_owned()));
    let translated = BTreeSet::from_iter(entries("pages.po").into_iter().map(|(english, japanese)| {
        assert_eq!(gaps(&english), gaps(&japanese), "{english}");
        english
    }));
    assert!(used.len() > 500);
    assert_eq!(Vec::from_iter(used.symmetric_difference(&translated)), Vec::<&String>::new());
}

#[test]
fn every_translated_message_is_one_that_the_product_says() {
    let code = sources(
        &["core", "store", "formats", "embed", "service", "hearing", "server"]
            .map(|name| format!("{name}/src"))
            .each_ref()
            .map(String::as_str),
    );
    let messages = entries("messages.po");
    assert!(messages.len() > 100);
    for (english, japanese) in messages {
        assert!(gaps(&japanese).is_subset(&gaps(&english)), "{english}");
        // A message may be put together from pieces, so each clause is looked for by its first words.
        for clause in english.split(['{', '}']).step_by(2).flat_map(|fixed| fixed.split([',', ';', ':', '.']))
        {
            let start = Vec::from_iter(clause.split_whitespace().take(2)).join(" ");
            let is_pieced = clause.split_whitespace().all(|word| code.contains(word))
                && ["{card}", "{said}", "{words}"].iter().any(|gap| english.contains(gap));
            assert!(code.contains(&start) || is_pieced, "nothing says `{english}`");
        }
    }
}
