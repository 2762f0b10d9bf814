//! The `memcourt` command. Each subcommand only translates for `memcourt-service`.

mod cli;
mod commands;
mod context;
mod failure;
mod help;
mod output;
mod page;
mod render;
mod scope;

use std::process::ExitCode;

use clap::FromArgMatches;

use crate::cli::Cli;
use crate::context::Context;

fn main() -> ExitCode {
    keep_candle_from_spinning();
    if let Some(exit) = commands::agent::hook::intercept() {
        return exit.into();
    }
    match help::command().try_get_matches().and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
        Ok(cli) => {
            let context = Context::new(cli.json);
            let exit = cli.command.run(&context).unwrap_or_else(|failure| failure.report(context.out));
            // What cannot be told now stays marked, for the next command.
            commands::team::tell_of_refusals(&context).ok();
            exit.into()
        }
        Err(usage) => failure::report_usage(&usage).into(),
    }
}

/// Texts are already spread over the cores. Candle's own pool would only spin beside them, at a cost of two fifths
/// of the rate, and this variable is its one switch.
#[expect(unsafe_code, reason = "setting a variable is unsafe once there are threads")]
fn keep_candle_from_spinning() {
    // SAFETY: this is the first thing that the program does, so it has one thread.
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
}
