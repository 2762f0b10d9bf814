//! Compares what each host is told to run with what has arrived.

use std::collections::BTreeSet;
use std::path::Path;

use memcourt_core::{Actor, words};
use memcourt_service::commands::{as_command, with_commands};
use memcourt_service::{HealthFinding, Home, Result, Workspace};
use serde::Serialize;

use super::installed_hooks::{Hook, InstalledHooks};
use super::{Method, Program, Setup, plugin, program, trust};
use crate::{DeliveryCount, Host, deliveries};

/// Every session that reaches an answer has these.
const IN_EVERY_SESSION: [&str; 3] = ["SessionStart", "UserPromptSubmit", "Stop"];

words! {
    Level, "level" {
        Fine = "ok",
        Note = "note",
        Problem = "problem",
    }
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// No finding is a problem.
    pub ok: bool,
    pub findings: Vec<Finding>,
    pub deliveries: Vec<DeliveryCount>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    /// `Memory`, or a host's name.
    pub about: &'static str,
    pub level: Level,
    /// A fixed word for scripts, such as `untrusted`.
    pub code: &'static str,
    pub message: String,
}

struct Notes {
    about: &'static str,
    findings: Vec<Finding>,
}

/// Checks the memory of `folder`, and each host as it would run there.
pub fn diagnose(home: &Home, folder: &Path, program: &Program, actor: &Actor) -> Result<Diagnosis> {
    let mut notes = Notes { about: "Memory", findings: Vec::new() };
    let workspace = Workspace::require(home, folder);
    let project = workspace.as_ref().map_or(folder, Workspace::root).to_owned();
    let problems = workspace.as_ref().map(|workspace| workspace.examine(actor)).unwrap_or_default();
    let is_sound = !problems.iter().any(|symptom| symptom.is_problem);
    let arrived = workspace.and_then(|workspace| deliveries(&workspace));
    match &arrived {
        Ok(_) if is_sound => {
            notes.add(Level::Fine, "memory", format!("It verifies, for {}.", project.display()))
        }
        Ok(_) => {}
        Err(error) => notes.add(
            Level::Problem,
            error.kind().as_str(),
            format!("Agents get nothing here: {}.", with_commands(error)),
        ),
    }
    for HealthFinding { is_problem, code, message } in problems {
        notes.add(if is_problem { Level::Problem } else { Level::Note }, code, message.worded(&as_command));
    }
    for host in Host::ALL.iter().copied() {
        let setup = Setup::from_env(host)?;
        notes.about = setup.name();
        match notes.check_settings(&setup, &project, program) {
            Ok(true) => arrived.iter().for_each(|arrived| notes.check_deliveries(host, arrived)),
            Ok(false) => {}
            Err(error) => notes.add(Level::Problem, "unreadable", format!("{error}.")),
        }
    }
    let ok = notes.findings.iter().all(|finding| finding.level != Level::Problem);
    Ok(Diagnosis { ok, findings: notes.findings, deliveries: arrived.unwrap_or_default() })
}

impl Notes {
    fn add(&mut self, level: Level, code: &'static str, message: String) {
        self.findings.push(Finding { about: self.about, level, code, message });
    }

