use serde_json::{Value, json};

use super::*;
use crate::{Authority, Verdict};

const PRICING: &str = r#"
only_declared_fields = true

[fields]
discount = { type = "integer", min = 0, max = 100 }
price = { type = "number", min = 0.5 }
tier = { type = "text", one_of = ["free", "paid"] }

[[rule]]
name = "cap"
when = "has(after.discount) && after.discount > 30"
then = "repair"
set = { discount = 30 }

[[rule]]
name = "floor"
when = "has(after.price) && after.price < 5"
then = "reject"
reason = "nothing sells under 5"

[[rule]]
name = "free_has_no_price"
when = "has(after.tier) && after.tier == 'free'"
then = "forget"
fields = ["price"]

[[example]]
before = { price = 9.5 }
requested = { discount = 45 }
card = { kind = "fact" }
verdict = "repair"
after = { price = 9.5, discount = 30 }
"#;

pub(super) fn fields(values: Value) -> Fields {
    serde_json::from_value(values).unwrap()
}

fn rules(rules: Value) -> Definition {
    serde_json::from_value(json!({ "rules": rules })).unwrap()
}

fn rule_as(authority: Authority, policy: &Policy, before: Value, requested: Value) -> Outcome {
    let before = fields(before);
    let after = before.clone().into_iter().chain(fields(requested)).collect();
    let actor = ActorFacts { authority, ..ActorFacts::default() };
    policy.rule(&Situation {
        before: &before,
        after: &after,
        card: CardFacts::default(),
        action: "amend",
        actor,
    })
}

#[test]
fn each_verdict_gives_the_resulting_fields() {
    let policy = Policy::parse(PRICING).unwrap();
    let cases = [
        (json!({"price": 12}), Verdict::Commit, json!({"price": 12, "discount": 5}), "no rule matched"),
        (
            json!({"discount": 31}),
            Verdict::Repair,
            json!({"price": 9, "discount": 30}),
            "rule `cap` sets discount = 30 when",
        ),
        (
            json!({"discount": 31, "price": 4.5}),
            Verdict::Reject,
            json!({"price": 9, "discount": 5}),
            "nothing sells under 5",
        ),
        (json!({"discount": 31, "tier": "free"}), Verdict::Forget, json!({"discount": 5}), "unsets price"),
    ];
    for (requested, verdict, after, reason) in cases {
        let outcome = rule_as(Authority::Primary, &policy, json!({"price": 9, "discount": 5}), requested);
        assert_eq!((outcome.verdict, &outcome.after), (verdict, &fields(after)));
        assert!(outcome.reason.contains(reason), "{outcome:?}");
    }
}

#[test]
fn five_repairs_stand_and_a_sixth_rejects() {
    let steps = (1..=6).map(|n| json!({"name": format!("r{n}"), "when": format!("after.n == {n}"), "then": "repair", "set": {"n": n - 1}}));
    let policy = Policy::from_definition(rules(steps.collect())).unwrap();
    let five = rule_as(Authority::Primary, &policy, json!({"n": 9}), json!({"n": 5}));
    assert_eq!((five.verdict, five.after), (Verdict::Repair, fields(json!({"n": 0}))));
    assert_eq!(five.repairs, ["r5", "r4", "r3", "r2", "r1"]);
    let six = rule_as(Authority::Primary, &policy, json!({"n": 9}), json!({"n": 6}));
    assert_eq!(
        (six.verdict, six.rule.as_deref(), six.after),
        (Verdict::Reject, Some("r1"), fields(json!({"n": 9})))
    );
}

#[test]
fn review_holds_a_write_and_later_rules_still_apply() {
    let mut definition = Policy::parse(Policy::bundled("strict").unwrap()).unwrap().definition().clone();
    definition.rules.extend(Policy::parse(PRICING).unwrap().definition().rules.clone());
    let policy = Policy::from_definition(definition).unwrap();
    let cases = [
        (Authority::Primary, json!({"discount": 1}), Verdict::Commit, false, 0),
        (Authority::Agent, json!({"discount": 1}), Verdict::Repair, true, 0),
        (Authority::Agent, json!({"discount": 99}), Verdict::Repair, true, 1),
        (Authority::Agent, json!({"price": 1}), Verdict::Reject, false, 0),
        (Authority::Agent, json!({"tier": "free"}), Verdict::Forget, true, 0),
    ];
    for (authority, requested, verdict, review, repairs) in cases {
        let outcome = rule_as(authority, &policy, json!({}), requested);
        assert_eq!((outcome.verdict, outcome.review, outcome.repairs.len()), (verdict, review, repairs));
    }
}

