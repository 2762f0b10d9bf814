//! Serves one folder's memory to the program that started this one.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use memcourt_core::{Actor, Door, GroupId, limits};
use memcourt_service::{Error, ErrorKind, Home, Models, Result, Service, Workspace};
use rmcp::model::{ClientJsonRpcMessage, Extensions, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};

use super::claims::AtRemote;
use super::{Backend, BackgroundEmbedder, Claims, Grant, Server};

/// Less than hosts wait for a tool, so that the model hears why.
const PATIENCE: Duration = Duration::from_secs(20);

/// Serves the memory of `folder` on standard input and output, until the input closes.
pub fn serve_stdio(home: Home, folder: PathBuf) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| Error::failed(format!("the MCP server stopped: {cause}"));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| failed(&error))?;
    let server = Server::new(Local { home, folder, open: Mutex::default() });
    let has_overrun = Arc::new(AtomicBool::new(false));
    let served = runtime.block_on(async {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let ((sender, receiver), has_overrun) = (tokio::io::duplex(1 << 16), has_overrun.clone());
        tokio::spawn(async move {
            let mut sender = sender;
            has_overrun.store(super::lines::forward(input, &mut sender).await, Ordering::Relaxed);
        });
        let transport = AsyncRwTransport::new(receiver, output);
        match server.serve(OneAtATime(transport)).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // A read of standard input may still be blocking one of the runtime's threads.
    runtime.shutdown_background();
    if has_overrun.load(Ordering::Relaxed) {
        let limit = limits::size(limits::MCP_MESSAGE_BYTES);
        return Err(Error::invalid(format!(
            "the MCP server stopped: a message is longer than the limit of {limit}"
        )));
    }
    served
}

/// Lets each call run before the next is read. `rmcp` would read a whole burst first, and then give
/// up on the replies that were not ready five seconds after the input closed.
struct OneAtATime<T>(T);

impl<T: Transport<RoleServer>> Transport<RoleServer> for OneAtATime<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.0.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        tokio::task::yield_now().await;
        self.0.receive().await
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.0.close().await
    }
}

struct Local {
    home: Home,
    folder: PathBuf,
    open: Mutex<Option<Open>>,
}

struct Open {
    id: GroupId,
    service: Service,
    embedder: Option<BackgroundEmbedder>,
}

impl Open {
    fn new(workspace: Workspace) -> Result<Self> {
        let model = Models::installed(workspace.home().models());
        let service = Service::open_with_patience(&workspace, PATIENCE)?.with_models(model.clone());
        let id = workspace.id();
        let embedder = model.map(|model| {
            BackgroundEmbedder::start(move || Ok(Service::open(&workspace)?.with_models(Some(model.clone()))))
        });
        Ok(Self { id, service, embedder })
    }
}

impl Backend for Local {
    fn grant(&self, _extensions: &Extensions) -> Result<Grant> {
        Ok(Grant { speaks_for_person: true, ..Grant::new(&Actor::agent(Door::Mcp), false) })
    }

    fn claims(&self) -> Box<dyn Claims> {
        Box::new(AtRemote)
    }

    /// Calls run on the runtime's one thread, and so in the order in which they came.
    async fn with_service<T: Send + 'static>(
        &self,
        writes: bool,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut kept = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        // The folder may have gained a memory, or been given another, since the last call.
        let workspace = Workspace::require_or_global(&self.home, &self.folder)?;
        let mut open =
            kept.take().filter(|open| open.id == workspace.id()).map_or_else(|| Open::new(workspace), Ok)?;
        open.service = open.service.with_global()?;
        let result = work(&open.service);
        if writes {
            open.embedder.iter().for_each(BackgroundEmbedder::wake);
        }
        // A damaged store is opened afresh, since a person may put a sound copy in its place.
        if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Damaged) {
            *kept = Some(open);
        }
        result
    }
}
