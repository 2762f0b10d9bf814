//! The one server that shows all of a person's memories, and runs with no terminal.
//!
//! It holds a lock while it runs, and a record in the data folder says where it listens. It stops when that record goes.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use memcourt_core::{Actor, GroupId};
use memcourt_service::{Error, ErrorKind, Home, Result, files, require_person};
use serde::{Deserialize, Serialize};

use crate::carried::address;
use crate::{Role, Server, ServerState, Settings, Source};

const LOOK_AGAIN: Duration = Duration::from_millis(25);
/// Requests in progress get most of this to finish.
const STOPPING: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct BackgroundServer(Home);

#[derive(Serialize, Deserialize)]
struct Record {
    url: String,
    /// Tells an upgraded program that the server is still the old one.
    program: String,
}

impl BackgroundServer {
    pub fn of(home: Home) -> Result<Self> {
        files::create_private_folder(home.folder()).map(|()| Self(home))
    }

    /// Where it listens, if it does and is this very program.
    pub fn url(&self) -> Result<Option<String>> {
        if self.take_lock()?.is_some() {
            return Ok(None);
        }
        Ok(self.read_record()?.filter(|record| record.program == this_program()).map(|record| record.url))
    }

    /// Ends a server that another release started, and waits for one that has been asked to stop.
    pub fn make_way(&self) -> Result<()> {
        // One that is starting has no record yet either.
        let began = Instant::now();
        while self.take_lock()?.is_none() && self.read_record()?.is_none() && began.elapsed() < STOPPING {
            std::thread::sleep(LOOK_AGAIN);
        }
        let is_outdated = self.read_record()?.is_some_and(|record| record.program != this_program());
        is_outdated.then(|| self.stop()).transpose().map(drop)
    }

    /// A link that signs one browser in as this machine's owner.
    pub fn link(&self, actor: &Actor, url: &str, memory: Option<GroupId>) -> Result<String> {
        require_person(actor, "open the pages")?;
        let code = ServerState::of_home(&self.0)?.create_link(Role::Admin, true)?;
        let next = memory.map(|id| address("/", &[("memory", &id.to_string())])).unwrap_or_default();
        Ok(address(&format!("{url}/sign-in"), &[("code", &code), ("next", &next)]))
    }

    /// Serves until it is asked to stop. If another has just been started, it leaves the job to that one.
    pub fn serve(&self, bind: impl FnOnce() -> Result<TcpListener>, settings: Settings) -> Result<()> {
        // A look at whether it runs holds the lock for a moment too.
        let Some(_lock) = self.wait_for_lock(Duration::from_secs(1))? else { return Ok(()) };
        let server = Server::new(bind()?, Source::Background(self.clone()), settings)?;
        let record = serde_json::json!(Record { url: server.url(), program: this_program() });
        server.run(|| files::replace(&self.record(), record.to_string().as_bytes()))
    }

    /// Says whether it was running.
    pub fn stop(&self) -> Result<bool> {
        if self.take_lock()?.is_some() {
            return Ok(false);
        }
        self.ask_to_stop();
        let stuck =
            || Error::new(ErrorKind::Busy, "the pages' server is still finishing a request; try again");
        self.wait_for_lock(STOPPING)?.map(|_| true).ok_or_else(stuck)
    }

    pub(crate) fn ask_to_stop(&self) {
        fs::remove_file(self.record()).ok();
    }

    pub(crate) async fn asked_to_stop(&self) {
        while self.record().exists() {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    pub(crate) fn home(&self) -> &Home {
        &self.0
    }

    fn read_record(&self) -> Result<Option<Record>> {
        Ok(files::read_if_present(&self.record())?.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    fn record(&self) -> PathBuf {
        self.0.folder().join("pages.json")
    }

    /// `None` while a server holds it. With no server, a record is a killed one's, and its port may be another's by now.
    fn take_lock(&self) -> Result<Option<File>> {
        let path = self.0.folder().join("pages.lock");
        let file = File::create(&path).map_err(Error::io("write", &path))?;
        Ok(file.try_lock().ok().map(|()| file).inspect(|_| self.ask_to_stop()))
    }

    fn wait_for_lock(&self, patience: Duration) -> Result<Option<File>> {
        let began = Instant::now();
        loop {
            match self.take_lock()? {
                None if began.elapsed() < patience => std::thread::sleep(LOOK_AGAIN),
                lock => return Ok(lock),
            }
        }
    }
}

fn this_program() -> String {
    let built = std::env::current_exe().and_then(fs::metadata).map(|file| (file.len(), file.modified().ok()));
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), built.ok())
}
