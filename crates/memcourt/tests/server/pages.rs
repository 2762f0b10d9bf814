//! What guards the pages. How they look and work is tested in a browser, under `tests/web`.

use super::running::{Reply, Running};
use crate::support::Project;

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

/// A browser with a cookie.
struct Visitor<'a> {
    server: &'a Running,
    cookie: String,
    /// The query that every page's address carries.
    key: String,
    csrf: String,
}

impl<'a> Visitor<'a> {
    fn arriving(server: &'a Running) -> Self {
        let link =
            server.announced["sign_in"].as_str().map_or("/", |link| link.trim_start_matches(&server.url));
        let welcome = server.send("GET", link, &[], "");
        let (cookie, attributes) = welcome.header("set-cookie").split_once(';').unwrap();
        assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite"));
        let key =
            if welcome.status == 303 { welcome.header("location").trim_start_matches("/?") } else { "" };
        let mut visitor =
            Self { server, cookie: cookie.to_owned(), key: key.to_owned(), csrf: String::new() };
        visitor.csrf =
            visitor.get("/").text.split_once("name=\"csrf\" value=\"").unwrap().1.chars().take(64).collect();
        visitor
    }

    fn get(&self, path: &str) -> Reply {
        self.server.send("GET", &self.keyed(path), &[("cookie", &self.cookie)], "")
    }

    fn keyed(&self, path: &str) -> String {
        format!("{path}{}{}", if path.contains('?') { '&' } else { '?' }, self.key)
    }

    fn post(&self, path: &str, form: &str) -> Reply {
        self.server.send(
            "POST",
            &self.keyed(path),
            &[("cookie", &self.cookie), FORM],
            &format!("csrf={}&{form}", self.csrf),
        )
    }
}

#[test]
fn every_page_needs_a_sign_in_and_every_form_its_proof() {
    let project = Project::new();
    let card = project.remember(&["The office is in Leeds."]);
    let server = Running::serving(&project);
    let (visitor, card) = (Visitor::arriving(&server), format!("/cards/{card}"));
    let (correct, links) = (format!("{card}/correct"), format!("{card}/links"));
    let pages = [
        "/?q=office",
        "/cards",
        "/cards/new",
        &card,
        &correct,
        "/review",
        "/hearings",
        "/agents",
        "/ledger",
        "/transfer",
        "/export",
        "/tokens",
    ];
    for page in pages {
        assert!(!server.send("GET", page, &[], "").has(401).text.contains("Leeds"));
        visitor.get(page).has(200);
    }
    let forms = [
        "/cards/new",
        &correct,
        &links,
        "/acts",
        "/hearings",
        "/hearings/x",
        "/agents",
        "/policy",
        "/tokens",
        "/sign-out",
    ];
    for form in forms {
        server.send("POST", form, &[FORM], "text=a").has(401);
        server
            .send("POST", &visitor.keyed(form), &[("cookie", &visitor.cookie), FORM], "text=a&csrf=0")
            .has(403);
    }
    let upload = [("cookie", visitor.cookie.as_str()), ("content-type", "multipart/form-data; boundary=b")];
    server.send("POST", &visitor.keyed("/import"), &upload, "--b--\r\n").has(403);
    visitor.get("/api/v1/status").has(401);
    server.send("GET", "/sign-in", &[], "").has(200);
    server.send("GET", "/sign-in?code=wrong", &[], "").has(401);
    assert_eq!(project.json(&["status"])["events"], 2);

    visitor.post("/sign-out", "").has(303);
    assert!(visitor.get("/").has(303).header("location").starts_with("/sign-in"));
}

#[test]
fn neither_half_of_a_sign_in_is_of_use_alone() {
    let project = Project::new();
    let card = project.remember(&["The office is in Leeds."]);
    let server = Running::serving(&project);
    let (visitor, other) = (Visitor::arriving(&server), Visitor::arriving(&server));
    let secret = visitor.cookie.split_once('=').unwrap().1;
    let (own_page, bearer) = (format!("{}/cards", server.url), format!("Bearer {secret}"));
    let stolen = [("cookie", visitor.cookie.as_str()), ("referer", &own_page), FORM];
    for page in ["/cards", "/export", "/cards?k=", &other.keyed("/cards"), &format!("/cards/{card}")] {
        let reply = server.send("GET", page, &stolen, "").has(303);
        let door = server.send("GET", reply.header("location"), &stolen, "").has(200).text;
        assert!(
            door.contains("Sign in to Memcourt") && !door.contains("Leeds") && !door.contains(&visitor.key)
        );
    }
    server.send("POST", "/cards/new", &stolen, &format!("csrf={}&text=Planted", visitor.csrf)).has(401);
    server.send("GET", "/api/v1/cards", &[("authorization", &bearer)], "").has(401);
    server.send("GET", &format!("/sign-in?code={secret}"), &[], "").has(401);
    server.send("GET", &visitor.keyed("/cards"), &[], "").has(401);

    // A link on one of its pages carries the key as the referrer.
    let from = visitor.keyed(&own_page);
    let followed = server.send("GET", "/ledger", &[("cookie", &visitor.cookie), ("referer", &from)], "");
    assert_eq!(followed.has(303).header("location"), visitor.keyed("/ledger"));
}