#[test]
fn a_rule_without_an_answer_rejects_once_it_is_reached() {
    for (when, hint) in [
        ("after.gone > 1", "has(after.gone)"),
        ("after.n", "has()"),
        ("nonsense(", "not valid CEL"),
        ("'a'.matches('(')", "unclosed group"),
    ] {
        let policy = Policy::from_stored(rules(json!([
            {"name": "first", "when": "after.n == 0", "then": "forget", "fields": ["n"]},
            {"name": "broken", "when": when, "then": "review"},
        ])));
        assert_eq!(rule_as(Authority::Primary, &policy, json!({}), json!({"n": 0})).verdict, Verdict::Forget);
        let outcome = rule_as(Authority::Primary, &policy, json!({}), json!({"n": 1}));
        assert_eq!(outcome.verdict, Verdict::Reject);
        assert!(outcome.reason.contains("`broken`") && outcome.reason.contains(hint), "{outcome:?}");
    }
}

#[test]
fn validation_holds_values_to_their_declarations() {
    let policy = Policy::parse(PRICING).unwrap();
    assert_eq!(policy.validate(&fields(json!({"discount": 100.0, "price": 1, "tier": "paid"}))), Ok(()));
    assert_eq!(Policy::default().validate(&fields(json!({"anything": true}))), Ok(()));
    let cases = [
        (json!({"discount": true}), "`discount` must be an integer, not true"),
        (json!({"discount": "5"}), "`discount` must be an integer, not \"5\""),
        (json!({"discount": 1.5}), "`discount` must be an integer, not 1.5"),
        (json!({"discount": 101}), "`discount` must be at most 100, not 101"),
        (json!({"price": 0}), "`price` must be at least 0.5, not 0"),
        (json!({"tier": "gold"}), "`tier` must be one of \"free\", \"paid\", not \"gold\""),
        (json!({"teir": "free"}), "`teir` is not a declared field; use one of: discount, price, tier"),
    ];
    for (requested, message) in cases {
        assert_eq!(policy.validate(&fields(requested)), Err(message.to_owned()));
    }
}

#[test]
fn the_version_follows_meaning_and_not_layout() {
    let policy = Policy::parse(PRICING).unwrap();
    let resaved = format!("\u{feff}# ours\n{PRICING}").replace('\n', "\r\n").replace("= 30 }", "= 30.0 }");
    for same in [resaved, policy.to_toml()] {
        assert_eq!(Policy::parse(&same).unwrap().version(), policy.version());
    }
    let stored = serde_json_canonicalizer::to_string(policy.definition()).unwrap();
    assert_eq!(Policy::from_stored(serde_json::from_str(&stored).unwrap()).definition(), policy.definition());
    assert_ne!(Policy::parse(&PRICING.replace("< 5", "< 6")).unwrap().version(), policy.version());
}

