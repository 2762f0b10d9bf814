//! Switching between this machine's memories, and creating one.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_service::Workspace;

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use crate::carried;
use crate::problem::{Reply, blocking};

#[derive(Template)]
#[template(path = "memories.html")]
struct MemoriesPage {
    frame: Frame,
    all: Vec<Workspace>,
}

pub async fn page(frame: Frame) -> Reply {
    let (app, caller) = (frame.app.clone(), frame.caller.clone());
    let all = blocking(move || Reply::Ok(app.machine_of(&caller)?.all()?)).await?;
    render(&MemoriesPage { frame, all })
}

pub async fn create(Frame { app, caller, .. }: Frame, form: Posted) -> Reply {
    let created = blocking(move || {
        Reply::Ok(app.machine_of(&caller)?.create(form.values.get("name"), &caller.actor())?)
    });
    Ok(Redirect::to(&home_of(&created.await?)).into_response())
}

fn home_of(memory: &Workspace) -> String {
    address("/", &[(carried::MEMORY, &memory.id().to_string())])
}

impl MemoriesPage {
    fn is_open(&self, memory: &Workspace) -> bool {
        self.frame.caller.workspace.as_ref().is_some_and(|open| open.id() == memory.id())
    }

    fn folder_of(&self, memory: &Workspace) -> Option<String> {
        let machine = self.frame.app.machine_of(&self.frame.caller).ok()?;
        (!machine.is_own_folder(memory.root())).then(|| memory.root().display().to_string())
    }
}
