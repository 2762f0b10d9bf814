//! Importing by upload, taking an import back, and exporting.

use askama::Template;
use axum::extract::Multipart;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use memcourt_core::{Message, NextStep};
use memcourt_formats::Skipped;
use memcourt_service::{ImportFiles, ImportReport, Scope, UndoImport, UndoReport};

use super::for_templates::*;
use super::form::{Posted, check_csrf};
use super::frame::{Frame, render};
use crate::caller::{AsAgent, AsEditor, Caller};
use crate::problem::{Problem, Reply};
use crate::transfer::{self, Upload};

const MOST_ASKED: usize = 5;
const MOST_LISTED: usize = 100;

#[derive(Template)]
#[template(path = "transfer.html")]
struct Transfer {
    frame: Frame,
    report: Option<ImportReport>,
    upload: Upload,
    undone: Option<UndoReport>,
}

impl Transfer {
    fn new(frame: Frame) -> Self {
        Self { frame: frame.shown_as("/transfer"), report: None, upload: Upload::default(), undone: None }
    }

    /// The tables whose columns could not be told.
    fn undecided(&self) -> Vec<&Skipped> {
        let skipped = self.report.iter().flat_map(|report| &report.skipped);
        skipped.filter(|file| !file.columns.is_empty()).take(MOST_ASKED).collect()
    }

    fn is_advised(&self, step: NextStep) -> bool {
        let all = self
            .report
            .iter()
            .flat_map(|report| report.skipped.iter().map(|file| &file.reason).chain(&report.warnings));
        self.upload.has_files() && all.into_iter().any(|message: &Message| message.next.contains(&step))
    }

    /// A choice for an upload that failed. Another upload starts afresh.
    fn chosen(&self, field: impl AsRef<str>) -> &str {
        let has_failed = self.report.as_ref().is_none_or(|report| report.failure().is_some());
        self.upload.field(field.as_ref()).filter(|_| has_failed).unwrap_or_default()
    }

    /// The parts of a card, beside its text, for which a column can be chosen.
    fn parts(&self) -> [(&'static str, &'static str); 4] {
        [("why", t("Why")), ("date", t("Decided on")), ("state", t("State")), ("topic", t("Topic"))]
    }
}

pub async fn page(frame: Frame) -> Reply {
    render(&Transfer::new(frame))
}

pub async fn import(_: AsAgent, mut frame: Frame, form: Multipart) -> Reply {
    let upload = Upload::receive(form).await?;
    check_csrf(&frame.caller, upload.field("csrf").unwrap_or_default())?;
    let caller = into_ledger(&frame.caller, upload.field("private").is_some());
    let (status, report) = match upload.clone().import(&caller, upload.field("dry_run").is_some()).await {
        Ok(report) => (StatusCode::OK, Some(report)),
        Err(problem) => {
            frame.problem = Some(problem.message);
            (problem.status, None)
        }
    };
    Ok((status, render(&Transfer { report, upload, ..Transfer::new(frame) })?).into_response())
}

pub async fn import_again(_: AsEditor, frame: Frame, _: Posted) -> Reply {
    let report = frame.caller.write(|service, actor| service.call(actor, ImportFiles::default())).await?;
    render(&Transfer { report: Some(report), ..Transfer::new(frame) })
}

pub async fn undo(_: AsEditor, frame: Frame, form: Posted) -> Reply {
    let import = form.values.parsed("import")?.ok_or_else(|| Problem::invalid(t("Choose what to do.")))?;
    let caller = into_ledger(&frame.caller, form.values.has("private"));
    let undone = caller.call(UndoImport { import, why: None, dry_run: false }).await?;
    render(&Transfer { undone: Some(undone), ..Transfer::new(frame) })
}

fn into_ledger(caller: &Caller, is_private: bool) -> Caller {
    caller.on(if is_private { Scope::Private } else { Scope::Shared })
}

pub async fn export(frame: Frame) -> Reply {
    transfer::export(&frame.caller, frame.query.parsed("format")?.unwrap_or_default()).await
}
