use std::io::{IsTerminal, Write};

use clap::{Args, Subcommand};
use memcourt_core::resolve::Replica;
use memcourt_service::team::{Refusal, Synced, has_unseen_refusals};
use memcourt_service::{
    Error, Home, JoinTeam, LeaveTeam, Result, Ruling, Service, Workspace, require_person,
};
use serde_json::json;

use crate::commands::arguments;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render::{self, counted};

/// Follow a team's server, or show which one this memory follows and what waits for it
#[derive(Args)]
pub struct Remote {
    #[command(subcommand)]
    change: Option<RemoteCommand>,
}

#[derive(Subcommand)]
enum RemoteCommand {
    /// Keep a verified replica of a server's memory here; repeat it to change the address or the token
    #[command(after_help = "Example:\n  memcourt remote add https://memory.example.com")]
    Add {
        /// The server's address
        url: String,
        /// From `token create` [default: MEMCOURT_TOKEN, or else it is read from standard input]
        #[arg(long)]
        token: Option<String>,
        /// Use plain HTTP to another machine
        #[arg(long)]
        allow_http: bool,
    },
    /// Stop following, and keep the replica as a memory of its own
    Remove,
    /// Drop a write that waits in the outbox
    Discard {
        /// Its ID, as `memcourt remote` shows it
        proposal: String,
    },
}

/// Fetch the team's new events, and send the writes that wait
#[derive(Args)]
pub struct Sync {}

impl Remote {
    pub fn run(self, context: &Context) -> CommandResult {
        match self.change {
            Some(RemoteCommand::Add { url, token, allow_http }) => {
                return add(context, &url, token, allow_http);
            }
            Some(RemoteCommand::Remove) => {
                context.call(LeaveTeam)?;
                context.out.show(&json!({ "remote": null }), |page| {
                    let rest = "This memory is now your own, with the history as of its last sync. Its next write is \
                        recorded as a takeover by your key.";
                    page.line(0, [Tone::Good.of("Removed. "), Tone::Plain.of(rest)]);
                })?;
                return Ok(Exit::Done);
            }
            Some(RemoteCommand::Discard { proposal }) => {
                context.service()?.require_remote()?.discard(&context.actor, proposal.trim())?;
            }
            None => {}
        }
        show(context, &context.service()?)
    }
}

impl Sync {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let remote = service.require_remote()?;
        let mut synced = remote.sync()?;
        // The writes have been delivered, and the next sync reports again.
        remote.report_drift().ok();
        context.out.spell_out(synced.messages());
        context.out.show(&synced, |page| {
            let received = if synced.received == 0 {
                "nothing new".into()
            } else {
                counted(synced.received, "new event")
            };
            page.line(0, [Tone::Good.of("Synced: "), Tone::Plain.of(format_args!("{received}."))]);
            deliveries(page, &synced);
        })?;
        remote.mark_seen(&context.actor, synced.refused.iter().map(|refusal| refusal.proposal));
        let is_held = |refusal: &Refusal| refusal.ruling.as_ref().is_some_and(|ruling| ruling.is_accepted());
        let all_taken = synced.refused.iter().all(is_held);
        Ok(if all_taken { Exit::Done } else { Exit::No })
    }
}

fn add(context: &Context, url: &str, token: Option<String>, allow_http: bool) -> CommandResult {
    // Asked here too, so that an agent is not first asked for a token.
    require_person(&context.actor, "join a team's memory")?;
    let token = token.or_else(|| std::env::var("MEMCOURT_TOKEN").ok().filter(|token| !token.is_empty()));
    let token = token.map_or_else(read_token, Ok)?;
    if token.trim().is_empty() {
        return Err(Error::invalid(
            "this needs a token from `memcourt token create`; pass it in MEMCOURT_TOKEN",
        )
        .into());
    }
    let (workspace, _) = Workspace::init(&Home::from_env()?, &context.folder()?, &context.actor, false)?;
    let service = Service::open(&workspace)?;
    let (ledger, synced) = context.call_on(&service, JoinTeam { url: url.into(), token, allow_http })?;
    let remote = service.require_remote()?;
    let value =
        json!({ "remote": remote.url(), "role": remote.role(), "verified": ledger, "synced": synced });
    context.out.show(&value, |page| {
        let what =
            format!("{} as {}: {} verified.", remote.url(), remote.role(), counted(ledger.events, "event"));
        page.line(0, [Tone::Good.of("Following "), Tone::Plain.of(what)]);
        render::import::signers(page, &ledger);
        deliveries(page, &synced);
    })?;
    Ok(Exit::Done)
}

