//! The suite of `mod.rs` on PostgreSQL, and what only a shared database does. `scripts/checks/team` runs it.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a helper that fails should fail the test"
)]

mod addresses;
mod agents;
mod laptops;
mod site;
#[expect(dead_code, reason = "the other suites use the rest")]
#[path = "../support/mod.rs"]
mod support;

use postgres::{Client, NoTls};
use serde_json::{Value, json};
use site::{Site, holds};
use support::{Project, Run};

fn setting(name: &str) -> String {
    std::env::var(name).expect("run this through scripts/checks/team, which starts PostgreSQL")
}

/// A machine with a new key, and the options for a new, empty database.
fn provisioned() -> (Project, Vec<String>) {
    let (project, admin) = (Project::bare(), setting("MEMCOURT_TEST_DATABASE"));
    let key = project.folder.join("team.key").to_str().unwrap().to_owned();
    let public = project.json(&["key", "create", "--output", &key]);
    let name = format!("test_{:.16}", public["public_key"].as_str().unwrap());
    Client::connect(&admin, NoTls).unwrap().batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
    let url = format!("{}/{name}", admin.rsplit_once('/').unwrap().0);
    (project, vec!["--database".into(), url, "--signing-key".into(), key])
}

fn site() -> Site {
    let (project, options) = provisioned();
    Site::start(project, options)
}

fn beside(site: &Site) -> Site {
    Site::start(Project::bare(), site.options.clone())
}

fn database(site: &Site) -> Client {
    Client::connect(&format!("{}?options=-csearch_path%3Dmemcourt", site.options[1]), NoTls).unwrap()
}

fn card(text: &str) -> Option<Value> {
    Some(json!({ "text": text }))
}

#[test]
fn servers_that_start_together_each_see_the_others_last_write() {
    let (_machine, options) = provisioned();
    let sites: Vec<Site> = std::thread::scope(|scope| {
        let starting = [(); 3].map(|()| scope.spawn(|| Site::start(Project::bare(), options.clone())));
        starting.into_iter().map(|site| site.join().unwrap()).collect()
    });
    let token = sites[0].token("ana", "admin");
    let mut last = String::new();
    for turn in 0..6 {
        let written =
            sites[turn % 3].api(&token, "cards", card(&format!("The marmalade recipe, part {turn}.")));
        last = format!("cards/{}", written["card"]["id"].as_str().unwrap());
        assert_eq!(sites[(turn + 1) % 3].api(&token, &last, None), written["card"]);
    }
    sites[0].api(&token, &format!("{last}/forget"), Some(json!({ "why": "Private" })));
    // The third server is asked nothing, and catches up by itself.
    let has_erased = |_| {
        std::thread::sleep(std::time::Duration::from_millis(250));
        !holds(&sites[2].project.data(), "part 5")
    };
    assert!((0..240).any(has_erased));
    let verified = sites[1].api(&token, "verify", None);
    for site in &sites {
        assert_eq!(site.api(&token, "verify", None), verified);
        assert!(holds(&site.project.data(), "part 4") && !holds(&site.project.data(), "part 5"));
    }
    let sql = "SELECT 1 FROM events WHERE position($1 IN line) > 0";
    let kept =
        ["part 4", "part 5"].map(|words| database(&sites[0]).query(sql, &[&words.as_bytes()]).unwrap().len());
    assert_eq!(kept, [1, 0]);
}

