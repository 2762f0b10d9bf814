//! Which card answers a question, by words alone.

use jiff::civil::date;
use memcourt_core::resolve::Status;
use memcourt_service::{Ask, Remember};

use crate::support::{ask, memory_of, remember, run, texts};

/// Every card is in one memory, and must be the only answer to its question.
#[track_caller]
fn each_answers(cases: &[(&str, &str)]) {
    let service = memory_of(&Vec::from_iter(cases.iter().map(|(text, _)| *text)));
    for (text, question) in cases {
        assert_eq!(texts(&ask(&service, question).selected), [*text], "{question}");
    }
}

#[test]
fn a_card_holds_between_its_dates() {
    let service = memory_of(&[]);
    let (valid_from, valid_until) = (Some(date(2020, 3, 1)), Some(date(2020, 3, 31)));
    remember(&service, Remember { valid_from, valid_until, ..Remember::new("The launch discount is 20%") });
    assert_eq!(ask(&service, "launch discount").status, Status::NotCurrent);
    assert_eq!(
        run(&service, Ask { as_of: valid_until, ..Ask::new("launch discount") }).status,
        Status::Answered
    );
}

#[test]
fn words_are_found_across_forms_accents_identifiers_and_scripts() {
    each_answers(&[
        ("Retries are handled by RetryingHttpClient", "what handles http retry"),
        ("Tea is free.", "Is tea free?"),
        ("The café opens at nine", "when does the cafe open"),
        ("我们决定使用用户身份验证服务", "用户身份"),
        ("注文データベースにはPostgreSQLを採用する", "注文のデータベースは何ですか"),
        ("배포는 매주 화요일에 진행한다", "배포 화요일"),
        ("My desk is by the window", "Where is my desk?"),
    ]);
}

#[test]
fn a_short_card_is_found_by_the_kind_of_thing_that_it_names() {
    each_answers(&[
        ("We use Terraform 1.7", "Which Terraform version?"),
        ("Production runs in eu-west-2", "Which region is production in?"),
        ("We use Postgres", "Which database do we use?"),
    ]);
}

#[test]
fn a_question_about_another_subject_is_not_answered() {
    let service = memory_of(&[
        "Don't use Lambda for long jobs",
        "Logs are kept for 30 days",
        "Room 12 seats 8",
        "Room 14 seats 30",
        "The Pro plan costs $20 a month",
    ]);
    assert_eq!(texts(&ask(&service, "How many does room 14 seat?").selected), ["Room 14 seats 30"]);
    for question in
        ["How long are metrics kept?", "How many does room 15 seat?", "What does the Enterprise plan cost?"]
    {
        assert_eq!(ask(&service, question).status, Status::Unknown, "{question}");
    }
}
