//! `install` and `uninstall`.

use super::desktop::Launcher;
use clap::Args;
use memcourt_agent::Host;
use memcourt_agent::install::{CLIENTS, Program, Report, Setup};
use memcourt_service::{Error, ErrorKind, Result};
use serde_json::{Map, json};

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};

const DESKTOP: &str = "desktop";

/// Add Memcourt's hooks and tools to a coding agent, or a launcher to your desktop
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt install claude
  memcourt install desktop")]
pub struct Install {
    /// Without it, every program's MCP settings are printed, and none is changed
    #[arg(value_parser = ["codex", "claude", "gemini", "cursor", "copilot", "vscode", "desktop"])]
    host: Option<String>,
}

/// Take Memcourt's hooks and tools out of a coding agent, or its launcher off your desktop; memories stay
#[derive(Args)]
pub struct Uninstall {
    /// The program to take it out of
    #[arg(value_parser = ["codex", "claude", "gemini", "cursor", "copilot", "desktop"])]
    host: String,
}

impl Install {
    pub fn run(self, context: &Context) -> CommandResult {
        let (program, is_copied) = Program::lasting()?;
        if is_copied && !context.out.json {
            context.out.page(|page| {
                page.text(
                    0,
                    Tone::Plain,
                    format_args!("Copied the program out of its cache, to {}.", program.path()),
                )
            })?;
        }
        if self.host.as_deref() == Some(DESKTOP) {
            let launcher = Launcher::for_this_system(&program)?;
            let changed = launcher.install()?;
            let done = if changed { "Installed" } else { "Already installed" };
            return show_launcher(
                context,
                &launcher,
                changed,
                done,
                ": Memcourt is among your applications.",
            );
        }
        let Some(host) = self.host.as_deref().filter(|word| Host::WORDS.contains(word)) else {
            return print_settings(context, self.host.as_deref(), &program);
        };
        let setup = setup(host)?;
        let mut report = setup.install(&program)?;
        report.changed |= is_copied;
        if context.workspace().is_err_and(|error| error.kind() == ErrorKind::NoMemory) {
            report.next.insert(0, "In each project that should have a memory, run `memcourt init`.".into());
        }
        report.next.push("After one prompt, check that it works with `memcourt doctor`.".into());
        let done = if report.changed { "Installed" } else { "Already installed" };
        context.out.show(&report, |page| render(page, done, &format!(" in {}.", setup.name()), &report))?;
        Ok(Exit::Done)
    }
}

impl Uninstall {
    pub fn run(self, context: &Context) -> CommandResult {
        if self.host == DESKTOP {
            let launcher = Launcher::for_this_system(&Program::current()?)?;
            let changed = launcher.uninstall()?;
            let done = if changed { "Removed the launcher" } else { "Nothing to remove" };
            return show_launcher(context, &launcher, changed, done, ". Your memories are untouched.");
        }
        let setup = setup(&self.host)?;
        let report = setup.uninstall()?;
        let done = if report.changed { "Removed" } else { "Nothing to remove" };
        let rest = format!(" from {}. Your memories are untouched.", setup.name());
        context.out.show(&report, |page| render(page, done, &rest, &report))?;
        Ok(Exit::Done)
    }
}

fn show_launcher(
    context: &Context,
    launcher: &Launcher,
    changed: bool,
    done: &str,
    rest: &str,
) -> CommandResult {
    let place = launcher.place.to_string_lossy();
    context.out.show(&json!({ "changed": changed, "launcher": place }), |page| {
        page.line(0, [Tone::Good.of(done), Tone::Plain.of(rest)]);
        changed.then(|| page.text(2, Tone::Faint, &place));
    })?;
    Ok(Exit::Done)
}

fn setup(word: &str) -> Result<Setup> {
    Setup::from_env(word.parse::<Host>().map_err(|error| Error::invalid(error.to_string()))?)
}

fn render(page: &mut Page, done: &str, rest: &str, report: &Report) {
    page.line(0, [Tone::Good.of(done), Tone::Plain.of(rest)]);
    let places = [
        ("Hooks", Some(&report.plugin)),
        ("Settings", report.settings.as_ref().filter(|file| **file != report.plugin)),
    ];
    for (label, path) in places.into_iter().filter(|_| report.changed) {
        path.iter().for_each(|path| page.labelled(2, label, [Tone::Plain.of(path.display())]));
    }
    if !report.next.is_empty() {
        page.heading("What remains");
        report.next.iter().for_each(|step| page.text(2, Tone::Plain, step));
    }
}

fn print_settings(context: &Context, only: Option<&str>, program: &Program) -> CommandResult {
    let clients = || CLIENTS.iter().filter(|client| only.is_none_or(|word| word == client.word));
    let described: Map<_, _> = clients()
        .map(|client| {
            (client.word.into(), json!({ "file": client.file, "settings": client.settings(program) }))
        })
        .collect();
    context.out.show(&described, |page| {
        if only.is_none() {
            page.heading("These take hooks as well as tools");
            Host::WORDS.iter().for_each(|host| page.command(2, format_args!("memcourt install {host}")));
        }
        for client in clients() {
            page.heading(format_args!("{}: add this to {}", client.name, client.file));
            format!("{:#}", client.settings(program)).lines().for_each(|line| page.command(2, line));
        }
    })?;
    Ok(Exit::Done)
}