#[test]
fn a_workspace_shows_nothing_of_another_and_does_not_wait_for_it() {
    let site = site();
    let ours = site.token("ana", "admin");
    site.admin(&["token", "create", "--role", "admin", "--workspace", "shop"]).exits(2);
    site.admin(&["team", "create", "shop"]).exits(0);
    let grant = site.admin(&["token", "create", "--role", "admin", "--workspace", "shop"]).exits(0).json();
    let theirs = grant["token"].as_str().unwrap();
    let id = site.api(&ours, "cards", card("The quetzal flies at dawn."))["card"]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let claim = Some(json!({ "task": "Feed the quetzal", "seconds": 600 }));
    site.api(&ours, "claims", claim.clone());
    site.api(&ours, "branches", Some(json!({ "name": "quetzal" })));

    let document = site.api(theirs, "openapi.json", None);
    let mut shown_to_us = 0;
    for (path, _) in
        document["paths"].as_object().unwrap().iter().filter(|(_, item)| item.get("get").is_some())
    {
        let path: Vec<&str> =
            path.split('/').map(|part| if part.starts_with('{') { &id } else { part }).collect();
        let shows = |token| {
            let text = site.call(token, &path.join("/"), None).1;
            text.contains("quetzal") || text.contains("\"ana\"")
        };
        assert!(!shows(theirs), "{path:?}");
        shown_to_us += usize::from(shows(&ours));
    }
    assert!(shown_to_us >= 8, "{shown_to_us}");
    for (path, body) in [
        ("ask", json!({ "question": "Who flies at dawn?" })),
        ("capsule", json!({ "prompt": "Who flies at dawn?" })),
    ] {
        let shown = [&ours, theirs]
            .map(|token| site.api(token, path, Some(body.clone())).to_string().contains("quetzal"));
        assert_eq!(shown, [true, false], "{path}");
    }
    for (path, body) in [
        (format!("cards/{id}/retire"), json!({ "why": "Not ours" })),
        ("hearings".into(), json!({ "card": id })),
        ("branches/quetzal/drop".into(), json!({ "why": "Not ours" })),
    ] {
        assert_eq!(site.call(theirs, &format!("/api/v1/{path}"), Some(body)).0, 404, "{path}");
    }
    assert_eq!(site.api(theirs, "claims", claim)["granted"], true);
    site.admin(&["token", "revoke", grant["id"].as_str().unwrap()]).exits(2);

    let mut holder = database(&site);
    holder.batch_execute("BEGIN; SELECT FROM workspaces WHERE name = 'default' FOR UPDATE").unwrap();
    assert_eq!(site.api(theirs, "cards", card("The shop opens at 9."))["actor"]["member"], grant["name"]);
    assert_eq!(site.api(&ours, "status", None)["cards"], 1, "reading needs no lock");
}

#[test]
fn a_rotation_keeps_servers_and_laptops_working() {
    let mut old = site();
    let (ana, token) = (old.laptop("ana", "editor"), old.token("web", "editor"));
    ana.remember(&["Signed by the first key."]);
    let key = old.project.folder.join("new.key").to_str().unwrap().to_owned();
    let public = old.project.json(&["key", "create", "--output", &key])["public_key"].take();
    let both = Site::start(
        Project::bare(),
        [old.options.clone(), vec!["--signing-key".into(), key.clone()]].concat(),
    );
    both.api(&token, "cards", card("Still signed by the first key."));

    assert_eq!(old.admin(&["key", "rotate", "--to", &key]).exits(0).json()["rotated"], json!(["default"]));
    assert_eq!(old.admin(&["key", "rotate", "--to", &key]).exits(0).json()["rotated"], json!([]));
    assert_eq!(both.api(&token, "cards", card("Signed by the second key."))["signer"], public);
    assert_eq!(
        (old.call(&token, "/api/v1/cards", card("Too late.")).0, old.call("", "/readyz", None).0),
        (500, 503)
    );
    old.stop();
    old.admin(&["serve", "--listen", "127.0.0.1:0"]).exits(2);
    old.options[3] = key;
    old.resume();

    assert_eq!(ana.json(&["remember", "Written after it."])["signer"], public);
    let verified = ana.json(&["verify"]);
    assert_eq!(
        (&verified["events"], &verified["signers"][1], &verified["takeovers"]),
        (&json!(6), &public, &json!([]))
    );
}

#[test]
fn a_local_memory_moves_to_a_server_with_its_history() {
    let (site, own) = (site(), Project::new());
    let (id, erased) = (own.remember(&["Tests run nightly."]), own.remember(&["A note that was private."]));
    own.json(&["amend", &id, "--text", "Tests run hourly.", "--why", "Faster"]);
    own.json(&["forget", &erased, "--why", "Private", "--yes"]);
    let (before, history) = (own.json(&["verify"]), own.json(&["why", &id]));
    let move_to =
        |name| Run::of(own.command(&["team", "create", name, "--from-here"]).args(&site.options), "");
    move_to("Not A Name").exits(2);
    assert_eq!(own.json(&["verify"]), before);
    move_to("default").exits(0);
    own.run(&["remember", "This would fork it."]).exits(2);

    site.join(&own, &site.token("ana", "editor")).exits(0);
    own.remember(&["Written through the server."]);
    let ben = site.laptop("ben", "reader");
    assert_eq!(ben.json(&["why", &id]), history);
    assert_eq!(ben.json(&["verify", "--signer", before["signer"].as_str().unwrap()])["events"], 7);
}

#[test]
fn a_laptop_that_took_a_memory_back_moves_it_again_and_follows_it() {
    let (lost, next) = (site(), site());
    let (ana, ben) = (lost.laptop("ana", "editor"), lost.laptop("ben", "editor"));
    ana.remember(&["Tests run nightly."]);
    ana.json(&["remote", "remove"]);
    Run::of(ana.command(&["team", "create", "--from-here"]).args(&next.options), "").exits(0);
    next.join(&ana, &next.token("ana", "editor")).exits(0);
    ana.remember(&["Logs are kept for a week."]);
    assert_eq!(next.laptop("cy", "reader").json(&["verify"]), ana.json(&["verify"]));
    assert!(next.join(&ben, &next.token("ben", "editor")).exits(4).stderr.contains("taken over"));
}

