use serde_json::json;

use super::host::{Session, assert_has, import};
use crate::support::Project;

fn shop() -> Project {
    let project = Project::new();
    project.remember(&[
        "Orders are stored in PostgreSQL",
        "--topic",
        "database",
        "--why",
        "We need transactions",
    ]);
    project.remember(&[
        "Store orders in MongoDB",
        "--topic",
        "database",
        "--state",
        "rejected",
        "--why",
        "No joins",
    ]);
    project.remember(&["Send receipts by fax", "--state", "rejected", "--why", "Nobody has one"]);
    project.remember(&["Rewrite the API in Haskell", "--state", "rejected"]);
    project.remember(&["The paperback costs $18"]);
    project.remember(&["Integration tests run nightly against a fresh container"]);
    project
}

#[test]
fn most_prompts_get_nothing() {
    let project = shop();
    let session = Session::started(&project, "a");
    for prompt in [
        "",
        "yes",
        "continue",
        "Fix the failing tests",
        "Rename the orders variable in main.rs",
        "Document the API, and keep it UTF-8.",
        "What does this function do?",
        "Can you send me a summary of the diff?",
        "<task-notification>\n<result>Store orders in MongoDB for PAY-9</result>\n</task-notification>",
    ] {
        assert_eq!(session.prompt(prompt), "", "{prompt}");
    }
}

#[test]
fn a_prompt_gets_what_bears_on_it_once_until_the_card_or_the_context_changes() {
    let project = shop();
    let (session, question) = (Session::started(&project, "a"), "How much does the paperback cost?");
    assert_has(&session.prompt(question), &["$18", "primary authority", "event ", "no evidence"]);
    assert_eq!(session.prompt(question), "");
    session.start("compact");
    assert_has(&session.prompt(question), &["$18"]);
    let id = project.ask(question)["selected"][0]["id"].as_str().unwrap().to_owned();
    project.json(&["amend", &id, "--text", "The paperback costs $19", "--why", "A slip"]);
    assert_has(&session.prompt(question), &["$19"]);
}

#[test]
fn one_sentence_of_a_long_prompt_brings_back_a_rejected_idea() {
    let project = shop();
    import(&project, (0..300).map(|n| json!({ "text": format!("Checkout page p{n} loads slowly on phone m{n} during evening sales") })));
    let filler =
        "The checkout page loads slowly on a phone during evening sales. Support has had many complaints. ";
    for (session, repeats, sentence, expected) in [
        ("a", 1, "Let's just use MongoDB for this.", ["REJECTED", "No joins", "PostgreSQL"]),
        ("b", 12, "I think we should store the orders in mongodb.", ["REJECTED", "No joins", "PostgreSQL"]),
        ("c", 3, "Then send the receipts by fax.", ["REJECTED", "by fax", "Nobody has one"]),
        ("d", 2_000, "How about Haskell?", ["REJECTED", "API", "Haskell"]),
    ] {
        let prompt = format!("{}{sentence} {}", filler.repeat(repeats), filler.repeat(repeats.min(12)));
        assert_has(&Session::started(&project, session).prompt(&prompt), &expected);
    }
}

#[test]
fn a_conflict_and_a_waiting_proposal_come_with_their_marks() {
    let project = Project::new();
    project.remember(&["The request timeout is 30 seconds"]);
    project.remember(&["The request timeout is 60 seconds"]);
    project.remember(&["Deploys go out on Tuesdays", "--topic", "deploy day"]);
    project.run_as_agent(&["remember", "We switched to Thursdays", "--topic", "deploy day"]);
    let session = Session::started(&project, "a");
    assert_eq!(session.prompt("What is the request timeout?").matches("UNSETTLED").count(), 2);
    assert_has(&session.prompt("Put the deploy day in the calendar"), &["Tuesdays", "PROPOSED", "Thursdays"]);
}

#[test]
fn a_task_is_recalled_or_said_to_have_no_memory() {
    let project = Project::new();
    import(&project, (100..300).map(|n| json!({ "text": format!("PAY-{n}: pay 12 or 1") })));
    for (session, text) in [("old", "PAY-12: retries work"), ("b", "One"), ("c", "Two"), ("d", "Three")] {
        project.json(&["handoff", text, "--session", session, "--next", &format!("Do OPS-{}", text.len())]);
    }
    let session = Session::new(&project, "a");
    assert!(!session.start("startup").contains("PAY-12"));
    let told = session.prompt("Go on with PAY-12, then PAY-1, then OPS-5");
    assert_has(&told, &["retries work", "no memory of task PAY-1."]);
    assert_eq!(told.matches("no memory").count(), 1, "{told}");
    assert_eq!(session.prompt("And PAY-1?"), "");
}

#[test]
fn unspaced_scripts_are_searched_and_recalled() {
    for (text, phrases, question) in [
        ("我们决定使用用户身份验证服务", ["用户身份", "用户"], "用户身份验证用什么？"),
        ("ユーザー認証サービスを使うことに決めた", ["ユーザー認証", "認証"], "ユーザー認証を実装して"),
        ("사용자 인증 서비스를 사용하기로 결정했다", ["사용자 인증", "인증"], "사용자 인증 서비스는?"),
    ] {
        let project = Project::new();
        project.remember(&[text]);
        phrases
            .iter()
            .for_each(|phrase| assert_eq!(project.json(&["search", phrase])["cards"][0]["text"], text));
        assert_has(&Session::started(&project, "a").prompt(question), &[text]);
    }
}

#[test]
fn a_record_comes_for_an_option_that_it_turned_down_and_not_for_a_stray_word() {
    let project = shop();
    let context = "Jobs pile up at night, and an error can mean that one is lost. ".repeat(15);
    let options = "## Considered Options\n\n* RabbitMQ\n* Kafka\n\n## Decision Outcome\n\nChosen option: \"RabbitMQ\", \
        because an error must not lose a job.";
    project.write(
        "adr/0001-queue.md",
        format!("# Job queue\n\nStatus: accepted\n\n## Context\n\n{context}\n\n{options}\n"),
    );
    project.json(&["import", "adr"]);
    let session = Session::started(&project, "a");
    assert_eq!(session.prompt("What does this error mean?"), "");
    assert_has(&Session::started(&project, "b").prompt("Which queue handles errors?"), &["RabbitMQ"]);
    assert_has(
        &session.prompt("Let's put this on Kafka."),
        &["RabbitMQ", "Not chosen: Kafka", "0001-queue.md unchanged"],
    );
}

#[test]
fn naming_a_product_brings_the_decision_to_use_it() {
    let project = shop();
    project.remember(&["We use Terraform 1.7"]);
    assert_has(&Session::started(&project, "a").prompt("upgrade terraform"), &["Terraform 1.7"]);
}
