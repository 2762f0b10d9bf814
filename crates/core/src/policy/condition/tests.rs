use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;
use crate::policy::tests::fields;
use crate::policy::{ActorFacts, CardFacts};

fn evaluate_on(text: &str, source: &str) -> Result<bool, String> {
    let definition = Definition::default();
    Condition::check(source, &definition).map_err(|error| format!("refused: {}", error.message))?;
    let (before, after) =
        (fields(json!({"n": 10})), fields(json!({"n": 19, "rate": 0.5, "tier": "paid", "on": true})));
    let card = CardFacts { topic: "Price/Cafe\u{301}", text, evidence: 2, ..CardFacts::default() };
    let situation =
        Situation { before: &before, after: &after, card, action: "amend", actor: ActorFacts::default() };
    Condition::compile(source, &definition).unwrap().holds(&situation)
}

fn evaluate(source: &str) -> Result<bool, String> {
    evaluate_on(" Naïve TODO ", source)
}

#[test]
fn conditions_mean_what_they_say() {
    let truths = [
        "after.n + 1 == 20 && after.n * after.rate == 9.5 && after.n - 1u == 18.0 && -after.rate < 0",
        "after.n / before.n == 1 && double(after.n) / before.n == 1.9 && after.n % 2 == 1",
        "7 / 2 == 3 && -7 / 2 == -3 && 7 / 2.0 == 3.5 && 7.0 / 2 == 3.5",
        "9223372036854775807 + 1.0 > 0",
        "int('12') == 12 && double('0.5') == after.rate && string(after.n) == '19'",
        "after.on && !has(after.gone) && 'tier' in after && after['tier'] == 'paid' && after != before",
        "type(after.tier) == string && type(after.n) == int && after.tier != 5",
        "size(card.text) == 12 && card.text.trim().lowerAscii().endsWith('todo') && card.text.matches(r'\\bTODO')",
        "card.topic == 'PRICE/café' && card.topic.startsWith('Price/') && card.topic.matches('^PRICE')",
        r"card.text.matches(r'^ \w{5} ') && after.tier.matches(r'(?i)^\w{3}D$') && after.tier.matches(r'^\pL+$')",
        "has(card.text) && has(card.evidence) && !has(card.rationale) && !has(actor.member)",
        "action in ['amend', 'adopt'] && actor.door == 'cli' && card.kind == 'decision' && card.evidence == 2",
        "before.all(k, k in after) && after.exists(k, after[k] == 0.5) && after.exists_one(k, k.contains('ie'))",
        "after.filter(k, size(k) < 3).map(k, k + '!') == ['n!', 'on!']",
        "[1, 2].map(x, x > 1, x * 2) == [4]",
        "{'paid': 20, 'free': 0}[after.tier] > after.n && {'a': 1}.a == 1 && has({'a': 1}.a)",
        "(card.title + ' ' + card.text + ' ' + card.rationale).contains('TODO')",
        "(after.gone > 1 || true) && !(after.gone > 1 && false) && (after.on ? true : after.gone)",
        &["after.n == 1"; 100].join(" || ").replacen('1', "19", 1),
    ];
    for source in truths {
        assert_eq!(evaluate(source), Ok(true), "{source}");
        assert_eq!(evaluate(&format!("!({source})")), Ok(false), "{source}");
    }
}

#[test]
fn a_condition_without_an_answer_says_why() {
    let cases = [
        ("after.gone > 1 || false", "has(after.gone)"),
        ("after.tier > 5", "`>` cannot be applied to text and a number"),
        ("after.n / 0 > 1", "divides by zero"),
        ("9223372036854775807 + after.n > 0", "overflows"),
        ("-9223372036854775807 - after.n < 0", "overflows"),
        ("4611686018427387904 * after.n > 0", "overflows"),
        ("-(-9223372036854775807 - 1) > 0", "overflows"),
        ("double('NaN') > 1", "not a number"),
        ("[1][1] == 1", "no item 1"),
        ("after.all(k, after[k] != 0 && after[k] > 0)", "cannot be applied"),
    ];
    for (source, cause) in cases {
        let error = evaluate(source).unwrap_err();
        assert!(error.contains(cause) && !error.starts_with("refused"), "{source}: {error}");
    }
}