fn read_token() -> Result<String> {
    if !std::io::stdin().is_terminal() {
        return arguments::text("-".into());
    }
    let terminal = console::Term::stderr();
    let typed = terminal.write_str("Token: ").and_then(|()| terminal.read_secure_line());
    typed.map_err(|error| {
        Error::failed(format!("the token cannot be read: {error}; pass it in MEMCOURT_TOKEN"))
    })
}

fn show(context: &Context, service: &Service) -> CommandResult {
    let Some(remote) = service.remote()? else {
        context.out.show(&json!({ "remote": null }), |page| {
            page.advice(0, "This memory follows no server. To join one", "memcourt remote add URL");
        })?;
        return Ok(Exit::Done);
    };
    let (replica, waiting, refused) = (remote.replica()?, remote.waiting()?, remote.refusals()?);
    let value = json!({ "remote": remote.url(), "role": remote.role(), "replica": replica, "pending": waiting, "refused": refused });
    context.out.show(&value, |page| {
        page.line(
            0,
            [
                Tone::Strong.of("Following "),
                Tone::Plain.of(format_args!("{} as {}", remote.url(), remote.role())),
            ],
        );
        freshness(page, &replica);
        if !waiting.is_empty() {
            page.heading("Pending");
        }
        for write in &waiting {
            let about = format!("  {} {}  {}", write.act, write.card, write.label);
            page.line(2, [Tone::Code.of(format_args!("{:.8}", write.proposal)), Tone::Plain.of(about)]);
        }
        refusals(page, &refused);
    })?;
    remote.mark_seen(&context.actor, refused.iter().map(|refusal| refusal.proposal));
    Ok(Exit::Done)
}

pub fn freshness(page: &mut Page, replica: &Replica) {
    page.text(0, if replica.pending > 0 { Tone::Warning } else { Tone::Faint }, replica.described());
    replica
        .problem
        .iter()
        .for_each(|problem| page.text(0, Tone::Bad, format_args!("The last sync failed: {problem}.")));
}

fn deliveries(page: &mut Page, synced: &Synced) {
    let is_refused = |ruling: &&Ruling| {
        synced
            .refused
            .iter()
            .any(|refusal| refusal.ruling.as_ref().is_some_and(|own| own.record.event == ruling.record.event))
    };
    for ruling in synced.rulings.iter().filter(|ruling| !is_refused(ruling)) {
        page.gap();
        render::event::ruling(page, ruling);
    }
    refusals(page, &synced.refused);
}

fn refusals(page: &mut Page, refused: &[Refusal]) {
    for refusal in refused {
        page.gap();
        match &refusal.ruling {
            Some(ruling) => {
                page.text(0, Tone::Bad, "A write that waited for the server was refused as it was made:");
                render::event::ruling(page, ruling);
            }
            None => page.line(0, [Tone::Bad.of("Not delivered: "), Tone::Plain.of(&refusal.reason)]),
        }
        if refusal.waits {
            page.advice(
                0,
                "It stays in the outbox. To drop it",
                format_args!("memcourt remote discard {:.8}", refusal.proposal),
            );
        }
    }
}

/// After any command: tells a person, on standard error, of queued writes that were refused. Only a terminal
/// shows that they have seen it.
pub fn tell_of_refusals(context: &Context) -> Result<()> {
    let Some(workspace) =
        context.opened().filter(|workspace| context.actor.is_person() && has_unseen_refusals(workspace))
    else {
        return Ok(());
    };
    let service = Service::open(&workspace)?;
    let (remote, mut page) = (service.require_remote()?, Page::for_stderr());
    let refused = remote.refusals()?;
    refusals(&mut page, &refused);
    if std::io::stderr().is_terminal() {
        remote.mark_seen(&context.actor, refused.iter().map(|refusal| refusal.proposal));
    } else {
        page.gap();
        page.advice(0, "This is repeated until it has been shown in a terminal, or by", "memcourt sync");
    }
    std::io::stderr().write_all(page.finish().as_bytes()).ok();
    Ok(())
}
