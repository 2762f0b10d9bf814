//! How every write ends: the ruling is printed, and its verdict sets the exit status.

use memcourt_service::{CardRequest, Ruling};

use crate::context::Context;
use crate::failure::{CommandResult, Exit, fail_with_report};
use crate::render;

pub fn submit(context: &Context, request: impl CardRequest) -> CommandResult {
    print_ruling(context, context.call(request)?)
}

pub fn print_ruling(context: &Context, mut ruling: Ruling) -> CommandResult {
    if let Some(marker) = context.agent_marker {
        ruling.notices.push(
            format!("This is an agent's shell ({marker} is set), so this counts as an agent's request.")
                .into(),
        );
    }
    if let Some(error) = ruling.failure() {
        return fail_with_report(context.out, error, &ruling);
    }
    context.out.show(&ruling, |page| render::event::ruling(page, &ruling))?;
    Ok(if ruling.is_accepted() { Exit::Done } else { Exit::No })
}
