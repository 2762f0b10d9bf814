use clap::{Args, Subcommand};
use memcourt_agent::{Closure, Settings};

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;

/// Show or change this workspace's settings for agents
#[derive(Args)]
#[command(after_help = "Examples:\n  memcourt config\n  memcourt config set closure block")]
pub struct Config {
    #[command(subcommand)]
    change: Option<ConfigCommand>,
}

#[derive(Subcommand)]
enum ConfigCommand {
    /// Change a setting; only a person may
    #[command(after_help = "\
Settings:
  closure  remind (the default), block or off: what follows when an agent has changes and no handoff
  budget   1000 to 9000 (4000 by default): the most bytes that one hook gives an agent

Example:
  memcourt config set closure block")]
    Set {
        /// One of the settings below
        name: String,
        /// Its new value
        value: String,
    },
}

impl Config {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let settings = match self.change {
            Some(ConfigCommand::Set { name, value }) => {
                Settings::set(&workspace, &context.actor, &name, &value)?
            }
            None => Settings::load(&workspace)?,
        };
        let closure = match settings.closure {
            Closure::Remind => "an agent that makes changes is reminded to hand off, once a turn",
            Closure::Block => "an agent with changes and no handoff is also kept from stopping, once a turn",
            Closure::Off => "agents' changes are not tracked",
        };
        context.out.show(&settings, |page| {
            for (name, value, meaning) in [
                ("closure", settings.closure.to_string(), closure),
                ("budget", settings.budget.to_string(), "the most bytes that one hook gives an agent"),
            ] {
                page.labelled(
                    0,
                    name,
                    [Tone::Strong.of(format_args!("{value:<8}")), Tone::Faint.of(meaning)],
                );
            }
        })?;
        Ok(Exit::Done)
    }
}
