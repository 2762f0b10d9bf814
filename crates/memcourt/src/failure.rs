//! How a command ends: its exit status, and the one place where errors are presented.

use std::io::Write;
use std::process::ExitCode;

use memcourt_service::commands::with_commands;
use memcourt_service::{Error, ErrorKind};
use serde::Serialize;
use serde_json::json;

use crate::output::Output;
use crate::page::{Page, Tone};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    /// A stop, a refusal, or drift.
    No = 3,
    Unverified = 4,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub type CommandResult<T = Exit> = Result<T, CommandError>;

#[derive(Debug)]
pub enum CommandError {
    Error(Error),
    /// Whoever was reading the output has stopped, as `head` does.
    ClosedPipe,
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl CommandError {
    pub fn report(self, out: Output) -> Exit {
        let Self::Error(error) = self else { return Exit::Done };
        if error.kind() == ErrorKind::Pending {
            let value = json!({ "pending": true, "guard": null, "message": with_commands(&error) });
            let shown = out.show(&value, |page| {
                page.text(0, Tone::Warning, "Pending");
                page.message(2, error.message());
            });
            return shown.map_or_else(|failure| failure.report(out), |()| Exit::Done);
        }
        print_error(&with_commands(&error));
        if out.json {
            out.value(&error_value(&error)).ok();
        }
        match error.kind() {
            ErrorKind::Invalid | ErrorKind::NotFound => Exit::BadInput,
            ErrorKind::Refused | ErrorKind::Outdated => Exit::No,
            ErrorKind::Damaged => Exit::Unverified,
            _ => Exit::Failed,
        }
    }
}

pub fn error_value(error: &Error) -> serde_json::Value {
    json!({ "error": { "code": error.kind(), "message": with_commands(error) } })
}

/// For a response that is an error and a report at once, so that a script can read it as either.
pub fn fail_with_report(out: Output, error: Error, report: &impl Serialize) -> CommandResult {
    if !out.json {
        return Err(error.into());
    }
    print_error(&with_commands(&error));
    let mut value = json!(report);
    value["error"] = error_value(&error)["error"].take();
    out.value(&value).map(|()| Exit::BadInput)
}

/// Writes an error to standard error.
pub fn print_error(message: &str) {
    let mut page = Page::for_stderr();
    page.line(0, [Tone::Bad.of("error: "), Tone::Plain.of(message)]);
    std::io::stderr().write_all(page.finish().as_bytes()).ok();
}

/// Commands that other tools have. A suggestion by spelling would lead to something unrelated.
const OTHER_TOOLS_COMMANDS: [(&str, &str); 7] = [
    ("add new save decide", "`memcourt remember TEXT` records a card"),
    ("recall query find", "`memcourt ask QUESTION` answers, and `memcourt search WORDS` lists matches"),
    ("edit update", "`memcourt amend ID` corrects a card"),
    ("supersede replace", "use `memcourt remember TEXT --supersedes ID`"),
    ("delete remove rm", "`memcourt retire ID` ends a card, and `memcourt forget ID` erases it"),
    ("history", "`memcourt why ID` gives a card's history, and `memcourt log` the memory's"),
    ("revert rollback", "`memcourt undo` takes back your last change"),
];

/// Also prints help and the version, which clap returns as errors.
pub fn report_usage(usage: &clap::Error) -> Exit {
    let typed = usage.get(clap::error::ContextKind::InvalidSubcommand).map(ToString::to_string);
    let is_first = typed == std::env::args_os().nth(1).map(|first| first.to_string_lossy().into_owned());
    match OTHER_TOOLS_COMMANDS
        .iter()
        .find(|(names, _)| is_first && names.split(' ').any(|name| Some(name) == typed.as_deref()))
    {
        Some((_, instead)) => {
            print_error(&format!("there is no command `{}`; {instead}", typed.unwrap_or_default()))
        }
        None => _ = usage.print(),
    }
    let stray = usage.get(clap::error::ContextKind::InvalidArg).map(ToString::to_string);
    if usage.kind() == clap::error::ErrorKind::UnknownArgument
        && stray.is_some_and(|word| !word.starts_with('-'))
    {
        std::io::stderr().write_all(b"If a text has several words, put it in quotes.\n").ok();
    }
    if !usage.use_stderr() {
        return Exit::Done;
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let message = usage.to_string();
        let message = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Output { json: true }.value(&json!({ "error": { "code": "usage", "message": message } })).ok();
    }
    Exit::BadInput
}
