//! `--branch` and `--private`: which cards a command works on. A command that is not wrapped in one
//! of these types takes neither flag, and gets the shared main line.

use clap::Args;

use crate::context::Context;
use crate::failure::Outcome;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    Shared,
    /// The shared cards and, for a person, their private ones.
    Personal,
    Private,
    Branch(String),
}

// A doc comment here would replace the command's own in its help.
#[derive(Args)]
pub struct AnyLine<T: Args> {
    #[command(flatten)]
    command: T,
    /// Work on this what-if branch, and leave the main line as it is
    #[arg(long, value_name = "NAME", conflicts_with = "private", display_order = 800)]
    branch: Option<String>,
    /// Work on your private cards alone, which no agent, model or teammate sees
    #[arg(long, display_order = 800)]
    private: bool,
}

impl<T: Args> AnyLine<T> {
    /// `unflagged` is the reach when neither flag is given.
    pub fn run(
        self,
        context: &Context,
        unflagged: Reach,
        run: impl FnOnce(T, &Context) -> Outcome,
    ) -> Outcome {
        let flagged = self.branch.map(Reach::Branch).or(self.private.then_some(Reach::Private));
        run(self.command, &context.reaching(flagged.unwrap_or(unflagged)))
    }
}

// For a command that has no hypothetical form.
#[derive(Args)]
pub struct AnyLedger<T: Args> {
    #[command(flatten)]
    command: T,
    /// Work on your private cards alone, which no agent, model or teammate sees
    #[arg(long, global = true, display_order = 800)]
    private: bool,
}

impl<T: Args> AnyLedger<T> {
    pub fn run(
        self,
        context: &Context,
        unflagged: Reach,
        run: impl FnOnce(T, &Context) -> Outcome,
    ) -> Outcome {
        run(self.command, &context.reaching(if self.private { Reach::Private } else { unflagged }))
    }
}
