//! The guard, policies, review and erasure, through the real binary.

mod erasure;
mod policy;
mod review;
mod rulings;

use crate::support::Project;
use serde_json::Value;

const POLICY: &str = r#"
[fields.discount]
type = "integer"
max = 100

[[rule]]
name = "discount_cap"
when = "has(after.discount) && after.discount > 30"
then = "repair"
set = { discount = 30 }

[[rule]]
name = "never_free"
when = "has(after.price) && after.price == 0"
then = "reject"
reason = "nothing is free, not even a café crème"

[[rule]]
name = "expired_offer"
when = "has(after.expired)"
then = "forget"
fields = ["discount"]

[[example]]
requested = { discount = 45 }
verdict = "REPAIR"
"#;

fn under_policy() -> Project {
    let project = Project::new();
    project.write("policy.toml", POLICY);
    project.json(&["policy", "apply", "policy.toml", "--why", "Margins are thin"]);
    project
}

/// What an agent's shell is told, with the exit status that it must get.
#[track_caller]
fn agent(project: &Project, arguments: &[&str], status: i32) -> Value {
    project.run_as_agent(&[arguments, &["--json"]].concat()).exits(status).json()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// One member of each item of a JSON list.
fn each<'a>(list: &'a Value, member: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| text(&item[member])).collect()
}
