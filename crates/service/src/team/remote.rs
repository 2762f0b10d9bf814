//! Which server a memory follows, and how fresh its replica is.

use std::path::PathBuf;

use super::json_file::{decode, encode};
use jiff::Timestamp;
use memcourt_core::ledger::Event;
use memcourt_core::resolve::Replica;
use memcourt_core::{Actor, NextStep};
use serde::{Deserialize, Serialize};
use ureq::http::Method;

use super::client::{BRIEF, Client};
use super::outbox::Outbox;
use super::{Claim, ClaimAnswer, ClaimRequest, Waiting, WirePage};
use crate::workspace::require_person;
use crate::{Error, ErrorKind, Result, Service, Workspace, files};

pub(super) const SETTINGS: &str = "remote.json";
pub(super) const FRESHNESS: &str = "synced.json";

/// The server that a memory follows.
pub struct Remote<'a> {
    pub(super) service: &'a Service,
    pub(super) folder: PathBuf,
    settings: Settings,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Settings {
    pub url: String,
    pub token: String,
    pub role: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Freshness {
    synced: Timestamp,
    problem: Option<String>,
}

impl Service {
    /// Looked up afresh each time, so a long-running door notices `remote add`. It uses no network.
    pub fn remote(&self) -> Result<Option<Remote<'_>>> {
        // A workspace's other ledgers, such as its private one, are never replicas.
        let Some(workspace) = self.workspace() else { return Ok(None) };
        if !self.store.is_replica()? {
            return Ok(None);
        }
        let folder = workspace.data_folder();
        let settings = decode(&folder.join(SETTINGS), NextStep::AddRemote)?;
        Ok(settings.map(|settings| Remote { service: self, folder, settings }))
    }

    /// [`Service::remote`], with an error that says how to get one.
    pub fn require_remote(&self) -> Result<Remote<'_>> {
        self.remote()?
            .ok_or_else(|| Error::invalid("this memory follows no server").then(NextStep::AddRemote))
    }

    /// `None` for a memory that follows no server.
    pub fn replica(&self) -> Result<Option<Replica>> {
        self.remote()?.map(|remote| remote.replica()).transpose()
    }

    pub(super) fn data_folder(&self) -> Result<PathBuf> {
        let workspace =
            self.workspace().ok_or_else(|| Error::invalid("only a folder's memory can follow a server"))?;
        Ok(workspace.data_folder())
    }
}

impl Remote<'_> {
    pub fn url(&self) -> &str {
        &self.settings.url
    }

    /// The token's role when it was added.
    pub fn role(&self) -> &str {
        &self.settings.role
    }

    pub fn replica(&self) -> Result<Replica> {
        let Freshness { synced, problem } = self.freshness();
        let age_seconds = self.service.now().duration_since(synced).as_secs().try_into().unwrap_or(0);
        Ok(Replica {
            synced,
            age_seconds,
            pending: self.outbox().entries()?.len(),
            refused: self.unseen_refusals(),
            problem,
        })
    }

    pub fn waiting(&self) -> Result<Vec<Waiting>> {
        self.outbox().entries()?.iter().filter_map(|entry| entry.waiting().transpose()).collect()
    }

    /// Takes a write out of the outbox, by the start of its proposal's ID.
    pub fn discard(&self, actor: &Actor, proposal: &str) -> Result<()> {
        require_person(actor, "discard a waiting write")?;
        let mut entries = self.outbox().entries()?;
        entries.retain(|entry| !proposal.is_empty() && entry.id.to_string().starts_with(proposal));
        match entries.as_slice() {
            [entry] => entry.remove().map(|()| self.unmark(entry.id)),
            _ => Err(Error::new(ErrorKind::NotFound, "that ID does not name one waiting write")
                .then(NextStep::ShowRemote)),
        }
    }

    /// Takes or renews a claim on a task, or with 0 `seconds` gives it up.
    pub fn claim(&self, task: &str, seconds: u32, session: Option<String>) -> Result<ClaimAnswer> {
        let seat = self.service.workspace().map(crate::Workspace::id);
        self.client().send(
            Method::POST,
            "claims",
            &ClaimRequest { task: task.to_owned(), seconds, seat, session },
            BRIEF,
        )
    }

    pub fn claims(&self) -> Result<Vec<Claim>> {
        #[derive(Deserialize)]
        struct Claims {
            claims: Vec<Claim>,
        }
        self.client().get("claims").map(|Claims { claims }| claims)
    }

    /// The actor as the server will take it.
    pub(crate) fn capped(&self, actor: &Actor) -> Actor {
        if matches!(self.role(), "editor" | "admin") { actor.clone() } else { Actor::agent(actor.door()) }
    }

    pub(super) fn client(&self) -> Client {
        Client::new(&self.settings.url, &self.settings.token)
    }

    pub(super) fn outbox(&self) -> Outbox {
        Outbox::of(&self.folder)
    }

    /// A record that is lost or mangled makes the replica look old, never fresh.
    fn freshness(&self) -> Freshness {
        decode(&self.folder.join(FRESHNESS), NextStep::Sync).ok().flatten().unwrap_or_default()
    }

    /// Notes how an attempt to catch up, begun at `started`, ended.
    pub(super) fn note(&self, started: Timestamp, failure: Option<&Error>) -> Result<()> {
        let freshness = match failure {
            None => Freshness {
                synced: Timestamp::from_second(started.as_second()).unwrap_or(started),
                problem: None,
            },
            // Being offline shows in the age, and must not hide an earlier alarm.
            Some(error) if error.kind() == ErrorKind::Unreachable => return Ok(()),
            Some(error) => Freshness { problem: Some(error.to_string()), ..self.freshness() },
        };
        files::replace(&self.folder.join(FRESHNESS), &encode(&freshness)?)
    }
}

/// Whether the workspace follows a server. Unlike [`Service::remote`], it does not need the database.
pub(crate) fn follows_a_server(workspace: &Workspace) -> bool {
    workspace.data_folder().join(SETTINGS).exists()
}

/// The whole ledger of the server that the workspace follows, unchecked.
pub(crate) fn servers_events(workspace: &Workspace) -> Result<impl Iterator<Item = Result<Event>>> {
    let settings: Option<Settings> = decode(&workspace.data_folder().join(SETTINGS), NextStep::AddRemote)?;
    let Settings { url, token, .. } =
        settings.ok_or_else(|| Error::invalid("this memory follows no server"))?;
    let (client, mut after) = (Client::new(&url, &token), Some(0));
    let pages = std::iter::from_fn(move || {
        let page = page(&client, after.take()?);
        if let Ok(page) = &page {
            after = page.events.last().map(|last| last.envelope.seq).filter(|last| *last < page.head.seq);
        }
        Some(page.map_or_else(|error| vec![Err(error)], |page| page.events.into_iter().map(Ok).collect()))
    });
    Ok(pages.flatten())
}

pub(super) fn page(client: &Client, after: u64) -> Result<memcourt_store::Page> {
    client.get::<WirePage>(&format!("ledger?after={after}"))?.read()
}
