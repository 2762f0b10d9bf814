//! The commands, and which file runs each.

use clap::{Parser, Subcommand};

use crate::commands::{
    agent, amend, ask, check, demo, export, forget, hearing, hosts, import, keeping, link, list, log, model,
    policy, rebuild, remember, review, search, server, show, status, team, transition, verify, why,
    workspace,
};
use crate::context::Context;
use crate::failure::{Exit, Outcome};

/// A memory that knows what was decided: what is current, on whose authority and why
#[derive(Parser)]
#[command(
    name = "memcourt",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  memcourt demo
  memcourt ask --from docs/adr \"Which database do we use?\"
  memcourt init && memcourt import docs/adr
  memcourt remember \"The paperback costs $18\" --topic price/paperback --why \"Printing costs rose\"

Exit status: 0 done, 1 failure, 2 bad usage or input, 3 a considered no, 4 verification failed"
)]
pub struct Cli {
    /// Print one JSON value instead of text
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Init(workspace::Init),
    Ask(ask::Ask),
    Remember(Box<remember::Remember>),
    Import(import::Import),
    Review(review::Review),
    Search(search::Search),
    List(list::List),
    Show(show::Show),
    Why(why::Why),
    Amend(Box<amend::Amend>),
    Adopt(transition::Adopt),
    /// Rule a card out, keeping it on record with the reason
    #[command(after_help = "Example:\n  memcourt reject k3x9 --why \"It failed the load test\"")]
    Reject(transition::Reasoned),
    /// Reconsider a rejected, superseded or retired card; the current one stays until you adopt it
    #[command(after_help = "Example:\n  memcourt reopen k3x9 --why \"The licence has changed\"")]
    Reopen(transition::Reasoned),
    /// End a current card, with nothing in its place
    #[command(after_help = "Example:\n  memcourt retire k3x9 --why \"We closed that service\"")]
    Retire(transition::Reasoned),
    Link(link::Link),
    Forget(forget::Forget),
    Check(check::Check),
    Affirm(check::Affirm),
    Status(status::Status),
    #[command(flatten)]
    Agent(agent::Command),
    #[command(flatten)]
    Hosts(hosts::Command),
    #[command(flatten)]
    Hearing(hearing::Command),
    #[command(flatten)]
    Server(server::Command),
    #[command(flatten)]
    Team(team::Command),
    #[command(flatten)]
    Keeping(keeping::Command),
    #[command(subcommand)]
    Policy(policy::Command),
    #[command(subcommand)]
    Model(model::Command),
    Log(log::Log),
    Verify(verify::Verify),
    Rebuild(rebuild::Rebuild),
    Export(export::Export),
    Workspaces(workspace::Workspaces),
    Attach(workspace::Attach),
    Demo(demo::Demo),
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  memcourt completions bash > ~/.local/share/bash-completion/completions/memcourt"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        use memcourt_core::Action;
        match self {
            Self::Init(command) => command.run(context),
            Self::Ask(command) => command.run(context),
            Self::Remember(command) => command.run(context),
            Self::Import(command) => command.run(context),
            Self::Review(command) => command.run(context),
            Self::Search(command) => command.run(context),
            Self::List(command) => command.run(context),
            Self::Show(command) => command.run(context),
            Self::Why(command) => command.run(context),
            Self::Amend(command) => command.run(context),
            Self::Adopt(command) => command.run(context),
            Self::Reject(command) => command.run(context, |card| Action::Reject { card }),
            Self::Reopen(command) => command.run(context, |card| Action::Reopen { card }),
            Self::Retire(command) => command.run(context, |card| Action::Retire { card }),
            Self::Link(command) => command.run(context),
            Self::Forget(command) => command.run(context),
            Self::Check(command) => command.run(context),
            Self::Affirm(command) => command.run(context),
            Self::Status(command) => command.run(context),
            Self::Agent(command) => command.run(context),
            Self::Hosts(command) => command.run(context),
            Self::Hearing(command) => command.run(context),
            Self::Server(command) => command.run(context),
            Self::Team(command) => command.run(context),
            Self::Keeping(command) => command.run(context),
            Self::Policy(command) => command.run(context),
            Self::Model(command) => command.run(context),
            Self::Log(command) => command.run(context),
            Self::Verify(command) => command.run(context),
            Self::Rebuild(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Workspaces(command) => command.run(context),
            Self::Attach(command) => command.run(context),
            Self::Demo(command) => command.run(context),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut <Cli as clap::CommandFactory>::command(),
                    "memcourt",
                    &mut script,
                );
                context.out.raw(&script).map(|()| Exit::Done)
            }
        }
    }
}
