//! One route: what it takes and gives, and how a request to it is answered.

use std::pin::Pin;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use axum::{Json, Router};
use memcourt_core::limits::UPLOAD_BYTES;
use memcourt_service::{CardRequest, Error, Operation, Scope};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::request::{Body, Input};
use super::wording::as_route;
use crate::Role;
use crate::app::App;
use crate::caller::Caller;
use crate::problem::{Problem, Reply};

/// What a handler is given beside its request.
pub struct Context {
    pub app: Arc<App>,
    pub caller: Caller,
    /// The `Idempotency-Key`, with the address that it was sent to.
    pub key: Option<String>,
}

/// A response, and the error that it also stands for, if any.
pub struct Answer<T>(pub T, pub Option<Error>);

type Handler = Box<
    dyn Fn(Context, Map<String, Value>, Request) -> Pin<Box<dyn Future<Output = Reply> + Send>> + Send + Sync,
>;
pub type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

/// A route that has no handler yet.
pub struct UnboundRoute(Method, &'static str, Role);

pub struct Route {
    pub role: Role,
    pub tag: &'static str,
    /// In place of the first line of the request type's doc comment.
    pub summary: Option<&'static str>,
    pub input: Input,
    pub request: SchemaOf,
    pub response: SchemaOf,
    pub content_types: &'static [&'static str],
    handler: Handler,
}

impl UnboundRoute {
    /// Answers with an operation.
    pub fn call<O>(self) -> Route
    where
        O: Operation<Response: Serialize + JsonSchema + Send>
            + DeserializeOwned
            + JsonSchema
            + Send
            + 'static,
    {
        self.handle(|context: Context, request: O| async move {
            context.caller.call(request).await.map(Answer::to::<O>)
        })
    }

    /// Answers with the ruling on a request, which is safe to repeat under its `Idempotency-Key`.
    pub fn write<R: CardRequest + DeserializeOwned + JsonSchema + Send + 'static>(self) -> Route {
        let write = |Context { caller, key, .. }, request: R| async move {
            caller.submit(key.as_deref(), request).await.map(Answer::to::<R>)
        };
        self.handle(write).repeatable()
    }

    /// Answers with a function, where there is more to do than one operation.
    pub fn handle<Q, R, F>(self, handler: impl Fn(Context, Q) -> F + Copy + Send + Sync + 'static) -> Route
    where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Reply<Answer<R>>> + Send + 'static,
    {
        self.raw::<Q, R, _>(move |context, request, _| async move {
            Ok(handler(context, request).await?.into_response())
        })
    }

    /// Answers with a function that reads the body or writes the response itself. `R` describes the response.
    pub fn raw<Q, R, F>(self, handler: impl Fn(Context, Q, Request) -> F + Send + Sync + 'static) -> Route
    where
        Q: DeserializeOwned + JsonSchema,
        R: JsonSchema,
        F: Future<Output = Reply> + Send + 'static,
    {
        let Self(method, path, role) = self;
        let handler: Handler =
            Box::new(move |context, fields, unread| {
                match serde_path_to_error::deserialize(Value::Object(fields)) {
                    Ok(request) => Box::pin(handler(context, request, unread)),
                    Err(error) => Box::pin(std::future::ready(Err(Problem::invalid(format!(
                        "the request cannot be read: {error}"
                    ))))),
                }
            });
        let (input, response) =
            (Input::new(method, path, Q::json_schema), SchemaGenerator::subschema_for::<R>);
        let content_types = &["application/json"];
        Route {
            role,
            tag: "",
            summary: None,
            input,
            request: Q::json_schema,
            response,
            content_types,
            handler,
        }
    }
}

impl Route {
    pub fn at(method: Method, path: &'static str, role: Role) -> UnboundRoute {
        UnboundRoute(method, path, role)
    }

    pub fn summary(self, summary: &'static str) -> Self {
        Self { summary: Some(summary), ..self }
    }

    /// Sets a field of the request, which its sender then cannot.
    pub fn fixing(mut self, field: &'static str, value: Value) -> Self {
        self.input.fixed.push((field, value));
        self
    }

    pub fn renaming(mut self, field: &'static str, parameter: &'static str) -> Self {
        self.input.renamed = Some((field, parameter));
        self
    }

    pub fn usual_limit(mut self, limit: usize) -> Self {
        self.input.usual_limit = limit;
        self
    }

    /// Takes a field from the query, though the request has a body.
    pub fn in_query(mut self, field: &'static str) -> Self {
        self.input.in_query.push(field);
        self
    }

    pub fn repeatable(mut self) -> Self {
        self.input.is_repeatable = true;
        self
    }

    pub fn taking_files(mut self) -> Self {
        self.input.body = Body::Files;
        self
    }

    pub fn taking_any_object(mut self) -> Self {
        self.input.body = Body::AnyObject;
        self
    }

    pub fn producing(self, content_types: &'static [&'static str]) -> Self {
        Self { content_types, ..self }
    }

    pub fn grouped(mut self, tag: &'static str, takes_branch: bool) -> Self {
        self.input.takes_branch = takes_branch;
        Self { tag, ..self }
    }

    pub fn added_to(self, router: Router<Arc<App>>) -> Router<Arc<App>> {
        let Ok(method) = MethodFilter::try_from(self.input.method.clone()) else { return router };
        let (path, is_large, route) = (self.input.path, self.input.body != Body::Fields, Arc::new(self));
        let answer = async move |State(app), mut caller: Caller, request: Request| {
            // The role is checked before the body is read.
            caller.require(route.role)?;
            let (read, unread) = route.input.read(request).await?;
            caller.scope = read.branch.map_or(Scope::Shared, Scope::Branch);
            (route.handler)(Context { app, caller, key: read.key }, read.fields, unread).await
        };
        let answer = on(method, answer);
        router.route(path, if is_large { answer.layer(DefaultBodyLimit::max(UPLOAD_BYTES)) } else { answer })
    }
}

impl<T> Answer<T> {
    pub fn to<O: Operation<Response = T>>(mut response: T) -> Self {
        O::spell_out(&mut response, &as_route);
        let failure = O::failure(&response);
        Self(response, failure)
    }

    pub fn plain(response: T) -> Self {
        Self(response, None)
    }
}

impl<T: Serialize> IntoResponse for Answer<T> {
    fn into_response(self) -> Response {
        let Some(problem) = self.1.map(Problem::from) else { return Json(self.0).into_response() };
        let mut body = json!(self.0);
        body["error"] = json!(problem.detail());
        (problem.status, Json(body)).into_response()
    }
}
