//! Backing a memory up to a folder on its owner's machine, and bringing it back.

use std::path::PathBuf;

use askama::Template;
use memcourt_service::{Backup, Restoration, Restored, Workspace};

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use crate::problem::{Problem, Reply, blocking};

#[derive(Template)]
#[template(path = "backup.html")]
struct BackupPage {
    frame: Frame,
    folder: String,
    written: Option<Backup>,
    restored: Option<Restoration>,
}

pub async fn page(frame: Frame) -> Reply {
    let home = std::env::home_dir().unwrap_or_default();
    let documents = Some(home.join("Documents")).filter(|folder| folder.is_dir()).unwrap_or(home);
    let usual = documents.join("Memcourt backups").join(own_memory(&frame)?.name());
    let folder = frame.typed.text("folder").unwrap_or_else(|| usual.display().to_string());
    render(&BackupPage { frame, folder, written: None, restored: None })
}

pub async fn act(frame: Frame, Posted { values, .. }: Posted) -> Reply {
    let (workspace, actor, typed) =
        (own_memory(&frame)?, frame.caller.actor(), values.get("folder").to_owned());
    let (mut written, mut restored) = (None, None);
    match values.get("form") {
        "backup" => {
            let folder = whole_path(&typed)?;
            written = Some(blocking(move || workspace.back_up(&actor, &folder)).await?);
        }
        "restore" => {
            let (folder, discards_later) = (whole_path(&typed)?, values.has("discard_later"));
            restored = Some(blocking(move || workspace.restore(&actor, &folder, discards_later)).await?);
        }
        "repair" => restored = Some(blocking(move || workspace.repair(&actor)).await?),
        _ => return Err(Problem::invalid(t("Choose what to do."))),
    }
    if restored.is_some() {
        frame.app.machine_of(&frame.caller)?.close_all();
    }
    render(&BackupPage { frame, folder: typed, written, restored })
}

fn own_memory(frame: &Frame) -> Reply<Workspace> {
    frame.app.machine_of(&frame.caller)?;
    frame.caller.workspace.clone().ok_or_else(|| Problem::not_found(t("Choose a memory first.")))
}

/// A relative path would start from the server's folder, which the reader knows nothing of.
fn whole_path(typed: &str) -> Reply<PathBuf> {
    let typed = PathBuf::from(typed.trim_matches('"'));
    let from_home =
        typed.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    let path = from_home.unwrap_or(typed);
    path.is_absolute().then_some(path).ok_or_else(|| Problem::invalid(t("Give the folder’s whole path.")))
}

fn ledgers(done: &Restoration) -> Vec<(&'static str, &Restored)> {
    let all = [
        (t("Shared cards"), &done.shared),
        (t("Private cards"), &done.private),
        (t("Global cards"), &done.global),
    ];
    all.into_iter().filter_map(|(name, restored)| Some((name, restored.as_ref()?))).collect()
}