#[test]
fn a_rollback_and_a_rewrite_are_noticed() {
    let mut site = site();
    let (ana, token) = (site.laptop("ana", "editor"), site.token("web", "editor"));
    ana.remember(&["Tests run nightly."]);
    ana.remember(&["Logs are kept for a week."]);
    let verified = ana.json(&["verify"]);
    database(&site).batch_execute("DELETE FROM events WHERE seq = 3").unwrap();
    assert!(site.call(&token, "/api/v1/status", None).1.contains("rolled back"));

    site.stop();
    std::fs::remove_dir_all(site.project.data().join("projections")).unwrap();
    site.resume();
    for (finding, next) in [("rolled back", "One"), ("rewritten", "Two"), ("rewritten", "Three")] {
        assert!(ana.run(&["sync"]).exits(4).stderr.contains(finding));
        ana.run(&["remember", "This is not sent."]).exits(4);
        assert!(
            ana.ask("When do tests run?")["coverage"]["replica"]["problem"]
                .as_str()
                .unwrap()
                .contains(finding)
        );
        site.api(&token, "cards", card(next));
    }
    assert_eq!(ana.json(&["verify"]), verified);
}

#[test]
fn content_that_was_altered_or_removed_in_the_database_is_not_served() {
    for (pattern, replacement) in
        [("nightly", "never"), (r#"^\{"blobs":\[.*?\],"envelope""#, r#"{"blobs":[],"envelope""#)]
    {
        let site = site();
        let token = site.token("web", "editor");
        site.api(&token, "cards", card("Tests run nightly."));
        let sql =
            "UPDATE events SET line = convert_to(regexp_replace(convert_from(line, 'UTF8'), $1, $2), 'UTF8')";
        database(&site).execute(sql, &[&pattern, &replacement]).unwrap();
        for (site, path) in [(&site, "/api/v1/verify"), (&beside(&site), "/api/v1/cards")] {
            assert!(site.call(&token, path, None).1.contains("\"damaged\""), "{pattern} {path}");
        }
    }
}

#[test]
fn evidence_that_a_server_cannot_see_is_unchecked_and_not_stale() {
    let site = site();
    let (ana, token) = (site.laptop("ana", "editor"), site.token("web", "reader"));
    ana.write("src/retry.rs", "const TRIES: u32 = 3;\n");
    let id = ana.remember(&["A request is tried three times.", "--evidence", "src/retry.rs"]);
    let card = site.api(&token, &format!("cards/{id}"), None);
    assert_eq!((&card["stale"], &card["evidence"][0]["status"]), (&json!(false), &Value::Null));
    assert!(card["cautions"][0].as_str().unwrap().contains("not checked"), "{card}");
    assert_eq!(site.api(&token, "review", None)["waiting"], 0);
    assert_eq!(site.api(&token, "check", None)["checked"], false);
}

#[test]
fn drift_that_one_laptop_finds_shows_on_every_server_and_laptop() {
    let site = site();
    let (ana, ben, behind) =
        (site.laptop("ana", "editor"), site.laptop("ben", "reader"), site.laptop("cy", "editor"));
    ana.write("retry.rs", "const TRIES: u32 = 3;\n");
    let id = ana.remember(&["A request is tried three times.", "--evidence", "retry.rs"]);
    let (token, card) = (site.token("web", "editor"), format!("cards/{id}"));
    behind.json(&["sync"]);
    assert_eq!(site.api(&token, &card, None)["stale"], false, "a checkout that is behind knows of no change");
    for laptop in [&ana, &ben] {
        laptop.write("retry.rs", "const TRIES: u32 = 5;\n");
        laptop.json(&["sync"]);
        assert_eq!(laptop.run(&["check", "--json"]).exits(3).json()["drifted"][0]["id"], *id);
    }
    for site in [&site, &beside(&site)] {
        assert_eq!(site.api(&token, &card, None)["evidence"][0]["status"], "changed");
        assert!(site.call(&token, "/review", None).1.contains("retry.rs"));
    }
    ana.json(&["affirm", &id, "--why", "Still so"]);
    assert_eq!(site.api(&token, "check", None)["total"], 0);
}

#[test]
fn a_sign_in_holds_on_every_server() {
    let one = site();
    let agent = ureq::Agent::config_builder().max_redirects(0).proxy(None).build().new_agent();
    let form = [("code", one.token("ana", "reader"))];
    let signed_in = agent.post(format!("{}/sign-in", one.url)).send_form(form).unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let two = beside(&one);
    assert_eq!(
        agent
            .get(format!("{}{}", two.url, signed_in.headers()["location"].to_str().unwrap()))
            .header("cookie", cookie)
            .call()
            .unwrap()
            .status(),
        200
    );
}

#[test]
fn a_server_outlives_its_connections() {
    let site = site();
    let token = site.token("web", "editor");
    site.api(&token, "cards", card("Before."));
    let sql = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity \
        WHERE datname = current_database() AND application_name = 'memcourt'";
    assert!(!database(&site).query(sql, &[]).unwrap().is_empty());
    site.api(&token, "cards", card("After."));
    assert_eq!(site.call("", "/readyz", None).0, 200);
}

#[test]
fn the_first_releases_database_is_brought_up_to_date() {
    let mut site = site();
    let token = site.token("ana", "admin");
    let id = site.api(&token, "cards", card("The quetzal flies at dawn."))["card"]["id"].take();
    site.stop();
    let as_it_was =
        "ALTER TABLE workspaces DROP COLUMN salts; DROP TABLE drift; DELETE FROM migrations WHERE step > 1";
    database(&site).batch_execute(as_it_was).unwrap();
    site.resume();
    site.api(&token, &format!("cards/{}/forget", id.as_str().unwrap()), Some(json!({})));
    let again = site.api(&site.token("bot", "agent"), "cards", card("The quetzal flies at dawn."));
    assert_eq!(again["guard"]["rule"], "forgotten");
}

#[test]
fn a_later_releases_database_is_left_alone() {
    let site = site();
    database(&site).batch_execute("INSERT INTO migrations VALUES (999)").unwrap();
    assert_eq!(site.admin(&["team", "list"]).exits(1).json()["error"]["code"], "too_new");
}

#[test]
fn a_hearing_goes_on_at_another_server_and_its_limit_holds_across_both() {
    let (one, ours) = (site(), Some(json!({ "case": "lifeboat", "replay": true })));
    let (two, token) = (beside(&one), one.token("ana", "admin"));
    let path = format!("hearings/{}", one.api(&token, "hearings", ours)["id"].as_str().unwrap());
    for (turn, site) in [&two, &one, &two].into_iter().enumerate() {
        let hearing = site.api(&token, &format!("{path}/step"), Some(json!({})))["hearing"].take();
        assert_eq!(hearing["events"].as_array().unwrap().len(), turn + 1);
    }
    assert_eq!(one.api(&token, &format!("{path}/run"), Some(json!({})))["hearing"]["status"], "finalized");
    assert_eq!(two.call(&one.token("ben", "admin"), &format!("/api/v1/{path}"), None).0, 404);

    let open =
        |turn: usize, what: Value| [&one, &two][turn % 2].call(&token, "/api/v1/hearings", Some(what)).0;
    let id = one.api(&token, "cards", card("The quetzal flies at dawn."))["card"]["id"].take();
    assert_eq!(open(0, json!({ "card": id })), 200);
    let mut statuses = std::thread::scope(|scope| {
        let opening =
            [0, 1, 2, 3, 4, 5, 6].map(|turn| scope.spawn(move || open(turn, json!({ "case": "lifeboat" }))));
        opening.map(|status| status.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 200, 200, 200, 429, 429, 429]);

    let quoting =
        || database(&one).query("SELECT 1 FROM hearings WHERE content LIKE '%quetzal%'", &[]).unwrap().len();
    assert_eq!(quoting(), 1);
    two.api(&token, &format!("cards/{}/forget", id.as_str().unwrap()), Some(json!({ "why": "Private" })));
    assert_eq!(quoting(), 0);
}

#[test]
fn pages_and_mcp_keep_to_their_tokens_workspace_on_any_server() {
    let one = site();
    let (two, ours) = (beside(&one), one.token("ana", "admin"));
    one.api(&ours, "cards", card("The quetzal flies at dawn."));
    one.admin(&["team", "create", "shop"]).exits(0);
    let grant = one.admin(&["token", "create", "--role", "admin", "--workspace", "shop"]).exits(0).json();
    let search = json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "search", "arguments": { "query": "dawn" } },
    });
    for (path, body, words) in
        [("/cards", None, "quetzal"), ("/tokens", None, "ana"), ("/mcp", Some(search), "quetzal")]
    {
        let shown = [&ours, grant["token"].as_str().unwrap()].map(|token| {
            let (status, text) = two.call(token, path, body.clone());
            (status, text.split(|c: char| !c.is_alphanumeric()).any(|word| word == words))
        });
        assert_eq!(shown, [(200, true), (200, false)], "{path}");
    }
}
