use clap::Args;
use jiff::SignedDuration;
use memcourt_service::team;
use serde_json::json;

use crate::commands::agent::hosts_session;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};

/// Tell the team that you are working on a task; exits with 3 if someone else is
#[derive(Args)]
#[command(after_help = "\
A claim is information, never permission. It ends when it expires, or with your handoff.

Examples:
  memcourt claim \"upgrade the ORM\" --for 2h
  memcourt claim")]
pub struct Claim {
    /// The task [default: list the claims]
    task: Option<String>,
    /// How long it lasts, up to 24h; claim it again to renew it
    #[arg(long = "for", value_name = "LENGTH", default_value = "30m", value_parser = seconds)]
    seconds: u32,
    /// Give the claim up
    #[arg(long, requires = "task")]
    release: bool,
    /// The session that holds it [default: the one whose shell this is]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Claim {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let remote = service.require_remote()?;
        let Some(task) = self.task else {
            let claims = remote.claims()?;
            context.out.show(&json!({ "claims": claims }), |page| {
                if claims.is_empty() {
                    page.text(0, Tone::Plain, "No task is claimed.");
                }
                claims.iter().for_each(|claim| row(page, 0, claim));
            })?;
            return Ok(Exit::Done);
        };
        let answer = remote.claim(
            &task,
            if self.release { 0 } else { self.seconds },
            self.session.or_else(hosts_session),
        )?;
        context.out.show(&answer, |page| {
            page.line(
                0,
                [match (answer.granted, self.release) {
                    (false, _) => Tone::Warning.of("Someone else holds this claim"),
                    (true, false) => Tone::Good.of("Claimed"),
                    (true, true) => Tone::Good.of("Released"),
                }],
            );
            answer.claim.iter().for_each(|claim| row(page, 2, claim));
        })?;
        Ok(if answer.granted { Exit::Done } else { Exit::No })
    }
}

fn row(page: &mut Page, indent: usize, claim: &team::Claim) {
    let session = claim.session.as_ref().map(|session| format!(", session {session}")).unwrap_or_default();
    let holder =
        format!("  {}{session}, until {}", claim.member, claim.expires.strftime("%Y-%m-%d %H:%M UTC"));
    page.line(indent, [Tone::Plain.of(&claim.task), Tone::Faint.of(holder)]);
}

fn seconds(typed: &str) -> Result<u32, &'static str> {
    let seconds = typed.parse::<SignedDuration>().ok().and_then(|length| length.as_secs().try_into().ok());
    seconds.filter(|seconds| *seconds > 0).ok_or("give a length such as 30m or 2h")
}