#[test]
fn the_stored_form_is_fixed() {
    let policy =
        Policy::parse("[[rule]]\nname = 'a'\nwhen = 'true'\nthen = 'repair'\nset = { n = 1 }").unwrap();
    let stored = r#"{"rules":[{"name":"a","set":{"n":1},"then":"repair","when":"true"}]}"#;
    assert_eq!(policy.version(), hex::encode(Sha256::digest(stored)));
    assert_eq!(Policy::default().version(), hex::encode(Sha256::digest(r#"{"rules":[]}"#)));
}

#[test]
fn the_manuals_policy_parses() {
    let manual = include_str!("../../../../docs/policy.md").replace("\r\n", "\n");
    let (source, _) = manual.split_once("```toml\n").unwrap().1.split_once("```").unwrap();
    assert_eq!(Policy::parse(source).unwrap().definition().examples.len(), 2);
}

#[test]
fn bundled_policies_parse() {
    let counts = BUNDLED
        .iter()
        .map(|name| Policy::parse(Policy::bundled(name).unwrap()).unwrap().definition().rules.len());
    assert_eq!(counts.collect::<Vec<_>>(), [0, 1]);
}

/// `^` marks the place that the error must point at.
fn check_refusal(marked: &str, message: &str) {
    let (preceding, _) = marked.split_once('^').unwrap();
    let place = (preceding.split('\n').count(), preceding.rsplit('\n').next().unwrap().chars().count() + 1);
    let error = Policy::parse(&marked.replace('^', "")).unwrap_err();
    assert!(error.message.contains(message), "{marked}\n{error}");
    assert_eq!(error.line.zip(error.column), Some(place), "{marked}\n{error}");
}

#[test]
fn a_fault_in_the_file_is_pointed_at() {
    let edits = [
        ("only_declared_fields", "^only_fields", "unknown key `only_fields`"),
        ("reason =", "^because =", "unknown key `because`"),
        ("\"reject\"", "^\"deny\"", "expected one of `reject`"),
        ("\"floor\"", "^\"cap\"", "an earlier rule has this name"),
        ("\"floor\"", "^\" \"", "must be one line"),
        ("\"repair\"\nset = { discount = 30 }", "^\"repair\"", "a repair needs `set`"),
        ("\"forget\"\nfields = [\"price\"]", "^\"forget\"", "a forget needs `fields`"),
        ("\"repair\"\nset = ", "\"reject\"\nset = ^", "`set` goes only with"),
        ("set = { discount = 30", "set = { discount = ^130", "must be at most 100"),
        ("set = { discount = 30 }", "set = ^{ price = nan }", "cannot be stored exactly"),
        ("[\"price\"]", "^[\"cost\"]", "`cost` is not a declared field"),
        ("after.price < 5", "after^.prise < 5", "`prise` is not a declared field"),
        ("after.price < 5", "after.price ^== '5'", "cannot be applied to a number and text"),
        ("min = 0,", "min = ^101,", "above `max`"),
        ("one_of = [\"free\"", "one_of = ^[1", "must be text"),
        ("one_of =", "min = ^1, one_of =", "needs the type"),
        ("verdict = \"repair\"", "verdict = ^\"COMMIT\"", "example 1: expected COMMIT but got REPAIR"),
        ("after = { price = 9.5,", "after = ^{", "expected discount = 30 but got discount = 30, price = 9.5"),
        ("card = {", "action = ^\"amnd\"\ncard = {", "unknown action"),
    ];
    for (old, new, message) in edits {
        check_refusal(&PRICING.replacen(old, new, 1), message);
    }
}

#[test]
fn a_fault_in_a_condition_is_pointed_at_inside_its_string() {
    let cases = [
        (r#""after.n ^= 3""#, "did you mean `==`?"),
        (r#""after.n > 3 ^and true""#, "did you mean `&&`?"),
        (r#""after.n >^""#, "not valid CEL"),
        (r#""card.text == \"\u00e9日\" && ^aftr.n > 3""#, "`aftr` is not a variable"),
        (
            "'''\n  card.text == \"é\\n\" &&\n  card^.knd == 1'''",
            "`card.knd` does not exist; use one of: card.kind",
        ),
        ("\"\"\"true && \\\n    actor.door == ^'mpc'\"\"\"", "`actor.door` is never \"mpc\""),
        ("'card.text == \"日本\" && after.n ^= 3'", "not valid CEL"),
        (r#""card.kind in ^['fact', 'decison']""#, "is never \"decison\""),
        (r#""card.text.matches(^'(a')""#, "unclosed group"),
        (r#""card.text.includes^('a')""#, "`includes` is not a function"),
    ];
    for (when, message) in cases {
        check_refusal(&format!("[[rule]]\nname = 'r'\nwhen = {when}\nthen = 'reject'\n"), message);
    }
}

#[test]
fn oversized_policies_are_refused() {
    let many = (0..201).map(|n| json!({"name": format!("r{n}"), "when": "false", "then": "reject"}));
    assert!(
        Policy::from_definition(rules(many.collect())).unwrap_err().message.contains("at most 200 rules")
    );
    assert!(Policy::parse(&"#".repeat(2 << 20)).unwrap_err().message.contains("1 MiB"));
    assert!(Policy::parse(&format!("rule = {}", "[".repeat(100_000))).is_err());
}
