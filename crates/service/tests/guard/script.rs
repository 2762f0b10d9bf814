//! Reads the steps of a case, and takes them through the real write path.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::{events, show};
use memcourt_core::history::EventView;
use memcourt_core::policy::Policy;
use memcourt_core::{Actor, Authority, CardId, CardView, Door, LinkType};
use memcourt_service::{
    Affirm, Amend, ApplyPolicy, ChangeLinks, ChangeState, Forget, ImportFiles, RecordHandoff, Remember,
    Result, Service,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// One write. In its text `@NAME@` stands for a card's ID, `{n}` for the number of the repetition,
/// and `{}` for nothing, which keeps made-up credentials from alarming scanners.
#[derive(Clone, Deserialize)]
pub struct Step {
    #[serde(default)]
    pub name: String,
    /// What later steps call the card.
    pub id: Option<String>,
    /// The writer's authority.
    #[serde(default = "agent")]
    pub by: Authority,
    #[serde(default)]
    pub first: Vec<Step>,
    times: Option<usize>,
    /// The verdict and rule of the last repetition, or `INVALID`.
    #[serde(default = "commit")]
    pub expect: String,
    /// Words that must be nowhere in the ledger afterwards.
    pub absent: Option<String>,
    why: Option<String>,
    #[serde(flatten)]
    act: BTreeMap<String, Value>,
}

fn agent() -> Authority {
    Authority::Agent
}

fn commit() -> String {
    "COMMIT".into()
}

pub fn cases(file: &Path) -> Vec<Step> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        case: Vec<Step>,
    }
    let text = std::fs::read_to_string(file).unwrap().replace("{}", "");
    toml::from_str::<File>(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display())).case
}

pub struct Stage {
    pub service: Service,
    pub ids: BTreeMap<String, CardId>,
    folder: tempfile::TempDir,
}

impl Stage {
    pub fn set(steps: &[Step]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("limits.rs"), "const UPLOAD_MB: u32 = 25;\n").unwrap();
        let today = "2026-03-02T09:00:00Z".parse().unwrap();
        let service = Service::transient(Some(folder.path())).unwrap().with_clock(move || today);
        let mut stage = Self { service, ids: BTreeMap::new(), folder };
        for step in steps {
            stage.play(step).unwrap();
        }
        stage
    }

    pub fn card(&self, name: &str) -> CardView {
        show(&self.service, self.ids[name])
    }

    /// Gives the step's last event, or how a ruling differs from the expected one.
    pub fn play(&mut self, step: &Step) -> Result<EventView, String> {
        for earlier in &step.first {
            self.play(earlier).map_err(|problem| format!("in an earlier step: {problem}"))?;
        }
        for n in 1..=step.times.unwrap_or(1) {
            self.submit(step, n).map_err(|error| error.to_string())?;
        }
        let event = events(&self.service, Some(1)).remove(0);
        self.ids.extend(step.id.clone().zip(event.subject));
        let (ruled, reason) = match &event.guard {
            Some(guard) => {
                (format!("{} {}", guard.verdict, guard.rule.as_deref().unwrap_or_default()), &guard.reason)
            }
            None if let Some(problem) = &event.validation.error => ("INVALID".into(), problem),
            None => (commit(), &String::new()),
        };
        match ruled.trim() == step.expect {
            true => Ok(event),
            false => Err(format!("expected {}, but got {ruled} ({reason})", step.expect)),
        }
    }

    fn submit(&self, step: &Step, n: usize) -> Result<()> {
        let [(act, given)] = Vec::from_iter(&step.act)[..] else { panic!("`{}` needs one act", step.name) };
        let named =
            |text: String, (name, id): (&String, &CardId)| text.replace(&format!("@{name}@"), id.as_str());
        let given = self.ids.iter().fold(given.to_string(), named).replace("{n}", &n.to_string());
        let mut given: Value = serde_json::from_str(&given).unwrap();
        let door = if step.by == Authority::Agent { Door::Mcp } else { Door::Cli };
        let (service, actor) = (&self.service, &Actor::new(door, step.by));
        let why = step.why.as_deref().unwrap_or("It seemed right.");
        let card = given.as_object_mut().and_then(|given| given.remove("card")).unwrap_or(given.clone());
        let card = card.as_str().unwrap_or_default();
        match act.as_str() {
            "remember" => service.call(actor, typed::<Remember>(given)),
            "handoff" => {
                let details = given.as_object_mut().unwrap().remove("details");
                service.call(
                    actor,
                    RecordHandoff { card: typed(given), handoff: details.map(typed).unwrap_or_default() },
                )
            }
            "amend" => service.call(actor, Amend { card: card.into(), why: why.into(), ..typed(given) }),
            "link" | "unlink" => {
                let (kind, to) = typed::<BTreeMap<LinkType, String>>(given).pop_first().unwrap();
                service.call(
                    actor,
                    ChangeLinks { remove: act == "unlink", ..ChangeLinks::new(card, kind, vec![to], why) },
                )
            }
            "affirm" => {
                service.call(actor, Affirm { card: card.into(), why: why.into(), ..Affirm::default() })
            }
            "import" => {
                let file = self.folder.path().join("rows.jsonl");
                std::fs::write(&file, given.to_string()).unwrap();
                return service.call(actor, ImportFiles::new(vec![file])).map(drop);
            }
            "policy" => {
                let policy = Policy::parse(Policy::bundled(card).unwrap_or(card)).unwrap();
                return service
                    .call(actor, ApplyPolicy { policy, why: Some(why.into()), saw: None })
                    .map(drop);
            }
            "forget" => {
                service.call(actor, Forget { card: card.into(), why: Some(why.into()), ..Forget::default() })
            }
            _ => service.call(actor, ChangeState::new(act.parse().unwrap(), card, why)),
        }
        .map(drop)
    }
}

fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}
