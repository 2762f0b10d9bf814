//! How every write ends: the ruling is printed, and its verdict sets the exit status.

use memcourt_service::{Error, Ruling};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Exit, Outcome, complain};
use crate::render;

pub fn conclude(context: &Context, mut ruling: Ruling) -> Outcome {
    if let Some(marker) = context.agent_marker {
        ruling.notices.push(format!(
            "This is an agent's shell ({marker} is set), so the request was made at `agent` authority."
        ));
    }
    if let Some(problem) = &ruling.record.validation.error {
        if !context.out.json {
            return Err(Error::invalid(problem).into());
        }
        // It is both an error and a recorded ruling, so a script can read it as either.
        complain(problem);
        let mut value = json!(ruling);
        value["error"] = json!({ "code": "invalid", "message": problem });
        return context.out.value(&value).map(|()| Exit::BadInput);
    }
    context.out.show(&ruling, |page| render::event::ruling(page, &ruling))?;
    Ok(if ruling.is_accepted() { Exit::Done } else { Exit::No })
}
