use clap::Args;
use memcourt_service::ShowStatus;
use memcourt_service::commands::with_commands;
use serde_json::json;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::counted;

/// Show which memory this folder has, and what it holds
#[derive(Args)]
pub struct Status {}

impl Status {
    pub fn run(self, context: &Context) -> CommandResult {
        let (workspace, service) = (context.workspace()?, context.service_with_model()?);
        let (status, waiting) = (context.call_on(&service, ShowStatus {})?, service.unembedded()?);
        let model = service.models().map(|models| models.embedder().name());
        let debt = memcourt_agent::open_debt(&workspace)
            .map(|debts| debts.iter().map(|debt| debt.calls).sum::<usize>());
        let (mut value, replica) = (json!(status), service.replica()?);
        value["replica"] = json!(replica);
        value["debt"] = json!(debt.as_ref().ok());
        value["workspace"] = json!({ "id": workspace.id(), "root": workspace.root().to_string_lossy() });
        value["authority"] = json!(context.actor.authority());
        value["model"] = json!(model);
        value["not_embedded"] = json!(waiting);
        context.out.show(&value, |page| {
            let states: Vec<String> =
                status.states.iter().map(|(state, count)| format!("{count} {state}")).collect();
            let search = match (model, waiting) {
                (Some(name), Some(waiting @ 1..)) => {
                    format!("words and meaning ({name}); {} not embedded yet", counted(waiting, "card"))
                }
                (Some(name), _) if !memcourt_embed::has_both_models(workspace.home().models()) => {
                    format!("words and meaning ({name}); `memcourt model get` adds the cross-encoder")
                }
                (Some(name), _) => format!("words and meaning ({name})"),
                (None, _) => "words only; `memcourt model get` adds meaning".into(),
            };
            let debt = match debt {
                Ok(0) => None,
                Ok(calls) => Some(format!(
                    "{} that no handoff covers; see `memcourt debt`",
                    counted(calls, "tool call")
                )),
                Err(error) => Some(format!("unknown: {}", with_commands(&error))),
            };
            let shell = context.agent_marker.map(|marker| format!("an agent's, because {marker} is set"));
            let lines = [
                ("Memory", Some(format!("{} for {}", workspace.id(), workspace.root().display()))),
                ("Cards", Some(if states.is_empty() { "none yet".into() } else { states.join(", ") })),
                ("Ledger", Some(counted(status.events, "event"))),
                ("Search", Some(search)),
                ("Debt", debt),
                ("Shell", shell),
                (
                    "Next",
                    (status.cards > 0)
                        .then(|| "`memcourt review` shows any proposals, conflicts and stale cards".into()),
                ),
            ];
            lines
                .into_iter()
                .filter_map(|(label, text)| Some((label, text?)))
                .for_each(|(label, text)| page.labelled(0, label, [Tone::Plain.of(text)]));
            replica.iter().for_each(|replica| super::team::freshness(page, replica));
        })?;
        Ok(Exit::Done)
    }
}
