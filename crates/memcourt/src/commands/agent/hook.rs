//! A hook always ends with status 0: to a host, 2 means "block", and would trap the session.

use std::io::{Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::Args;
use memcourt_agent::hook::{HookReply, deliver};
use memcourt_core::limits::HOOK_PAYLOAD_BYTES;
use memcourt_service::Home;

use crate::failure::Exit;
use crate::output::Output;
use crate::page::{Page, Tone};

/// A last resort, for input that never ends or a disk that hangs. Locks are given up much sooner.
const DEADLINE: Duration = Duration::from_secs(4);
const STACK_BYTES: usize = 16 << 20;

/// Answer a host's hook: its payload on standard input, the reply on standard output
#[derive(Args)]
#[command(
    after_help = "Hosts run this themselves once `memcourt install` has set them up. It always exits with 0."
)]
pub struct Hook {
    /// codex, claude, gemini, cursor or copilot [default: told from the payload]
    pub host: Option<String>,
}

/// Runs the hook if that is what the command line asks for, before and without the argument parser.
pub fn intercept() -> Option<Exit> {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let mut arguments = arguments.filter(|argument| argument != "--json");
    arguments.next().filter(|command| command == "hook")?;
    let rest: Vec<String> = arguments.collect();
    let wants_help = rest.iter().any(|argument| argument == "--help" || argument == "-h");
    (!wants_help || rest.len() > 1)
        .then(|| run(Some(rest.join(" ").as_str()).filter(|host| !host.is_empty())))
}

pub fn run(host: Option<&str>) -> Exit {
    let (host, (sender, receiver)) = (host.map(str::parse).transpose(), mpsc::channel());
    // On a thread of its own, neither a panic nor a wait keeps the reply from being given.
    let work = move || {
        let reply = match host {
            Ok(host) => answer(host).unwrap_or_else(|cause| HookReply::failure(&cause.to_string())),
            Err(unknown) => HookReply::failure(&format!("the hook did not run: {unknown}")),
        };
        sender.send(reply).ok();
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).ok();
    let reply = receiver.recv_timeout(DEADLINE).unwrap_or_else(|error| {
        let fate = if error == RecvTimeoutError::Timeout { "ran out of time" } else { "crashed" };
        HookReply::failure(&format!("the hook {fate}, so no memory was restored and work may be unrecorded"))
    });
    if let Some(log) = reply.log() {
        let mut page = Page::for_stderr();
        page.text(0, Tone::Plain, log);
        std::io::stderr().write_all(page.finish().as_bytes()).ok();
    }
    if let Some(output) = reply.output() {
        Output { json: true }.raw(format!("{output}\n").as_bytes()).ok();
    }
    Exit::Done
}

fn answer(host: Option<memcourt_agent::Host>) -> Result<HookReply, Box<dyn std::error::Error>> {
    let mut input = Vec::new();
    std::io::stdin().take(HOOK_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut input)?;
    Ok(deliver(&Home::from_env()?, &std::env::current_dir().unwrap_or_default(), host, &input))
}
