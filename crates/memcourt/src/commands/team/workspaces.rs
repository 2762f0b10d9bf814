use clap::Subcommand;
use memcourt_service::Error;
use memcourt_team::DEFAULT_WORKSPACE;
use serde_json::json;

use super::database::DatabaseOptions;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::counted;

/// Create and list the workspaces in a team's database
#[derive(Subcommand)]
pub enum Command {
    /// Start a workspace, empty or with this folder's whole history
    #[command(
        after_help = "Example:\n  memcourt team create shop --from-here --database postgres://… --signing-key team.key"
    )]
    Create {
        /// The workspace's name
        #[arg(default_value = DEFAULT_WORKSPACE)]
        name: String,
        /// Move this folder's memory there; the folder then follows it
        #[arg(long)]
        from_here: bool,
        #[command(flatten)]
        database: DatabaseOptions,
    },
    /// List the workspaces
    List(DatabaseOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Create { name, from_here, database } => {
                let deployment = database.require()?;
                if from_here {
                    deployment.create_from(&context.actor, &name, &context.service()?)?;
                } else if !deployment.create(&context.actor, &name)? {
                    return Err(Error::invalid(format!(
                        "there is a workspace `{name}` already; choose another name"
                    ))
                    .into());
                }
                let created = deployment.workspaces()?.into_iter().find(|workspace| workspace.name == name);
                context.out.show(&created, |page| {
                    let events = counted(created.as_ref().map_or(0, |workspace| workspace.events), "event");
                    page.line(
                        0,
                        [
                            Tone::Good.of("Created "),
                            Tone::Plain.of(format_args!("workspace {name}, with {events}.")),
                        ],
                    );
                    page.gap();
                    page.advice(
                        0,
                        "With the same database options, give each member a token",
                        format_args!("memcourt token create --workspace {name} --role editor --name MEMBER"),
                    );
                    if from_here {
                        page.advice(
                            0,
                            "This folder takes no writes until it follows the server",
                            "memcourt remote add URL",
                        );
                    }
                })?;
            }
            Self::List(database) => {
                let workspaces = database.require()?.workspaces()?;
                context.out.show(&json!({ "workspaces": workspaces }), |page| {
                    if workspaces.is_empty() {
                        page.advice(0, "There are no workspaces. To start one", "memcourt team create NAME");
                    }
                    for workspace in &workspaces {
                        let about = format!(
                            "  {}  signed by {}",
                            counted(workspace.events, "event"),
                            workspace.signer
                        );
                        page.line(0, [Tone::Strong.of(&workspace.name), Tone::Faint.of(about)]);
                    }
                })?;
            }
        }
        Ok(Exit::Done)
    }
}
