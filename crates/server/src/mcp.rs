//! MCP over streamable HTTP. It keeps no sessions, so every request is judged by its own token.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use memcourt_agent::mcp::{Backend, Claims, Grant, Server};
use memcourt_core::limits::HTTP_BODY_BYTES;
use memcourt_service::{Error, ErrorKind, Result, Service};
use rmcp::model::Extensions;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tower::ServiceExt;

use crate::Role;

use crate::caller::Caller;
use crate::memories::{ServicePool, WorkQueue};
use crate::state::TokenClaims;

struct Shared {
    service: Arc<ServicePool>,
    claims_of: TokenClaims,
}

/// Each request is served from its own token's workspace.
pub async fn serve(caller: Caller, request: Request) -> Response {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(HTTP_BODY_BYTES)
        // `request_checks` has checked Host and Origin already.
        .disable_allowed_hosts();
    let server = move || {
        Ok(Server::new(Shared {
            service: caller.service.clone(),
            claims_of: caller.state.claims_of(&caller),
        }))
    };
    StreamableHttpService::new(server, Arc::<NeverSessionManager>::default(), config)
        .oneshot(request)
        .await
        .into_response()
}

impl Backend for Shared {
    fn grant(&self, extensions: &Extensions) -> Result<Grant> {
        let caller = extensions.get::<Parts>().and_then(|request| request.extensions.get::<Caller>());
        let caller = caller.ok_or_else(|| Error::new(ErrorKind::Refused, "this needs a token"))?;
        Ok(Grant::new(&caller.actor(), caller.role < Role::Agent))
    }

    fn claims(&self) -> Box<dyn Claims> {
        Box::new(self.claims_of.clone())
    }

    async fn with_service<T: Send + 'static>(
        &self,
        writes: bool,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let outcome = self
            .service
            .run(if writes { WorkQueue::Write } else { WorkQueue::Read }, |service| Ok(work(service)))
            .await;
        outcome.map_err(|problem| Error::failed(problem.message))?
    }
}
