//! Replicas, the outbox, and the server's guard.

use serde_json::json;

use super::site;
use super::site::holds;
use crate::support::Project;

const QUESTION: &str = "What does the paperback cost?";

fn price<'a>(text: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["remember", text, "--topic", "price/paperback"], more].concat()
}

#[test]
fn a_write_reaches_every_laptop_with_its_member_and_the_same_answer() {
    let site = site();
    let (ana, ben) = (site.laptop("ana", "editor"), site.laptop("ben", "reader"));
    let ruling = ana.json(&price("The paperback costs $18.", &[]));
    assert_eq!(ruling["actor"], json!({ "authority": "primary", "door": "cli", "member": "ana" }));
    assert_eq!(ben.ask(QUESTION)["status"], "unknown");
    assert_eq!(ben.json(&["sync"])["received"], 1);

    let mut packet = ben.ask(QUESTION);
    let replica = packet["coverage"].as_object_mut().unwrap().remove("replica").unwrap();
    assert!(replica["age_seconds"].is_u64() && replica["pending"] == 0, "{replica}");
    assert_eq!(packet["selected"][0]["id"], ruling["card"]["id"]);
    assert_eq!(packet, site.api(&site.token("web", "reader"), "ask", Some(json!({ "question": QUESTION }))));
    assert_eq!(ben.json(&["verify"]), ana.json(&["verify"]));
}

#[test]
fn authority_is_the_lower_of_the_tokens_and_the_laptops() {
    let site = site();
    let (ana, bot, reader) =
        (site.laptop("ana", "editor"), site.laptop("bot", "agent"), site.laptop("rea", "reader"));
    let by_agent = ana
        .run_as_agent(&["remember", "Tests run nightly.", "--authority", "primary", "--json"])
        .exits(0)
        .json();
    assert_eq!(by_agent["card"]["authority"], "agent");
    assert_eq!(bot.json(&["remember", "Logs are kept for a week."])["card"]["authority"], "agent");

    let id = by_agent["card"]["id"].as_str().unwrap();
    bot.run(&["forget", id, "--why", "I say so", "--yes"]).exits(3);
    assert!(ana.run(&["forget", id, "--why", "Wrong", "--yes"]).exits(3).stderr.contains("admin"));
    reader.run(&["remember", "Readers can write."]).exits(3);
    for laptop in [&ana, &reader] {
        assert_eq!(laptop.json(&["remote"])["pending"], json!([]), "a refused write does not wait");
    }
    assert_eq!(ana.json(&["adopt", id, "--why", "True"])["card"]["authority"], "primary");
}

#[test]
fn an_offline_write_waits_without_its_secrets_and_is_ruled_on_once() {
    let mut site = site();
    let ana = site.laptop("ana", "editor");
    ana.json(&price("The paperback costs $18.", &[]));
    site.stop();
    let secret = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let waiting = ana.json(&["remember", &format!("The deploy job signs in with {secret}")]);
    assert_eq!((&waiting["pending"], &waiting["guard"]), (&json!(true), &json!(null)));
    assert!(holds(&ana.data(), "The deploy job") && !holds(&ana.data(), &secret));
    let packet = ana.ask(QUESTION);
    assert_eq!(
        (&packet["status"], &packet["coverage"]["replica"]["pending"]),
        (&json!("answered"), &json!(1))
    );
    ana.run(&["sync"]).exits(1);
    ana.run(&["remote", "remove"]).exits(2);

    // As if the laptop had died after sending it.
    let letter =
        std::fs::read_dir(ana.database().with_file_name("outbox")).unwrap().next().unwrap().unwrap().path();
    let content = std::fs::read(&letter).unwrap();
    site.resume();
    let first = ana.json(&["sync"]);
    std::fs::write(&letter, content).unwrap();
    let second = ana.json(&["sync"]);
    assert_eq!((&first["received"], &second["received"]), (&json!(1), &json!(0)));
    assert_eq!(first["rulings"], second["rulings"]);
    assert_eq!(ana.json(&["remote"])["pending"], json!([]));
}