    /// Says whether the host has any hooks.
    fn check_settings(&mut self, setup: &Setup, project: &Path, program: &Program) -> Result<bool> {
        let InstalledHooks { hooks, switched_off } = InstalledHooks::of(setup, project)?;
        let host = setup.host;
        let install = format!("memcourt install {host}");
        let is_ours = plugin::is_at(&setup.plugin_folder());
        if hooks.is_empty() && !is_ours {
            // A host that takes no plugin is worth a word only if it is on this machine.
            if matches!(setup.method(), Method::Entries(_)) && !setup.folder.exists() {
                return Ok(false);
            }
            self.add(Level::Note, "not_installed", format!("Not installed. If you use it: {install}"));
            return Ok(false);
        }
        for (setting, file) in &switched_off {
            let message = format!("Hooks are switched off by {setting} in {}.", file.display());
            self.add(Level::Problem, "disabled", message);
        }
        let count = |event: &str| hooks.iter().filter(|hook| hook.event == event).count();
        let files = |hooks: Vec<&Hook>| listed(hooks.iter().map(|hook| hook.file.display()));
        if let Some(missing) = listed(host.hook_events().filter(|event| count(event) == 0))
            && switched_off.is_empty()
        {
            self.add(
                Level::Problem,
                "incomplete",
                format!("No hook is set for {missing}. To add them: {install}"),
            );
        }
        let repeated: Vec<&Hook> = hooks.iter().filter(|hook| count(&hook.event) > 1).collect();
        if let Some((events, files)) =
            listed(repeated.iter().map(|hook| &hook.event)).zip(files(repeated.clone()))
        {
            let message = format!("Duplicate hooks for {events}, in {files}. Keep one for each event.");
            self.add(Level::Problem, "duplicate", message);
        } else if let Some(files) = files(hooks.iter().collect()) {
            self.add(Level::Fine, "installed", format!("Hooks are set in {files}."));
        }
        // A command with a variable or a relative path is the host's shell's to work out.
        let is_plain = |name: &&str| Path::new(name).is_absolute() || *name == plugin::NAME;
        let programs = hooks.iter().map(|hook| hook.program.as_str()).filter(is_plain);
        if let Some(lost) = listed(programs.filter(|name| program::find(name).is_none())) {
            let message =
                format!("The hooks run {lost}, which cannot be found. To use this program: {install}");
            self.add(Level::Problem, "missing_program", message);
        } else if hooks.iter().any(|hook| hook.program == program.path()) && program.has_outdated_copy() {
            self.add(
                Level::Note,
                "outdated",
                format!("The hooks run another release of Memcourt. To update it: {install}"),
            );
        } else if is_ours && !plugin::is_current(&setup.plugin_folder(), &plugin::files(host, program)) {
            self.add(
                Level::Note,
                "outdated",
                format!("The plugin is not this program's. To update it: {install}"),
            );
        }
        if setup.host == Host::Codex && !hooks.is_empty() {
            self.check_trust(trust::of(setup, project, &hooks)?);
        }
        Ok(!hooks.is_empty())
    }

    fn check_trust(&mut self, trust: trust::Trust) {
        match listed(trust.skipped.iter()) {
            Some(events) => {
                let message = format!(
                    "Untrusted hooks, which it skips silently: {events}. Review them under /hooks in Codex."
                );
                self.add(Level::Problem, "untrusted", message);
            }
            None if trust.is_from_codex => self.add(Level::Fine, "trusted", "It trusts the hooks.".into()),
            None => {
                let message =
                    "The hooks were trusted once. `codex` could not be asked whether they still are.";
                self.add(Level::Note, "trust_unconfirmed", message.into());
            }
        }
    }

    fn check_deliveries(&mut self, host: Host, arrived: &[DeliveryCount]) {
        let ours = || arrived.iter().filter(|count| count.host == host);
        let has_arrived = |event: &str| ours().any(|count| count.event == event && count.delivered > 0);
        if let Some(events) = listed(IN_EVERY_SESSION.iter().filter(|event| !has_arrived(event))) {
            let message =
                format!("Never delivered in this project: {events}. Run one prompt here, then check again.");
            self.add(Level::Problem, "never_delivered", message);
        } else if let Some(last) = ours().map(|count| count.last).max() {
            let (total, last) =
                (ours().map(|count| count.delivered).sum::<usize>(), last.strftime("%F %R UTC"));
            let message = format!("{total} hook events have arrived in this project, the last at {last}.");
            self.add(Level::Fine, "delivered", message);
        }
        if let Some(events) = listed(ours().filter(|count| count.duplicates > 0).map(|count| &count.event)) {
            self.add(
                Level::Note,
                "duplicates_seen",
                format!("Delivered more than once, and counted once: {events}."),
            );
        }
        if let Some(events) = listed(ours().filter(|count| count.faulty > 0).map(|count| &count.event)) {
            self.add(Level::Note, "faulty_seen", format!("Some deliveries could not be used: {events}."));
        }
    }
}

/// Each name once, or `None` if there are none.
fn listed(names: impl Iterator<Item = impl ToString>) -> Option<String> {
    let names: BTreeSet<String> = names.map(|name| name.to_string()).collect();
    (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
}
