//! The commands, and which file runs each.

use clap::{Parser, Subcommand};
use memcourt_service::StateChange;

use crate::commands::{
    agent, amend, ask, backup, branches, check, demo, export, forget, hearing, hosts, import, link, list,
    log, model, policy, rebuild, remember, review, search, server, show, status, team, transition, undo,
    verify, why, workspace,
};
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::scope::{BranchOrPrivate, MaybePrivate};
use memcourt_service::Scope::{Personal, Shared, WithGlobal};

/// A memory that knows what was decided, by whom and why
#[derive(Parser)]
#[command(
    name = "memcourt",
    bin_name = "memcourt",
    version,
    max_term_width = 110,
    after_help = "\
New here? Run `memcourt demo`. For a command's options: `memcourt ask -h`.",
    after_long_help = "\
Examples:
  memcourt demo
  memcourt ask --from docs/adr \"Which database do we use?\"
  memcourt init && memcourt import docs/adr
  memcourt remember 'The paperback costs $18' --topic price/paperback --why \"Printing costs rose\"

Exit status: 0 done, 1 failure, 2 bad usage or input, 3 refused or no answer,
4 verification failed"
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
    Ask(BranchOrPrivate<ask::Ask>),
    Remember(Box<BranchOrPrivate<remember::Remember>>),
    Import(MaybePrivate<import::Import>),
    Review(BranchOrPrivate<review::Review>),
    Search(BranchOrPrivate<search::Search>),
    List(BranchOrPrivate<list::List>),
    Show(BranchOrPrivate<show::Show>),
    Why(BranchOrPrivate<why::Why>),
    Amend(Box<BranchOrPrivate<amend::Amend>>),
    Adopt(BranchOrPrivate<transition::Adopt>),
    /// Rule a card out, keeping it on record with the reason
    #[command(after_help = "Example:\n  memcourt reject k3x9 --why \"It failed the load test\"")]
    Reject(BranchOrPrivate<transition::CardAndReason>),
    /// Reconsider a rejected, superseded or retired card; the current one stays until you adopt it
    #[command(after_help = "Example:\n  memcourt reopen k3x9 --why \"The licence has changed\"")]
    Reopen(BranchOrPrivate<transition::CardAndReason>),
    /// End a current card, with nothing in its place
    #[command(after_help = "Example:\n  memcourt retire k3x9 --why \"We closed that service\"")]
    Retire(BranchOrPrivate<transition::CardAndReason>),
    Link(BranchOrPrivate<link::Link>),
    Undo(MaybePrivate<undo::Undo>),
    Forget(MaybePrivate<forget::Forget>),
    Check(BranchOrPrivate<check::Check>),
    Affirm(BranchOrPrivate<check::Affirm>),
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
    Branches(branches::Command),
    #[command(subcommand)]
    Policy(policy::Command),
    #[command(subcommand)]
    Model(model::Command),
    Log(MaybePrivate<log::Log>),
    Verify(MaybePrivate<verify::Verify>),
    Rebuild(MaybePrivate<rebuild::Rebuild>),
    Export(MaybePrivate<export::Export>),
    Backup(backup::Backup),
    Restore(backup::Restore),
    Workspaces(workspace::Workspaces),
    Attach(workspace::Attach),
    Demo(demo::Demo),
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  memcourt completions bash > ~/.local/share/bash-completion/completions/memcourt"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        let transition = |command: BranchOrPrivate<transition::CardAndReason>, action| {
            command.run(context, Personal, |target, context| target.run(context, action))
        };
        match self {
            Self::Init(command) => command.run(context),
            Self::Ask(command) => command.run(context, Personal, ask::Ask::run),
            Self::Remember(command) => command.run(context, Personal, remember::Remember::run),
            Self::Import(command) => command.run(context, Shared, import::Import::run),
            Self::Review(command) => command.run(context, WithGlobal, review::Review::run),
            Self::Search(command) => command.run(context, Personal, search::Search::run),
            Self::List(command) => command.run(context, Personal, list::List::run),
            Self::Show(command) => command.run(context, Personal, show::Show::run),
            Self::Why(command) => command.run(context, Personal, why::Why::run),
            Self::Amend(command) => command.run(context, Personal, amend::Amend::run),
            Self::Adopt(command) => command.run(context, Personal, transition::Adopt::run),
            Self::Reject(command) => transition(command, StateChange::Reject),
            Self::Reopen(command) => transition(command, StateChange::Reopen),
            Self::Retire(command) => transition(command, StateChange::Retire),
            Self::Link(command) => command.run(context, Personal, link::Link::run),
            Self::Undo(command) => command.run(context, Personal, undo::Undo::run),
            Self::Forget(command) => command.run(context, Personal, forget::Forget::run),
            Self::Check(command) => command.run(context, WithGlobal, check::Check::run),
            Self::Affirm(command) => command.run(context, Personal, check::Affirm::run),
            Self::Status(command) => command.run(context),
            Self::Agent(command) => command.run(context),
            Self::Hosts(command) => command.run(context),
            Self::Hearing(command) => command.run(context),
            Self::Server(command) => command.run(context),
            Self::Team(command) => command.run(context),
            Self::Branches(command) => command.run(context),
            Self::Policy(command) => command.run(context),
            Self::Model(command) => command.run(&context.with_scope(Personal)),
            Self::Log(command) => command.run(context, Shared, log::Log::run),
            Self::Verify(command) => command.run(context, WithGlobal, verify::Verify::run),
            Self::Rebuild(command) => command.run(context, Shared, rebuild::Rebuild::run),
            Self::Export(command) => command.run(context, Shared, export::Export::run),
            Self::Backup(command) => command.run(context),
            Self::Restore(command) => command.run(context),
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
