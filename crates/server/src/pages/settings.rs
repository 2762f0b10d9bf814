//! The models, and the way to everything else that an admin looks after.

use askama::Template;
use axum::response::{IntoResponse, Redirect};

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use super::sign_in::SignInPage;
use crate::app::Memories;
use crate::caller::AsAdmin;
use crate::model_download::DownloadState;
use crate::problem::{Problem, Reply};

#[derive(Template)]
#[template(path = "settings.html")]
struct SettingsPage {
    frame: Frame,
    /// For the machine's owner: whether the models are installed, and how their download stands.
    models: Option<(bool, DownloadState)>,
}

pub async fn page(_: AsAdmin, frame: Frame) -> Reply {
    let machine = frame.app.machine_of(&frame.caller).ok();
    let models = machine
        .map(|machine| (memcourt_embed::has_both_models(machine.home.models()), machine.download.state()));
    render(&SettingsPage { frame, models })
}

pub async fn download_models(frame: Frame, _: Posted) -> Reply {
    let (machine, app) = (frame.app.machine_of(&frame.caller)?, frame.app.clone());
    machine.download.start(machine.home.models().to_owned(), move || {
        if let Memories::Local(machine) = &app.memories {
            machine.close_all();
        }
    });
    Ok(Redirect::to("/settings").into_response())
}

pub async fn quit(frame: Frame, _: Posted) -> Reply {
    frame.app.machine_of(&frame.caller)?;
    let server = frame
        .app
        .background
        .as_ref()
        .ok_or_else(|| Problem::invalid(t("This server is stopped where it was started.")))?;
    server.ask_to_stop();
    render(&SignInPage::stopped())
}

impl SettingsPage {
    /// Tokens open only the memory that the server was started for.
    fn takes_tokens(&self) -> bool {
        let Memories::Local(machine) = &self.frame.app.memories else { return true };
        let own = self.frame.caller.workspace.as_ref();
        machine.served.as_ref().zip(own).is_some_and(|(served, own)| served.id() == own.id())
    }
}

fn megabytes(bytes: &u64) -> u64 {
    bytes / 1_000_000
}