#[test]
fn a_link_from_an_agents_shell_grants_only_an_agents_authority() {
    let project = Project::new();
    let card = project.remember(&["The office is in Leeds."]);
    let server = Running::start(project.command(&["serve"]).env("CLAUDECODE", "1"));
    let visitor = Visitor::arriving(&server);
    visitor.post("/tokens", "role=admin").has(403);
    visitor.post("/policy", "toml=").has(403);
    visitor.post("/acts", &format!("choice=forget:{card}&reason=a&sure=on")).has(403);
    visitor.post("/cards/new", "text=Tea+is+free.&authority=primary").has(303);
    assert_eq!(project.json(&["list"])["cards"][1]["authority"], "agent");
}

#[test]
fn a_form_is_ruled_on_once_against_the_version_shown_and_returns_only_here() {
    let project = Project::new();
    let server = Running::serving(&project);
    let visitor = Visitor::arriving(&server);
    let places = [(); 2].map(|()| {
        visitor.post("/cards/new", "once=1&text=Tea+is+free.").has(303).header("location").to_owned()
    });
    assert_eq!(places[0], places[1]);

    let card = &project.json(&["list"])["cards"][0];
    let (id, seen) = (card["id"].as_str().unwrap(), card["event"].as_str().unwrap());
    project.json(&["amend", id, "--text", "Tea is free on Fridays.", "--why", "Exact"]);
    let retired =
        visitor.post("/acts", &format!("choice=retire:{id}&saw={id}:{seen}&reason=Old&back=//example.com"));
    assert!(retired.header("location").starts_with("/ledger?ruling="));
    assert_eq!(project.json(&["show", id])["state"], "current");
}

#[test]
fn a_ledger_that_was_altered_is_shown_as_such() {
    let project = Project::new();
    project.remember(&["The office is in Leeds."]);
    rusqlite::Connection::open(project.database())
        .unwrap()
        .execute("UPDATE cards SET state = 'retired'", [])
        .unwrap();
    let server = Running::serving(&project);
    let reader = server.client(&project, "reader");
    assert_eq!(reader.get("/verify").has(500).json()["error"]["code"], "damaged");
    let page = server.send("GET", "/ledger", &[("authorization", &reader.authorization)], "").text;
    assert!(page.contains("Not verified") && !page.contains("all as signed"), "{page}");
}

#[test]
fn the_public_demo_reaches_nothing_of_its_hosts_and_is_limited() {
    let project = Project::new();
    project.remember(&["The office is in Leeds."]);
    project.write("notes.txt", "private");
    let server = Running::start(
        project
            .command(&["demo", "--web", "--public"])
            .env("OPENAI_API_KEY", "unused")
            .env("OPENAI_BASE_URL", "none"),
    );
    let visitor = Visitor::arriving(&server);
    assert!(!visitor.get("/export").has(200).text.contains("Leeds"));
    assert!(
        visitor.post("/cards/new", "text=a&evidence=notes.txt").has(400).text.contains("cannot cite files")
    );
    visitor.post("/cards/new", &format!("text={}", "a".repeat(20_000))).has(413);
    for closed in ["/import", "/tokens", "/api/v1/ask", "/mcp"] {
        visitor.post(closed, "").has(404);
    }
    let hearing = visitor.post("/hearings", "case=lifeboat").has(303);
    assert!(visitor.get(hearing.header("location")).text.contains("REPLAY MODE"));
    let refused = (0..25).map(|_| server.send("GET", "/nowhere", &[], "")).find(|reply| reply.status == 429);
    assert!(!refused.unwrap().header("retry-after").is_empty());
    visitor.get("/").has(200);
    project.run(&["demo", "--public"]).exits(2);
}

#[cfg(unix)]
#[test]
fn the_browser_is_opened_with_a_link_that_works_once() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new();
    project.write("browser", "#!/bin/sh\nprintf %s \"$1\" > opening && mv opening opened\n");
    let browser = project.folder.join("browser");
    std::fs::set_permissions(&browser, std::fs::Permissions::from_mode(0o700)).unwrap();
    let server = Running::start(project.command(&["serve", "--open"]).env("BROWSER", browser));
    let link = (0..1_000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        std::fs::read_to_string(project.folder.join("opened")).ok()
    });
    let link = link.unwrap();
    assert_eq!(
        [(); 2].map(|()| server.send("GET", link.trim_start_matches(&server.url), &[], "").status),
        [303, 401]
    );
}

#[test]
fn a_branch_is_shown_as_text_and_merged_from_its_page() {
    let project = Project::new();
    project.remember(&["The book costs $18", "--topic", "price"]);
    let id =
        project.json(&["branch", "hardback", "--why", "<i>What if</i>"])["id"].as_str().unwrap().to_owned();
    project.remember(&["The <b>book</b> costs $28", "--topic", "price", "--replace", "--branch", "hardback"]);
    let server = Running::serving(&project);
    let visitor = Visitor::arriving(&server);
    let page = visitor.get(&format!("/branches?branch={id}")).text;
    assert!(
        ["hardback", "What if", "costs $28", "Superseded"].iter().all(|part| page.contains(part)),
        "{page}"
    );
    assert!(!page.contains("<i>What") && !page.contains("<b>book"));
    visitor.post("/branches", &format!("branch={id}&act=merge&reason=Agreed"));
    assert_eq!(project.ask("price")["selected"][0]["text"], "The <b>book</b> costs $28");
    assert!(visitor.get("/export?format=csv").text.contains("costs $28"));
}
