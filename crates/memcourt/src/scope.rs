//! `--branch`, `--private` and `--global`: which cards a command works on. A command that is not wrapped in one
//! of these types takes none of them, and gets the shared main line.

use clap::Args;
use memcourt_service::Scope;

use crate::context::Context;
use crate::failure::CommandResult;

// A doc comment here would replace the command's own in its help.
#[derive(Args)]
pub struct BranchOrPrivate<T: Args> {
    #[command(flatten)]
    command: T,
    /// Work on this what-if branch, and leave the main line as it is
    #[arg(long, value_name = "NAME", conflicts_with = "private", display_order = 800)]
    branch: Option<String>,
    /// Work on your private cards alone, which no agent, model or teammate sees
    #[arg(long, display_order = 800)]
    private: bool,
    /// Work on your global cards, which hold in every project
    #[arg(long, conflicts_with_all = ["branch", "private"], display_order = 800)]
    global: bool,
}

impl<T: Args> BranchOrPrivate<T> {
    /// `unflagged` is the scope when no flag is given.
    pub fn run(
        self,
        context: &Context,
        unflagged: Scope,
        run: impl FnOnce(T, &Context) -> CommandResult,
    ) -> CommandResult {
        let flagged = self.branch.map(Scope::Branch).or(self.private.then_some(Scope::Private));
        let flagged = flagged.or(self.global.then_some(Scope::Global));
        run(self.command, &context.with_scope(flagged.unwrap_or(unflagged)))
    }
}

// For a command that has no hypothetical form.
#[derive(Args)]
pub struct MaybePrivate<T: Args> {
    #[command(flatten)]
    command: T,
    /// Work on your private cards alone, which no agent, model or teammate sees
    #[arg(long, global = true, display_order = 800)]
    private: bool,
}

impl<T: Args> MaybePrivate<T> {
    pub fn run(
        self,
        context: &Context,
        unflagged: Scope,
        run: impl FnOnce(T, &Context) -> CommandResult,
    ) -> CommandResult {
        run(self.command, &context.with_scope(if self.private { Scope::Private } else { unflagged }))
    }
}
