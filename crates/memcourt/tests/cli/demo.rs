use serde_json::Value;

use crate::support::Project;

fn scenes(story: &str) -> Vec<Value> {
    let project = Project::bare();
    let played = project.json(&["demo", story]);
    assert!(!project.data().exists(), "a demo leaves nothing behind");
    played["stories"][0]["scenes"].as_array().unwrap().clone()
}

fn texts(cards: &Value) -> String {
    super::each(cards, "text").join(" ")
}

#[test]
fn current_prices_answer_and_old_ones_are_history() {
    let scenes = scenes("prices");
    let (selected, suppressed) =
        (texts(&scenes[0]["packet"]["selected"]), texts(&scenes[0]["packet"]["suppressed"]));
    assert!(["$18", "$7"].iter().all(|price| selected.contains(price)), "{selected}");
    assert!(["$14", "$16", "$4"].iter().all(|price| suppressed.contains(price) && !selected.contains(price)));
    assert_eq!(texts(&scenes[1]["packet"]["selected"]), "The paperback price is $18.");
    assert_eq!(scenes[2]["packet"]["status"], "unknown");
}

#[test]
fn the_author_is_reminded_of_her_principle_its_rules_and_the_failed_revision() {
    let selected = texts(&scenes("revision")[0]["packet"]["selected"]);
    for part in ["trust the reader", "End on an action", "names no emotion", "over-explained"] {
        assert!(selected.contains(part), "{part}: {selected}");
    }
}

#[test]
fn a_reopened_metaphor_answers_only_once_it_is_adopted() {
    let scenes = scenes("metaphor");
    let reason = scenes[0]["packet"]["suppressed"][0]["reason"].as_str().unwrap();
    assert!(reason.contains("rejected in favour of") && reason.contains("unchanged on a shelf"), "{reason}");
    assert!(texts(&scenes[2]["packet"]["selected"]).ends_with("a garden."));
    assert!(texts(&scenes[4]["packet"]["selected"]).ends_with("a library."));
}
