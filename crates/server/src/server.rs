//! Listens, serves, and stops gracefully.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use memcourt_hearing::Model;
use memcourt_team::Deployment;
use tower::ServiceExt;

use crate::app::{App, Memories};
use crate::machine::Machine;
use crate::memories::Visitors;
use crate::observe::Observer;
use crate::request_checks::{Hosts, Peer};
use crate::state::ServerState;
use crate::team::Team;
use crate::{BackgroundServer, Role};
use memcourt_service::{Error, Home, Models, Result, Service, Workspace};

/// How long a connection may idle, or take over its headers.
const HEADER_DEADLINE: Duration = Duration::from_secs(30);
/// How long requests in progress have to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(20);

/// What a server serves.
pub enum Source {
    Workspace(Workspace),
    /// Every memory on this machine, for its owner alone.
    Background(BackgroundServer),
    /// Every workspace in a team's database.
    Team(Deployment),
    /// One throwaway memory with the demo stories, behind a sign-in.
    Demo,
    /// A throwaway memory for each visitor, with no sign-in, no API and no files.
    PublicDemo,
}

pub struct Settings {
    /// Host names to answer to, beside loopback's.
    pub allowed_hosts: Vec<String>,
    /// Those whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<ipnet::IpNet>,
    /// Write a line of JSON for each request to standard error.
    pub log: bool,
    /// Live hearings for each token in ten minutes.
    pub hearing_limit: u32,
}

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
    /// Withdrawn when the server stops.
    links: Vec<String>,
    /// Holds the demo's memory, and removes it when dropped.
    _scratch: Option<tempfile::TempDir>,
}

impl Server {
    pub fn new(listener: TcpListener, source: Source, settings: Settings) -> Result<Self> {
        let address = listener.local_addr().map_err(cannot_serve)?;
        let (is_demo, is_public) =
            (matches!(source, Source::Demo | Source::PublicDemo), matches!(source, Source::PublicDemo));
        let is_personal = address.ip().is_loopback()
            && settings.allowed_hosts.is_empty()
            && settings.trusted_proxies.is_empty()
            && !is_demo;
        let hosts = Hosts {
            any_address: !address.ip().is_loopback(),
            any_name: is_public && settings.allowed_hosts.is_empty(),
            names: settings.allowed_hosts,
        };
        // Strangers must not spend the host's key.
        let model = if is_public { None } else { Model::from_env()? };
        let serving = |workspace: Workspace| {
            // A memory that cannot be opened is reported now, not at the first request.
            Service::open(&workspace)?.view()?;
            let machine = Machine::new(workspace.home().clone(), Some(workspace.clone()), is_personal);
            Ok::<_, Error>((machine.open(&workspace)?.state, Memories::Local(machine)))
        };
        let (mut scratch, mut background) = (None, None);
        let (state, memories) = match source {
            Source::Workspace(workspace) => serving(workspace)?,
            Source::Background(server) => {
                let home = background.insert(server).home();
                (ServerState::of_home(home)?, Memories::Local(Machine::new(home.clone(), None, is_personal)))
            }
            Source::Team(deployment) => {
                let models = Models::installed(Home::from_env()?.models());
                (ServerState::shared(&deployment), Memories::Team(Team::new(deployment, models)?))
            }
            Source::Demo => {
                let (workspace, folder) = crate::demo::workspace()?;
                scratch = Some(folder);
                serving(workspace)?
            }
            Source::PublicDemo => (ServerState::transient()?, Memories::PerVisitor(Visitors::default())),
        };
        let observer = Observer::new(settings.trusted_proxies, settings.log);
        let cookie = match memories {
            Memories::Team(_) => "memcourt-team".into(),
            _ => format!("memcourt-{}", address.port()),
        };
        let app = App {
            observer,
            memories,
            state,
            hosts,
            model,
            hearing_limit: settings.hearing_limit,
            is_demo,
            cookie,
            background,
        };
        Ok(Self { listener, address, app: Arc::new(app), links: Vec::new(), _scratch: scratch })
    }

    /// Where a browser on this machine finds the server.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
        }
        format!("http://{address}")
    }

    /// A link that signs a browser in with `role`, until the server stops or a day has passed.
    pub fn sign_in_link(&mut self, role: Role, single_use: bool) -> Result<String> {
        if self.app.is_public() {
            return Ok(self.url());
        }
        let secret = self.app.state.create_link(role, single_use)?;
        let link = format!("{}/sign-in?code={secret}", self.url());
        self.links.push(secret);
        Ok(link)
    }

    /// Serves until it is interrupted or terminated. `announce` runs once those signals are being heard.
    pub fn run<E: From<Error>>(self, announce: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().enable_all().build().map_err(cannot_serve)?;
        let served = runtime.block_on(async {
            self.listener.set_nonblocking(true).map_err(cannot_serve)?;
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(cannot_serve)?;
            let stop = stop_signal().map_err(cannot_serve)?;
            announce()?;
            let stop = async {
                match &self.app.background {
                    Some(server) => tokio::select! { () = stop => {}, () = server.asked_to_stop() => {} },
                    None => stop.await,
                }
            };
            serve(listener, self.app.clone().router(), stop).await;
            Ok(())
        });
        runtime.shutdown_timeout(Duration::from_secs(5));
        self.links.iter().try_for_each(|link| self.app.state.discard(link).map(drop))?;
        served
    }
}

async fn serve(listener: tokio::net::TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let (open, mut stop, mut http) = (GracefulShutdown::new(), pin!(stop), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_DEADLINE);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let Ok((stream, peer)) = accepted else {
            // Out of file descriptors, most likely, which passes as connections close.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let service = router.clone().map_request(move |mut request: Request<_>| {
            request.extensions_mut().insert(Peer(peer));
            request
        });
        tokio::spawn(
            open.watch(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(service))),
        );
    }
    drop(listener);
    tokio::select! {
        _ = tokio::time::timeout(GRACE, open.shutdown()) => {}
        _ = tokio::signal::ctrl_c() => {}
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

fn cannot_serve(error: std::io::Error) -> Error {
    Error::failed(format!("the server cannot start: {error}"))
}
