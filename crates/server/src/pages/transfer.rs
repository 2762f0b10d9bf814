//! Importing by upload, and exporting.

use askama::Template;
use axum::extract::Multipart;
use memcourt_service::ImportReport;

use super::form::check_csrf;
use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::caller::AsAgent;
use crate::problem::Reply;
use crate::transfer::{self, Upload};

#[derive(Template)]
#[template(path = "transfer.html")]
struct Transfer {
    frame: Frame,
    report: Option<ImportReport>,
}

pub async fn page(frame: Frame) -> Reply {
    render(&Transfer { frame, report: None })
}

pub async fn import(_: AsAgent, frame: Frame, form: Multipart) -> Reply {
    let upload = Upload::receive(form).await?;
    check_csrf(&frame.caller, upload.field("csrf").unwrap_or_default())?;
    let dry_run = upload.field("dry_run").is_some();
    let report = Some(upload.import(&frame.caller, dry_run).await?);
    render(&Transfer { frame, report })
}

pub async fn export(frame: Frame) -> Reply {
    transfer::export(&frame.caller, frame.query.parsed("format")?.unwrap_or_default()).await
}
