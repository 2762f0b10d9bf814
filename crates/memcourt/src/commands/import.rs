use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use dialoguer::Select;
use memcourt_core::GroupId;
use memcourt_formats::{DateOrder, Mapping, ReadOptions, Skipped};
use memcourt_service::{Error, ImportFiles, UndoImport};

use crate::context::Context;
use crate::failure::{CommandError, CommandResult, Exit, fail_with_report};
use crate::render;

/// Bring in records, notes, spreadsheets, other memories or a ledger; importing again applies only what changed
#[derive(Args, Default)]
#[command(after_help = "\
Examples:
  memcourt import docs/adr
  memcourt import
  memcourt import decisions.jsonl --dry-run
  memcourt import log.xlsx --map text=Outcome --dates day-first
  memcourt import --undo 3fa9c1d2e4
  memcourt import ledger.jsonl")]
pub struct Import {
    /// Files or folders; each one's format is found from its content [default: all that you have imported before]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Report what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Also bring back records whose cards were forgotten
    #[arg(long)]
    include_forgotten: bool,
    /// Say which column holds a part of the card, such as text=Outcome
    #[arg(long, value_name = "PART=COLUMN")]
    map: Vec<Mapping>,
    /// How to read a date such as 03/04/2024
    #[arg(long, value_name = "ORDER")]
    dates: Option<Dates>,
    /// The reason for the changes that it makes to cards
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: Option<String>,
    /// Take an earlier import back: retire what it added, and restore what it changed
    #[arg(long, value_name = "IMPORT", conflicts_with_all = ["paths", "map", "dates", "include_forgotten"])]
    undo: Option<GroupId>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Dates {
    DayFirst,
    MonthFirst,
}

impl From<Dates> for DateOrder {
    fn from(dates: Dates) -> Self {
        match dates {
            Dates::DayFirst => Self::DayFirst,
            Dates::MonthFirst => Self::MonthFirst,
        }
    }
}

impl Import {
    pub fn of(paths: Vec<PathBuf>) -> Self {
        Self { paths, ..Self::default() }
    }

    pub fn run(self, context: &Context) -> CommandResult {
        let why = self.why.as_deref().filter(|why| !why.trim().is_empty());
        if let Some(import) = self.undo {
            let report =
                context.call(UndoImport { import, why: why.map(Into::into), dry_run: self.dry_run })?;
            context.out.show(&report, |page| render::import::undone(page, &report))?;
            return Ok(Exit::Done);
        }
        let dates = self.dates.map(Into::into);
        let service = context.service_with_model()?;
        let bar = context.out.progress("{msg:8} {bar:32} {pos}/{len}");
        let progress = |phase: &str, done: usize, all: usize| {
            if done == 1 {
                bar.set_message(phase.to_owned());
                bar.set_length(all as u64);
            }
            bar.set_position(done as u64);
        };
        let request = ImportFiles {
            paths: self.paths.clone(),
            uploaded_to: None,
            dry_run: self.dry_run,
            include_forgotten: self.include_forgotten,
            read: ReadOptions { dates, columns: &self.map },
            why,
            progress: Some(&progress),
        };
        let mut report = context.call_on(&service, request)?;
        drop(bar);
        if let Some(marker) = context.agent_marker {
            report.warnings.push(
                format!(
                    "this is an agent's shell ({marker} is set), so the records count as an agent's until a person confirms them"
                )
                .into(),
            );
        }
        let undecided = Vec::from_iter(
            report.skipped.iter().filter(|file| !file.columns.is_empty() && context.can_prompt()),
        );
        let root = service.root().unwrap_or(Path::new(""));
        // Only a table that was named is asked about.
        let is_named = |file: &Path| {
            self.paths.iter().any(|named| named.canonicalize().ok() == file.canonicalize().ok())
        };
        let mut chosen = Vec::new();
        for file in undecided.into_iter().filter(|file| is_named(&root.join(&file.path))) {
            chosen.extend(ask_for_column(context, file)?.map(|column| (file.path.clone(), column)));
        }
        report.skipped.retain(|file| chosen.iter().all(|(path, _)| *path != file.path));
        let has_more_to_say = report.failure().is_none() || !report.skipped.is_empty();
        for (path, column) in &chosen {
            let map = self.map.iter().cloned().chain([column.clone()]).collect();
            Self { paths: vec![root.join(path)], map, why: self.why.clone(), ..self }.run(context)?;
        }
        if !chosen.is_empty() && !has_more_to_say {
            return Ok(Exit::Done);
        }
        if let Some(failure) = report.failure().filter(|_| chosen.is_empty()) {
            if !context.out.json && report.skipped.len() > 1 {
                context.out.page(|page| render::import::skipped(page, &report))?;
            }
            return fail_with_report(context.out, failure, &report);
        }
        super::indexing::start_in_background(context, &service);
        context.out.show(&report, |page| render::import::report(page, &report))?;
        Ok(Exit::Done)
    }
}

fn ask_for_column(context: &Context, table: &Skipped) -> Result<Option<Mapping>, CommandError> {
    context.out.page(|page| render::import::columns(page, table))?;
    let headings = table.columns.iter().map(|column| column.heading.replace(char::is_control, " "));
    let list = Select::new()
        .with_prompt("Which column holds the decision? Esc skips the file")
        .items(headings)
        .default(0);
    let chosen = list
        .interact_opt()
        .map_err(|error| Error::failed(format!("cannot ask in this terminal: {error}; use --map")))?;
    Ok(chosen.map(|at| Mapping::text_in(&table.columns[at].heading)))
}