#[test]
fn mistaken_and_costly_conditions_are_refused() {
    let cases = [
        ("", "not valid CEL"),
        ("card.priority", "where a boolean is needed"),
        ("card.priority == '5'", "cannot be applied"),
        ("card.text.contains()", "cannot be applied"),
        ("card.authority < 'primary'", "ordered by spelling"),
        ("after.n == null", "has("),
        ("card['kind'] == 'fact'", "needs a member"),
        ("card.text.matches(after.tier)", "in quotes"),
        (r"card.text.matches(r'(\w{500}){500}')", "too large"),
        ("after.all(a, after.all(b, a == b))", "loop inside a loop"),
        ("size(['a'].map(x, x + x).map(x, x + x)) > 0", "second `map`"),
        ("after.all(k, card.text + k != '')", "too costly"),
        (&format!("{} == ''", ["card.text"; 9].join(" + ")), "too costly"),
        (&format!("{}true{}", "(true==".repeat(200), ")".repeat(200)), "nested over"),
        (&format!("{}1{} == []", "[".repeat(900), "]".repeat(900)), "nested over"),
        (&format!("{} > 0", ["1"; 900].join("+")), "nested over"),
        (&format!("after{}", ".a".repeat(900)), "nested over"),
        (&format!("{}true", "true?true:".repeat(190)), "nested over"),
        (&"!".repeat(100_000), "over 2000 characters"),
    ];
    for (source, cause) in cases {
        let error = evaluate(source).unwrap_err();
        assert!(error.starts_with("refused") && error.contains(cause), "{source}: {error}");
    }
}

#[test]
fn work_on_a_huge_card_is_bounded() {
    let text = "a".repeat(4 << 20);
    let search =
        |words: usize| format!("[{}].exists(word, card.text.startsWith(word))", vec!["'b'"; words].join(","));
    assert_eq!(evaluate_on(&text, &search(100)), Ok(false));
    assert!(evaluate_on(&text, &search(400)).unwrap_err().contains("too much work"));
}

/// Conditions over small integers, in which some terms fail.
fn standard_conditions() -> impl Strategy<Value = String> {
    let binary = |operands: BoxedStrategy<String>, operators: &'static [&'static str]| {
        (operands.clone(), prop::sample::select(operators), operands)
            .prop_map(|(a, op, b)| format!("({a} {op} {b})"))
    };
    let leaf = prop_oneof![9 => (-3..4).prop_map(|n: i32| n.to_string()), 1 => Just("[1][2]".to_owned())];
    let number = leaf.prop_recursive(2, 4, 2, move |inner| binary(inner, &["+", "-", "*"])).boxed();
    let quantifier = prop::sample::select(&["all", "exists", "exists_one"][..]);
    let quantified = (prop::collection::vec(0..4, 0..4), quantifier)
        .prop_map(|(items, quantifier)| format!("{items:?}.{quantifier}(x, [true, false, true][x])"));
    prop_oneof![binary(number, &["<", "<=", ">", ">=", "==", "!="]), quantified].prop_recursive(
        3,
        8,
        3,
        move |inner| {
            let choice = [inner.clone(), inner.clone(), inner.clone()]
                .prop_map(|[a, b, c]| format!("({a} ? {b} : !{c})"));
            prop_oneof![binary(inner, &["&&", "||"]), choice]
        },
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn answers_agree_with_the_cel_crate(source in standard_conditions()) {
        let reference = cel::Context::default().resolve(&parse(&source).unwrap());
        prop_assert_eq!(evaluate(&source).ok().map(cel::Value::Bool), reference.ok());
    }

    #[test]
    fn any_text_compiles_or_is_faulted_within_itself(source in r#"(after|card\.text|has|all|[-.,:?!()\[\]{}'"\\`rbxu01é“ \n]|&&|==){0,12}"#) {
        if let Err(error) = Condition::check(&source, &Definition::default()) {
            prop_assert!(error.offset <= source.chars().count());
        }
    }
}
