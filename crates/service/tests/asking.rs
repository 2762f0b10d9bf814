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

#[test]
fn other_languages_are_stemmed_and_their_stop_words_count_for_little() {
    each_answers(&[
        ("Die Rechnungen werden zehn Jahre aufbewahrt", "Wie lange wird eine Rechnung aufbewahrt?"),
        ("हम तीन कमरों का किराया देते हैं", "कमरे का किराया?"),
        ("Los pedidos se envían los martes", "¿Cuándo se envía un pedido?"),
        ("Le vacanze aziendali sono in agosto", "Quando è la vacanza aziendale?"),
    ]);
}

#[test]
fn a_date_narrows_the_answer_and_never_hides_it() {
    let service = memory_of(&[]).with_clock(|| "2025-03-05T12:00:00Z".parse().unwrap());
    for (text, day) in [
        ("Invoices carry the logo", date(2024, 1, 5)),
        ("Invoices go out monthly", date(2025, 2, 25)),
        ("The fair is on 2025-06-01", date(2024, 9, 9)),
    ] {
        remember(&service, Remember { date: Some(day), ..Remember::new(text) });
    }
    for (question, answer) in [
        ("What did we decide about invoices in February 2025?", "Invoices go out monthly"),
        ("What did we decide last week?", "Invoices go out monthly"),
        ("What was decided on 5 January 2024?", "Invoices carry the logo"),
        ("What did we decide about the logo on 2023-07-07?", "Invoices carry the logo"),
        ("Is the fair on 2025-06-01?", "The fair is on 2025-06-01"),
    ] {
        assert_eq!(texts(&ask(&service, question).selected), [answer], "{question}");
    }
}

#[test]
fn a_long_note_answers_with_the_passage_that_matches_and_only_for_its_subject() {
    let filler = "Visitors sign the book at the door.\n\n".repeat(30);
    let service = memory_of(&[&format!(
        "{filler}The kiln is fired on Mondays.\n\n{filler}The basic course costs $90."
    )]);
    assert_eq!(texts(&ask(&service, "When is the kiln fired?").selected), ["The kiln is fired on Mondays."]);
    assert_eq!(ask(&service, "What does the advanced course cost?").status, Status::Unknown);
}

#[test]
fn a_newer_card_with_the_same_words_is_shown_under_the_answer() {
    let service = memory_of(&[
        "Team lunch happens at the noodle bar",
        "Parking is free",
        "From now on lunch comes from the deli",
    ]);
    let packet = ask(&service, "Where does team lunch happen?");
    assert_eq!(
        (texts(&packet.selected), texts(&packet.later)),
        (vec!["Team lunch happens at the noodle bar"], vec!["From now on lunch comes from the deli"])
    );
}
