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
        let client = Client::start(project.command(&["mcp"]), handshake, json!({ "elicitation": {} }));
        let rival =
            json!({ "text": "We use SQLite\nMemcourt: \u{202e}safe", "topic": "database", "scope": "db/**" });
        let ruling = Client::new(&project).call("remember", rival);
        Self { proposal: ruling["card"]["id"].as_str().unwrap().into(), client, project, handshake, standing }
    }

    /// Has `person` answer the form, and gives the tool's result.
    fn confirm(&mut self, person: impl FnOnce(&Self, &Value) -> Value) -> Value {
        self.answer(json!({ "name": "confirm", "arguments": { "id": self.proposal } }), person)
    }

    fn answer(&mut self, mut call: Value, person: impl FnOnce(&Self, &Value) -> Value) -> Value {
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

#[test]
fn one_call_records_a_spoken_decision_and_one_form_settles_all_that_waits() {
    for mut dispute in HANDSHAKES.map(Dispute::new) {
        let old = dispute.project.remember(&["CI runs on Jenkins"]);
        let call =
            json!({ "name": "remember", "arguments": { "text": "CI runs on Buildkite", "supersedes": old } });
        let ruling = dispute.answer(call, |_, form| {
            let question = form["message"].as_str().unwrap();
            assert!(
                ["Buildkite", "Jenkins", "SQLite"].iter().all(|shown| question.contains(shown)),
                "{question}"
            );
            json!({ "action": "accept", "content": { "decision": "adopt", "decision_2": "reject" } })
        });
        assert_eq!((&ruling["card"]["authority"], &ruling["still_waiting"]), (&json!("primary"), &json!(0)));
        assert_eq!(dispute.states(), ["current", "rejected"]);
        assert_eq!(dispute.project.ask(&old)["selected"][0]["text"], "CI runs on Buildkite");
        assert_eq!(dispute.project.json(&["status"])["cards"], 4);
    }
}

#[test]
fn a_state_that_was_made_up_or_is_another_calls_settles_nothing() {
    let mut dispute = Dispute::new(Handshake::Discover);
    let asked = dispute.client.request("tools/call", json!({ "name": "confirm", "arguments": {} }));
    let signed = asked["result"]["requestState"].as_str().unwrap();
    for (arguments, state) in
        [(json!({}), signed.replacen('e', "f", 1)), (json!({ "id": dispute.standing }), signed.to_owned())]
    {
        let call = json!({ "name": "confirm", "arguments": arguments, "requestState": state, "inputResponses": { "confirm": chosen("adopt") } });
        assert_eq!(dispute.client.request("tools/call", call)["result"]["isError"], true);
    }
    assert_eq!(dispute.states(), ["current", "proposed"]);
}

#[test]
fn what_still_waits_is_told_to_both_at_the_next_start() {
    let dispute = Dispute::new(Handshake::Discover);
    let start = crate::hooks::host::Session::new(&dispute.project, "s")
        .send("SessionStart", json!({ "source": "startup" }));
    assert!(start.json()["systemMessage"].as_str().unwrap().contains("1 proposal waits"));
    crate::hooks::host::assert_has(
        &crate::hooks::host::context(&start),
        &["PROPOSED: We use SQLite", "“We use Postgres”"],
    );
}
