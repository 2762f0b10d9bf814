//! Joining a team's memory, and leaving it.

use memcourt_core::{Actor, Message, NextStep};
use serde::Deserialize;

use super::Synced;
use super::client::Client;
use super::json_file::encode;
use super::outbox::Outbox;
use super::remote::{FRESHNESS, SETTINGS, Settings, page};
use crate::workspace::require_person;
use crate::{Error, Operation, Result, Service, Verification, VerifyLedger, Work, files};
use memcourt_http::is_loopback;
use ureq::http::Uri;

/// Makes this memory a replica of the token's workspace. Repeating it changes the address or the token.
pub struct JoinTeam {
    pub url: String,
    pub token: String,
    pub allow_http: bool,
}

impl Operation for JoinTeam {
    type Response = (Verification, Synced);
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<(Verification, Synced)> {
        let (url, token, allow_http) = (&self.url, &self.token, self.allow_http);
        #[derive(Deserialize)]
        struct Status {
            role: String,
        }
        require_person(actor, "join a team's memory")?;
        let (url, token, folder) =
            (checked_url(url, allow_http)?, token.trim().to_owned(), service.data_folder()?);
        let client = Client::new(&url, &token);
        let Status { role } = client.get("status")?;
        let was_replica = service.store.is_replica()?;
        service.store.set_replica(true)?;
        let joined = service.store.join(&mut |after| page(&client, after), service.signer()?);
        service.store.set_replica(was_replica || joined.is_ok())?;
        let joined = joined?;
        files::replace(&folder.join(SETTINGS), &encode(&Settings { url, token, role })?)?;
        let synced = service.require_remote()?.sync()?;
        Ok((service.call(actor, VerifyLedger {})?, Synced { received: joined + synced.received, ..synced }))
    }

    fn messages((_, synced): &mut Self::Response) -> Vec<&mut Message> {
        synced.messages().collect()
    }
}

/// Keeps the replica, with all its history, as a memory of its own.
pub struct LeaveTeam;

impl Operation for LeaveTeam {
    type Response = ();
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<()> {
        require_person(actor, "leave a team's memory")?;
        let folder = service.data_folder()?;
        if !service.store.is_replica()? {
            return Err(Error::invalid("this memory follows no server, so there is nothing to remove"));
        }
        if !Outbox::of(&folder).entries()?.is_empty() {
            return Err(Error::invalid("writes still wait for the server")
                .then(NextStep::Sync)
                .then(NextStep::ShowRemote));
        }
        for path in [SETTINGS, FRESHNESS].map(|name| folder.join(name)).iter().filter(|path| path.exists()) {
            std::fs::remove_file(path).map_err(Error::io("remove", path))?;
        }
        service.store.set_replica(false)
    }
}

fn checked_url(url: &str, allow_http: bool) -> Result<String> {
    let url = url.trim().trim_end_matches('/');
    let is_plain = |uri: &Uri| uri.query().is_none() && uri.host().is_some() && !url.contains(['@', '#']);
    match url.parse::<Uri>().ok().filter(is_plain).as_ref().and_then(Uri::scheme_str) {
        Some("http") if !allow_http && !is_loopback(url) => {
            Err(Error::invalid("plain HTTP would show the token and the cards to the network; use https://")
                .then(NextStep::AllowHttp))
        }
        Some("http" | "https") => Ok(url.to_owned()),
        _ => {
            Err(Error::invalid("that is not a server's address; give one such as https://memory.example.com"))
        }
    }
}
