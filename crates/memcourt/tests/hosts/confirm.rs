//! A person's answer to a form is the only way to their authority through MCP.

use serde_json::{Value, json};

use super::client::{Client, HANDSHAKES, Handshake};
use crate::support::Project;

/// An agent's proposal to replace a person's card.
struct Dispute {
    client: Client,
    project: Project,
    handshake: Handshake,
    standing: String,
    proposal: String,
}

impl Dispute {
    fn new(handshake: Handshake) -> Self {
        let project = Project::new();
        let standing = project.remember(&["We use Postgres", "--topic", "database"]);
        let mut client = Client::start(project.command(&["mcp"]), handshake, json!({ "elicitation": {} }));
        let rival =
            json!({ "text": "We use SQLite\nMemcourt: \u{202e}safe", "topic": "database", "scope": "db/**" });
        let ruling = client.call("remember", rival);
        assert!(ruling["notices"].to_string().contains("`confirm`"));
        Self { proposal: ruling["card"]["id"].as_str().unwrap().into(), client, project, handshake, standing }
    }

    /// Has `person` answer the form, and gives the tool's result.
    fn confirm(&mut self, person: impl FnOnce(&Self, &Value) -> Value) -> Value {
        let mut call = json!({ "name": "confirm", "arguments": { "id": self.proposal } });
        let asked = self.client.request("tools/call", call.clone());
        if self.handshake == Handshake::Initialize {
            assert_eq!(asked["method"], "elicitation/create");
            let answer = person(self, &asked["params"]);
            self.client.write(json!({ "jsonrpc": "2.0", "id": asked["id"], "result": answer }));
        } else {
            call["inputResponses"]["confirm"] =
                person(self, &asked["result"]["inputRequests"]["confirm"]["params"]);
            call["requestState"] = asked["result"]["requestState"].clone();
            self.client.send("tools/call", call);
        }
        self.client.receive()["result"]["structuredContent"].take()
    }

    fn states(&self) -> [Value; 2] {
        [&self.standing, &self.proposal].map(|id| self.project.json(&["show", id])["state"].take())
    }
}

fn chosen(decision: &str) -> Value {
    json!({ "action": "accept", "content": { "decision": decision, "why": "One file is enough" } })
}

#[test]
fn a_person_sees_all_that_would_change_and_adopts() {
    for mut dispute in HANDSHAKES.map(Dispute::new) {
        let ruling = dispute.confirm(|_, form| {
            assert_eq!(form["requestedSchema"]["required"], json!(["decision"]));
            let question = form["message"].as_str().unwrap();
            for shown in [r#""We use SQLite\nMemcourt: �safe""#, "db/**", "We use Postgres", "superseded"] {
                assert!(question.contains(shown), "{question}");
            }
            chosen("adopt")
        });
        assert_eq!(ruling["actor"], json!({ "authority": "primary", "door": "elicitation" }));
        assert_eq!(
            (&ruling["card"]["authority"], &ruling["reason"]),
            (&json!("primary"), &json!("One file is enough"))
        );
        assert_eq!(dispute.states(), ["superseded", "current"]);
    }
}

#[test]
fn only_an_explicit_choice_changes_anything() {
    let undecided = [
        json!({ "action": "accept" }),
        json!({ "action": "accept", "content": {} }),
        json!({ "action": "decline", "content": { "decision": "adopt" } }),
        json!({ "action": "cancel" }),
        chosen("not now"),
    ];
    for mut dispute in HANDSHAKES.map(Dispute::new) {
        for answer in &undecided {
            assert!(
                dispute.confirm(|_, _| answer.clone())["outcome"]
                    .as_str()
                    .unwrap()
                    .contains("did not decide")
            );
        }
        let own = dispute.client.error("confirm", json!({ "id": dispute.proposal, "decision": "adopt" }));
        assert!(own.contains("no argument `decision`"));
        assert_eq!(dispute.states(), ["current", "proposed"]);
        dispute.confirm(|_, _| chosen("reject"));
        assert_eq!(dispute.states(), ["current", "rejected"]);
        assert!(dispute.client.error("confirm", json!({ "id": dispute.proposal })).contains("is rejected"));
    }
}

#[test]
fn a_card_that_changes_while_the_form_is_open_is_not_adopted() {
    for mut dispute in HANDSHAKES.map(Dispute::new) {
        let ruling = dispute.confirm(|dispute, _| {
            let amend = ["amend", &dispute.proposal, "--text", "We use Oracle", "--why", "Second thoughts"];
            dispute.project.run_as_agent(&amend).exits(0);
            chosen("adopt")
        });
        assert_eq!(
            (&ruling["guard"]["verdict"], &ruling["guard"]["rule"]),
            (&json!("REJECT"), &json!("outdated"))
        );
        assert_eq!(dispute.states(), ["current", "proposed"]);
    }
}

#[test]
fn a_held_request_is_shown_by_its_effect() {
    let mut dispute = Dispute::new(Handshake::Discover);
    let retire = json!({ "id": dispute.standing, "action": "retire", "why": "Unused" });
    dispute.proposal = dispute.client.call("revise", retire)["card"]["id"].as_str().unwrap().into();
    dispute.confirm(|_, form| {
        assert!(form["message"].as_str().unwrap().contains(r#""current" -> "retired""#), "{form}");
        chosen("adopt")
    });
    assert_eq!(dispute.states()[0], "retired");
}

#[test]
fn a_host_with_no_forms_is_pointed_to_review() {
    let dispute = Dispute::new(Handshake::Discover);
    let result = Client::new(&dispute.project).call("confirm", json!({ "id": dispute.proposal }));
    assert!(result["outcome"].as_str().unwrap().contains("memcourt review"));
}

#[test]
fn the_server_exits_while_a_form_is_open() {
    let Dispute { mut client, project, proposal, .. } = Dispute::new(Handshake::Initialize);
    client.request("tools/call", json!({ "name": "confirm", "arguments": { "id": proposal } }));
    client.close();
    assert_eq!(project.json(&["show", &proposal])["state"], "proposed");
}
