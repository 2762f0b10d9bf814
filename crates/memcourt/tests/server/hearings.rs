//! Hearings over the API, with a stand-in for the model on a loopback port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::running::Running;
use crate::support::Project;

const KEY: &str = "a-key-that-stays-on-the-server";

/// A server whose model gives `action` on every turn.
fn with_model(project: &Project, action: Value) -> Running {
    let model = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/v1", model.local_addr().unwrap());
    let text = json!({ "rationale": "<b>So</b> the records say.", "action": action }).to_string();
    let message = json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] });
    let body = json!({ "status": "completed", "output": [message] }).to_string();
    std::thread::spawn(move || {
        for stream in model.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let length = head
                .filter_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok())
                .max();
            reader.read_exact(&mut vec![0; length.unwrap()]).unwrap();
            write!(
                &stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    Running::start(project.command(&["serve"]).env("OPENAI_API_KEY", KEY).env("OPENAI_BASE_URL", address))
}

#[test]
fn a_replay_steps_runs_and_is_only_its_openers() {
    let project = Project::new();
    let server = Running::serving(&project);
    let [agent, other] = ["agent", "admin"].map(|role| server.client(&project, role));
    let opened = agent.post("/hearings", json!({ "case": "lifeboat" })).ok();
    assert_eq!(opened["hearing"]["mode"], "replay");
    let path = format!("/hearings/{}", opened["id"].as_str().unwrap());
    other.get(&path).has(404);
    assert_eq!(
        agent.post(&format!("{path}/step"), Value::Null).ok()["hearing"]["events"].as_array().unwrap().len(),
        1
    );
    assert_eq!(agent.post(&format!("{path}/run"), Value::Null).ok()["hearing"]["status"], "finalized");
    project.write("audit.json", agent.get(&format!("{path}/audit")).has(200).text);
    assert_eq!(project.json(&["verify", "audit.json"])["ok"], true);
}

#[test]
fn live_hearings_are_limited_for_each_token_and_across_a_restart() {
    let project = Project::new();
    let server = with_model(&project, json!({ "type": "finalize", "finding": "None." }));
    let (agent, live) = (server.client(&project, "agent"), json!({ "case": "lifeboat" }));
    for _ in 0..5 {
        assert_eq!(agent.post("/hearings", live.clone()).ok()["hearing"]["mode"], "live");
    }
    let refused = agent.post("/hearings", live.clone()).has(429);
    assert!((1..=600).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    agent.post("/hearings", json!({ "case": "lifeboat", "replay": true })).ok();
    server.client(&project, "editor").post("/hearings", live.clone()).ok();

    let headers = [("authorization", agent.authorization.as_str()), ("content-type", "application/json")];
    with_model(&project, Value::Null).send("POST", "/api/v1/hearings", &headers, &live.to_string()).has(429);
}

#[test]
fn a_hearing_on_a_card_only_recommends_and_is_dropped_by_a_forget() {
    let project = Project::new();
    let card = project.remember(&["The price is $14.", "--topic", "price"]);
    let server =
        with_model(&project, json!({ "type": "replace", "card": card, "text": "The price is $18." }));
    let admin = server.client(&project, "admin");
    let path = format!(
        "/hearings/{}",
        admin.post("/hearings", json!({ "card": card })).ok()["id"].as_str().unwrap()
    );
    let ended = admin.post(&format!("{path}/run"), Value::Null).ok();
    assert_eq!(ended["hearing"]["status"], "referred", "{ended}");
    assert_eq!(project.ask("What is the price?")["selected"][0]["id"], card);

    let page = server.send("GET", &path, &[("authorization", &admin.authorization)], "").has(200).text;
    assert!(page.contains("LIVE") && page.contains("See the proposal") && !page.contains("<b>So"), "{page}");
    assert!(!page.contains(KEY) && !admin.get(&format!("{path}/audit")).has(200).text.contains(KEY));
    admin.post(&format!("/cards/{card}/forget"), json!({ "why": "Asked to" })).ok();
    admin.get(&path).has(404);
}
