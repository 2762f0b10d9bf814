//! Which server a memory follows, and how fresh its replica is.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memcourt_core::Actor;
use memcourt_core::ledger::Event;
use memcourt_core::resolve::Replica;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::http::{Method, Uri};

use super::client::{BRIEF, Client, is_loopback};
use super::outbox::Outbox;
use super::{Claim, ClaimAnswer, ClaimRequest, Synced, Waiting, WirePage};
use crate::workspace::require_person;
use crate::{Error, ErrorKind, Result, Service, Verification, Workspace, files};

const SETTINGS: &str = "remote.json";
const FRESHNESS: &str = "synced.json";

/// The server that a memory follows.
pub struct Remote<'a> {
    pub(super) service: &'a Service,
    pub(super) folder: PathBuf,
    settings: Settings,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    url: String,
    token: String,
    role: String,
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
        let settings = decode(&folder.join(SETTINGS), "memcourt remote add URL")?;
        Ok(settings.map(|settings| Remote { service: self, folder, settings }))
    }

    /// [`Service::remote`], with an error that says how to get one.
    pub fn require_remote(&self) -> Result<Remote<'_>> {
        self.remote()?.ok_or_else(|| {
            Error::invalid("this memory follows no server. To join one: memcourt remote add URL")
        })
    }

    /// Makes this memory a replica of the token's workspace. Repeating it changes the address or the token.
    pub fn add_remote(
        &self,
        actor: &Actor,
        url: &str,
        token: &str,
        allow_http: bool,
    ) -> Result<(Verification, Synced)> {
        #[derive(Deserialize)]
        struct Status {
            role: String,
        }
        require_person(actor, "join a team's memory")?;
        let (url, token, folder) =
            (checked_url(url, allow_http)?, token.trim().to_owned(), self.data_folder()?);
        let client = Client::new(&url, &token);
        let Status { role } = client.get("status")?;
        let was_replica = self.store.is_replica()?;
        self.store.set_replica(true)?;
        let joined = self.store.join(&mut |after| page(&client, after), self.signer()?);
        self.store.set_replica(was_replica || joined.is_ok())?;
        let joined = joined?;
        files::replace(&folder.join(SETTINGS), &encode(&Settings { url, token, role })?)?;
        let synced = self.require_remote()?.sync()?;
        Ok((self.verify()?, Synced { received: joined + synced.received, ..synced }))
    }

    /// Keeps the replica, with all its history, as a memory of its own.
    pub fn remove_remote(&self, actor: &Actor) -> Result<()> {
        require_person(actor, "leave a team's memory")?;
        let folder = self.data_folder()?;
        if !self.store.is_replica()? {
            return Err(Error::invalid("this memory follows no server, so there is nothing to remove"));
        }
        if !Outbox::of(&folder).entries()?.is_empty() {
            return Err(Error::invalid(
                "writes still wait for the server. Send them with `memcourt sync`, or see them with `memcourt remote`",
            ));
        }
        for path in [SETTINGS, FRESHNESS].map(|name| folder.join(name)).iter().filter(|path| path.exists()) {
            std::fs::remove_file(path).map_err(Error::io("remove", path))?;
        }
        self.store.set_replica(false)
    }

    /// `None` for a memory that follows no server.
    pub fn replica(&self) -> Result<Option<Replica>> {
        self.remote()?.map(|remote| remote.replica()).transpose()
    }

    fn data_folder(&self) -> Result<PathBuf> {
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
            _ => Err(Error::new(
                ErrorKind::NotFound,
                "that ID does not name one waiting write; `memcourt remote` lists them",
            )),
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
    pub(super) fn capped(&self, actor: &Actor) -> Actor {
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
        decode(&self.folder.join(FRESHNESS), "").ok().flatten().unwrap_or_default()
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
    let settings: Option<Settings> =
        decode(&workspace.data_folder().join(SETTINGS), "memcourt remote add URL")?;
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

fn checked_url(url: &str, allow_http: bool) -> Result<String> {
    let url = url.trim().trim_end_matches('/');
    let is_plain = |uri: &Uri| uri.query().is_none() && uri.host().is_some() && !url.contains(['@', '#']);
    match url.parse::<Uri>().ok().filter(is_plain).as_ref().and_then(Uri::scheme_str) {
        Some("http") if !allow_http && !is_loopback(url) => Err(Error::invalid(
            "plain HTTP would show the token and the cards to the network; use https://, or pass --allow-http",
        )),
        Some("http" | "https") => Ok(url.to_owned()),
        _ => {
            Err(Error::invalid("that is not a server's address; give one such as https://memory.example.com"))
        }
    }
}

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::failed(error.to_string()))
}

pub(super) fn decode<T: DeserializeOwned>(path: &Path, remedy: &str) -> Result<Option<T>> {
    let read = files::read_if_present(path)?.map(|content| serde_json::from_slice(&content));
    read.transpose().map_err(|_| Error::invalid(format!("{} is damaged. To go on: {remedy}", path.display())))
}
