//! Importing by upload, and exporting.

use askama::Template;
use axum::extract::Multipart;
use memcourt_formats::Skipped;
use memcourt_service::ImportReport;

use super::form::check_csrf;
use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::caller::AsAgent;
use crate::problem::Reply;
use crate::transfer::{self, Upload};

const MOST_ASKED: usize = 5;

#[derive(Template)]
#[template(path = "transfer.html")]
struct Transfer {
    frame: Frame,
    report: Option<ImportReport>,
    /// The tables whose columns could not be told, each with its file if that can be handed back.
    undecided: Vec<(Skipped, Option<String>)>,
}

pub async fn page(frame: Frame) -> Reply {
    render(&Transfer { frame, report: None, undecided: Vec::new() })
}

pub async fn import(_: AsAgent, frame: Frame, form: Multipart) -> Reply {
    let upload = Upload::receive(form).await?;
    check_csrf(&frame.caller, upload.field("csrf").unwrap_or_default())?;
    let dry_run = upload.field("dry_run").is_some();
    let report = upload.clone().import(&frame.caller, dry_run).await?;
    let tables = report.skipped.iter().filter(|file| !file.columns.is_empty()).take(MOST_ASKED);
    let undecided = Vec::from_iter(tables.map(|table| (table.clone(), upload.kept(&table.path))));
    report.failure().filter(|_| undecided.is_empty()).map_or(Ok(()), Err)?;
    render(&Transfer { frame, report: Some(report), undecided })
}

pub async fn export(frame: Frame) -> Reply {
    transfer::export(&frame.caller, frame.query.parsed("format")?.unwrap_or_default()).await
}
