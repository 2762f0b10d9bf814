//! `init`, `attach` and `workspaces`.

use super::import::Import;
use super::keys::is_wanted;
use clap::Args;
use memcourt_service::commands::quoted;
use memcourt_service::{Home, Workspace};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;

/// Create an empty memory for this repository or folder; harmless to repeat
#[derive(Args)]
pub struct Init {
    /// Start an empty memory even if there is one; `workspaces` still lists the old one
    #[arg(long)]
    new: bool,
}

impl Init {
    pub fn run(self, context: &Context) -> CommandResult {
        let (workspace, created) =
            Workspace::init(&Home::from_env()?, &context.folder()?, &context.actor, self.new)?;
        let (id, root) = (workspace.id(), workspace.root().to_string_lossy());
        let found = if created { workspace.importable() } else { Vec::new() };
        context.out.show(&json!({ "id": id, "root": root, "created": created, "importable": found }), |page| {
            if !created {
                return page.text(0, Tone::Plain, format_args!("{root} already has memory {id}."));
            }
            page.line(0, [Tone::Good.of("Created "), Tone::Plain.of(format_args!("memory {id} for {root}."))]);
            if found.is_empty() {
page.advice(0, "To save a first decision", "memcourt remember \"Orders are stored in PostgreSQL\" --topic database --why \"We need transactions\"");
page.advice(0, "To bring in existing ones", "memcourt import docs/adr");
}
})?;
        if !found.is_empty() && !context.out.json {
            offer_import(context, &workspace, &found)?;
        }
        if created {
            super::model::offer(context, workspace.home())?;
        }
        Ok(Exit::Done)
    }
}

/// To import them is to vouch for them, so that takes a person's key.
fn offer_import(context: &Context, workspace: &Workspace, found: &[String]) -> CommandResult<()> {
    let paths = Vec::from_iter(found.iter().map(|path| workspace.root().join(path)));
    context.out.raw(b"\n")?;
    context.out.page(|page| {
        page.text(0, Tone::Strong, "This project already has decisions or rules in:");
        found.iter().for_each(|path| page.text(2, Tone::Plain, path));
    })?;
    if context.can_prompt() && is_wanted(context, "Do you want to import them?")? {
        // The memory has been made, whatever becomes of this.
        Import::of(paths).run(context).unwrap_or_else(|failure| failure.report(context.out));
        return Ok(());
    }
    let here = context.folder()?;
    let typed = paths.iter().map(|path| path.strip_prefix(&here).unwrap_or(path).to_string_lossy());
    let typed = typed.map(|path| {
        quoted(&if path.starts_with('-') || path.is_empty() {
            format!("./{path}")
        } else {
            path.into_owned()
        })
    });
    context.out.page(|page| {
        page.advice(0, "To import them", format_args!("memcourt import {}", Vec::from_iter(typed).join(" ")))
    })
}

/// Have this folder, such as a copy or a fresh clone, share an existing memory
#[derive(Args)]
#[command(after_help = "Examples:\n  memcourt attach 4f1c09aa27\n  memcourt attach ../first-clone")]
pub struct Attach {
    /// The memory's ID, or a folder that uses it
    memory: String,
}

impl Attach {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace =
            Workspace::attach(&Home::from_env()?, &context.folder()?, &self.memory, &context.actor)?;
        let (id, root) = (workspace.id(), workspace.root().to_string_lossy());
        context.out.show(&json!({ "id": id, "root": root }), |page| {
            page.line(
                0,
                [Tone::Good.of("Attached "), Tone::Plain.of(format_args!("{root} to memory {id}."))],
            );
        })?;
        Ok(Exit::Done)
    }
}

/// List the memories on this machine, and the folders that use them
#[derive(Args)]
pub struct Workspaces {}

impl Workspaces {
    pub fn run(self, context: &Context) -> CommandResult {
        let known = Workspace::all(&Home::from_env()?)?;
        context.out.show(&json!({ "workspaces": known }), |page| {
            if known.is_empty() {
                page.text(0, Tone::Plain, "There are no memories yet. Run `memcourt init` in a project.");
            }
            for memory in &known {
                let used = memory.paths.iter().map(|path| path.display().to_string());
                let folders: Vec<String> = used
                    .chain(
                        memory
                            .former_paths
                            .iter()
                            .map(|path| format!("{} (moved or removed)", path.display())),
                    )
                    .collect();
                let folders =
                    if folders.is_empty() { "(no folder uses it)".into() } else { folders.join("\n") };
                page.hanging(0, Tone::Code.of(format_args!("{}  ", memory.id)), [Tone::Plain.of(folders)]);
            }
        })?;
        Ok(Exit::Done)
    }
}
