use clap::{Args, Subcommand};
use jiff::tz::Offset;
use jiff::{Span, Timestamp};
use memcourt_server::{Role, ServerState, Token};
use memcourt_team::DEFAULT_WORKSPACE;
use serde_json::json;

use crate::commands::arguments::one_of;
use crate::commands::team::database::DatabaseOptions;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};

/// Create, list and revoke the tokens that `serve` takes
#[derive(Args)]
pub struct Tokens {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    database: DatabaseOptions,
    /// Which of the database's workspaces [default: default]
    #[arg(long, value_name = "NAME", global = true, help_heading = "A team")]
    workspace: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Create a token; its secret is shown once
    #[command(after_help = "\
Roles: a reader only reads; an agent writes with an agent's authority; an editor writes as a person;
an admin also forgets, changes the policy and manages tokens.

Example:
  memcourt token create --role agent --name ci-bot --expires 90d")]
    Create {
        /// What it may do
        #[arg(long, ignore_case = true, value_parser = one_of::<Role>(Role::WORDS))]
        role: Role,
        /// A short name, recorded for good in the events that the token writes
        #[arg(long)]
        name: Option<String>,
        /// How long it lasts, such as 12h or 90d, or the UTC date on which it stops working [default: for ever]
        #[arg(long, value_name = "WHEN", value_parser = expiry)]
        expires: Option<Timestamp>,
    },
    /// List the tokens, without their secrets
    List,
    /// End a token at once, with the sign-ins that it opened
    Revoke {
        /// Its ID, as `token list` shows it
        id: String,
    },
}

impl Tokens {
    pub fn run(self, context: &Context) -> CommandResult {
        if self.workspace.is_none() && !self.database.is_given() {
            return self.command.run(context, &ServerState::open(&context.workspace()?)?);
        }
        let (deployment, name) =
            (self.database.require()?, self.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE));
        if name == DEFAULT_WORKSPACE && matches!(self.command, Command::Create { .. }) {
            deployment.create(&context.actor, name)?;
        }
        deployment.projection(name)?;
        self.command.run(context, &ServerState::shared(&deployment).within(name))
    }
}

impl Command {
    fn run(self, context: &Context, state: &ServerState) -> CommandResult {
        match self {
            Self::Create { role, name, expires } => {
                let grant = state.create_token(&context.actor, role, name, expires)?;
                context.out.show(&grant, |page| {
                    page.command(0, &grant.token);
                    page.gap();
                    row(page, &grant.about);
                    page.text(
                        0,
                        Tone::Faint,
                        "Copy it now, because it is not shown again. Give it to `memcourt remote add` or the sign-in page, or send it as `Authorization: Bearer TOKEN`.",
                    );
                })?;
            }
            Self::List => {
                let tokens = state.tokens()?;
                context.out.show(&json!({ "tokens": tokens }), |page| {
                    if tokens.is_empty() {
                        page.advice(
                            0,
                            "There are no tokens. To make one",
                            "memcourt token create --role reader",
                        );
                    }
                    tokens.iter().for_each(|token| row(page, token));
                })?;
            }
            Self::Revoke { id } => {
                let token = state.revoke_token(&context.actor, id.trim())?;
                context.out.show(&token, |page| row(page, &token))?;
            }
        }
        Ok(Exit::Done)
    }
}

fn row(page: &mut Page, token: &Token) {
    let standing = match (token.revoked, token.expires) {
        (Some(_), _) => Tone::Bad.of("revoked"),
        _ if !token.is_live() => Tone::Bad.of("expired"),
        (_, Some(expires)) => Tone::Faint.of(expires.strftime("until %Y-%m-%d %H:%M UTC")),
        (_, None) => Tone::Faint.of("does not expire"),
    };
    let name = token.name.as_ref().map(|name| format!("{name}  ")).unwrap_or_default();
    page.line(
        0,
        [Tone::Code.of(&token.id), Tone::Plain.of(format_args!("  {:<6}  {name}", token.role)), standing],
    );
}

fn expiry(typed: &str) -> Result<Timestamp, &'static str> {
    let after = || Offset::UTC.to_datetime(Timestamp::now()).checked_add(typed.parse::<Span>().ok()?).ok();
    let in_utc = || Offset::UTC.to_timestamp(after().or_else(|| typed.parse().ok())?).ok();
    (typed.parse().ok())
        .or_else(in_utc)
        .ok_or("give a length such as 12h or 90d, or a date such as 2030-01-31")
}