#[test]
fn a_waiting_write_that_the_server_turns_away_stays_until_it_is_discarded() {
    let mut site = site();
    let ana = site.laptop("ana", "editor");
    let id = ana.remember(&["Tests run nightly."]);
    site.stop();
    ana.json(&["forget", &id, "--why", "Wrong", "--yes"]);
    ana.json(&["remember", "Logs are kept for a week."]);
    site.resume();
    let synced = ana.run(&["sync", "--json"]).exits(3).json();
    assert_eq!(synced["rulings"][0]["guard"]["verdict"], "COMMIT");
    let left = ana.json(&["remote", "discard", synced["refused"][0]["proposal"].as_str().unwrap()]);
    assert_eq!(left["pending"], json!([]));
}

#[test]
fn rival_offline_decisions_are_never_settled_by_their_order() {
    let mut site = site();
    let (ana, ben) = (site.laptop("ana", "editor"), site.laptop("ben", "editor"));
    ana.json(&price("The paperback costs $18.", &[]));
    let amended = ana.remember(&["Standups are at 9."]);
    let font = |text| ana.remember(&[text, "--topic", "font", "--state", "proposed"]);
    let fonts = [font("The font is Garamond."), font("The font is Caslon.")];
    ben.json(&["sync"]);
    site.stop();
    for (laptop, n, font) in [(&ana, 10, &fonts[0]), (&ben, 11, &fonts[1])] {
        laptop.json(&price(&format!("The paperback costs ${n}."), &["--replace"]));
        laptop.json(&["remember", &format!("The ebook costs ${n}."), "--topic", "price/ebook", "--replace"]);
        laptop.json(&["amend", &amended, "--text", &format!("Standups are at {n}."), "--why", "Moved"]);
        laptop.json(&["adopt", font, "--why", "It reads well"]);
        laptop.json(&["remember", &format!("The print run is {n} copies."), "--topic", "run"]);
    }
    // What a laptop wrote itself is no surprise to it.
    ana.json(&price("The paperback costs $12.", &["--replace"]));
    site.resume();

    let rules = |synced: serde_json::Value| -> Vec<_> {
        synced["rulings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|ruling| ruling["guard"]["rule"].as_str().map(str::to_owned))
            .collect()
    };
    assert_eq!(rules(ana.json(&["sync"])), vec![None; 6]);
    let outdated = Some("outdated".to_owned());
    assert_eq!(rules(ben.run(&["sync", "--json"]).exits(3).json()), [vec![outdated; 4], vec![None]].concat());
    assert_eq!(ben.ask(QUESTION)["selected"][0]["text"], "The paperback costs $12.");
    assert_eq!(ben.json(&["show", &fonts[0]])["state"], "current");
    let review = ben.json(&["review"]);
    assert_eq!(
        [&review["proposed"], &review["conflicts"]].map(|list| list.as_array().unwrap().len()),
        [4, 1],
        "{review}"
    );
}

#[test]
fn a_forget_reaches_every_copy() {
    let site = site();
    let (ana, ben, behind) =
        (site.laptop("ana", "admin"), site.laptop("ben", "reader"), site.laptop("cy", "reader"));
    let id = ana.remember(&["The zanzibarite vault is under the stairs."]);
    ben.json(&["sync"]);
    assert!(holds(&ben.data(), "zanzibarite") && holds(&site.project.data(), "zanzibarite"));
    ana.json(&["amend", &id, "--text", "The zanzibarite vault is in the attic.", "--why", "Moved"]);
    ana.json(&["forget", &id, "--why", "Private", "--yes"]);
    for laptop in [&ana, &ben, &behind, &site.laptop("new", "reader")] {
        laptop.json(&["sync"]);
        assert!(!holds(&laptop.data(), "zanzibar"));
        assert_eq!(laptop.json(&["show", &id])["state"], "forgotten");
        assert_eq!(laptop.json(&["verify"])["events"], 4);
    }
    assert!(!holds(&site.project.data(), "zanzibar"));
}

#[test]
fn imports_and_policies_go_through_the_server() {
    let mut site = site();
    let (ana, ben) = (site.laptop("ana", "admin"), site.laptop("ben", "editor"));
    ana.write("policy.toml", "[[rule]]\nname = \"cap\"\nwhen = \"has(after.discount) && after.discount > 30\"\nthen = \"reject\"\n");
    ana.json(&["policy", "apply", "policy.toml"]);
    let refused = ben.run(&["remember", "Half price.", "--field", "discount=50", "--json"]).exits(3).json();
    assert_eq!(refused["guard"]["rule"], "cap");

    ben.write(
        "rows.jsonl",
        format!(
            "{}\n{}\n",
            json!({ "key": "a", "text": "Orders are in MongoDB." }),
            json!({ "key": "b", "text": "Orders are in PostgreSQL.", "supersedes": "a" })
        ),
    );
    let imported = ben.json(&["import", "rows.jsonl"]);
    assert_eq!(imported["added"], 2);
    assert_eq!(ben.json(&["import", "rows.jsonl"])["unchanged"], 2);
    ana.json(&["sync"]);
    assert_eq!(ana.json(&["status"])["states"], json!({ "current": 1, "superseded": 1 }));

    ben.json(&["import", "--undo", imported["import"].as_str().unwrap()]);
    ana.json(&["sync"]);
    assert_eq!(ana.json(&["list"])["cards"], json!([]));

    site.stop();
    ben.write("more.jsonl", r#"{"text": "Invoices go out monthly."}"#);
    ben.run(&["import", "more.jsonl"]).exits(1);
    assert_eq!(ben.json(&["verify"]), ana.json(&["verify"]));
}

#[test]
fn joining_loses_nothing_and_leaving_keeps_the_history() {
    let site = site();
    let (own, token) = (Project::new(), site.token("ana", "editor"));
    for work in [["branch", "what-if"], ["remember", "My own note."]] {
        own.json(&work);
        assert!(site.join(&own, &token).exits(2).stderr.contains("of its own"));
    }
    site.join(&own, "mct_wrong").exits(1);
    own.run_as_agent(&["remote", "add", &site.url, "--token", &token]).exits(3);
    own.run(&["remote", "add", "not a URL", "--token", &token]).exits(2);
    own.remember(&["It still takes writes."]);

    let ana = site.laptop("ana", "editor");
    let id = ana.remember(&["Tests run nightly."]);
    ana.json(&["remote", "remove"]);
    ana.json(&["retire", &id, "--why", "On my own now"]);
    assert_eq!(ana.json(&["why", &id])["events"].as_array().unwrap().len(), 2);
    assert_eq!(ana.json(&["verify"])["takeovers"].as_array().unwrap().len(), 1);
    assert_eq!(site.api(&token, "status", None)["states"], json!({ "current": 1 }));
}

#[test]
fn logs_and_metrics_name_routes_and_nothing_that_a_user_wrote() {
    let site = site();
    let token = site.token("ana", "editor");
    site.api(&token, "cards", Some(json!({ "text": "The quetzal flies at dawn." })));
    assert_eq!(site.call(&token, "/api/v1/cards/quetzal?q=quetzal", None).0, 404);
    let (metrics, log) = (site.call(&token, "/api/v1/metrics", None).1, site.log());
    assert!(metrics.contains(r#"_count{method="POST",route="/api/v1/cards",status="200"} 1"#), "{metrics}");
    assert!([&metrics, &log].iter().all(|text| !text.contains("quetzal") && !text.contains(&token)));
    let line: serde_json::Value = serde_json::from_str(log.lines().nth(1).unwrap()).unwrap();
    assert_eq!((&line["client"], &line["error"]), (&json!("127.0.0.1"), &json!("not_found")));
}

#[test]
fn a_private_card_stays_on_its_laptop_and_no_other_write_forks_the_replica() {
    let site = site();
    let ana = site.laptop("ana", "admin");
    let id = ana.remember(&["My quetzal is called Pip.", "--private"]);
    ana.json(&["amend", &id, "--text", "My quetzal is called Pop.", "--why", "Renamed", "--private"]);
    assert!(ana.run(&["branch", "what-if"]).exits(2).stderr.contains("only its server"));
    ana.json(&["sync"]);
    assert_eq!(ana.json(&["verify"]), site.api(&site.token("web", "reader"), "verify", None));
    assert_eq!(site.laptop("ben", "reader").json(&["status"])["events"], 1);
}
