use std::net::{Ipv4Addr, TcpListener};

use super::browser::open_browser;
use clap::{ArgGroup, Args};
use memcourt_server::{IpNet, Role, Server, Settings, Source};
use memcourt_service::{Error, Result};
use serde_json::json;

use crate::commands::team::database::DatabaseOptions;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;

const PORT: u16 = 7450;
pub(super) const HEARING_LIMIT: u32 = 5;

/// Serve this folder's memory as web pages, a JSON API and MCP
#[derive(Args)]
#[command(after_help = "Examples:\n  memcourt serve --open\n  memcourt serve --listen 127.0.0.1:8080")]
pub struct Serve {
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    database: DatabaseOptions,
    /// Live hearings that each token may open in ten minutes
    #[arg(long, value_name = "N", default_value_t = HEARING_LIMIT)]
    hearing_limit: u32,
}

#[derive(Args, Default)]
pub(super) struct Listening {
    /// The address to listen on [default: 127.0.0.1:7450, or any free port if that is taken]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Open a signed-in browser
    #[arg(long)]
    open: bool,
    /// A host name to answer to, beside loopback's
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    /// A proxy's address or network, whose X-Forwarded-For is believed
    #[arg(long, value_name = "ADDRESS[/BITS]", value_parser = network)]
    trusted_proxy: Vec<IpNet>,
    /// Write a line of JSON for each request to standard error
    #[arg(long)]
    log: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("for_web").args(["public", "listen", "open", "allow_host", "trusted_proxy", "log"]).multiple(true).requires("web"))]
pub struct WebDemo {
    /// Serve the stories and hearings as web pages
    #[arg(long, conflicts_with = "name")]
    pub web: bool,
    /// For hosting: no sign-in, and a short-lived memory for each visitor
    #[arg(long)]
    public: bool,
    #[command(flatten)]
    listening: Listening,
}

impl WebDemo {
    pub fn run(self, context: &Context) -> CommandResult {
        self.listening.serve(
            context,
            if self.public { Source::PublicDemo } else { Source::Demo },
            HEARING_LIMIT,
        )
    }
}

impl Serve {
    pub fn run(self, context: &Context) -> CommandResult {
        match self.database.open()? {
            Some(deployment) => {
                self.listening.serve_team(context, Source::Team(deployment), self.hearing_limit)
            }
            None => {
                let workspace = context.workspace()?;

                self.listening.serve(context, Source::Workspace(workspace), self.hearing_limit)
            }
        }
    }
}

impl Listening {
    fn serve(self, context: &Context, source: Source, hearing_limit: u32) -> CommandResult {
        let (is_real, is_public) =
            (matches!(source, Source::Workspace(_)), matches!(source, Source::PublicDemo));
        // Whoever started the server can read the link, so it grants no more than they have.
        let role = if is_real && !context.actor.is_person() { Role::Agent } else { Role::Admin };
        let listener = self.bind()?;
        let is_exposed = listener.local_addr().is_ok_and(|address| !address.ip().is_loopback());
        let mut server = Server::new(listener, source, self.settings(hearing_limit))?;
        let (url, link) = (server.url(), server.sign_in_link(role, false)?);
        // Other users can see a program's arguments, so the browser's link works only once.
        let for_browser = self.open.then(|| server.sign_in_link(role, true)).transpose()?;
        server.run(|| {
            let sign_in = (!is_public).then_some(&link);
            context.out.show(&json!({ "url": url, "sign_in": sign_in, "role": role }), |page| {
                let what = if is_real { "this folder's memory" } else { "a demo that keeps nothing" };
                page.line(
                    0,
                    [Tone::Good.of("Serving "), Tone::Plain.of(format_args!("{what}. Ctrl-C stops it."))],
                );
                page.gap();
                page.text(
                    0,
                    Tone::Plain,
                    if is_public { "Anyone can open:".into() } else { format!("Sign in as {role}:") },
                );
                page.command(2, &link);
                page.gap();
                if let Some(marker) = context.agent_marker.filter(|_| is_real) {
                    page.text(
                        0,
                        Tone::Warning,
                        format_args!("{marker} is set, so the link has an agent's authority."),
                    );
                }
                if is_exposed {
                    page.text(
                        0,
                        Tone::Warning,
                        "Other machines can reach this server over plain HTTP. Put a TLS proxy in front.",
                    );
                }
                if is_real {
                    page.text(
                        0,
                        Tone::Faint,
                        format_args!("{url}/api/v1/ and {url}/mcp take tokens from `memcourt token create`."),
                    );
                }
            })?;
            for_browser.iter().for_each(|link| open_browser(link));
            CommandResult::Ok(())
        })?;
        Ok(Exit::Done)
    }

    /// No sign-in link is printed, since a service's output goes to logs.
    fn serve_team(self, context: &Context, source: Source, hearing_limit: u32) -> CommandResult {
        let server = Server::new(self.bind()?, source, self.settings(hearing_limit))?;
        let url = server.url();
        server.run(|| {
            context.out.show(&json!({ "url": url, "sign_in": null }), |page| {
                page.line(
                    0,
                    [
                        Tone::Good.of("Serving "),
                        Tone::Plain.of(format_args!("the team's workspaces at {url}")),
                    ],
                );
                page.text(
                    0,
                    Tone::Faint,
                    "Members sign in and join with tokens from `memcourt token create`.",
                );
            })?;
            self.open.then(|| open_browser(&url));
            CommandResult::Ok(())
        })?;
        Ok(Exit::Done)
    }

    pub(super) fn settings(&self, hearing_limit: u32) -> Settings {
        Settings {
            allowed_hosts: self.allow_host.clone(),
            trusted_proxies: self.trusted_proxy.clone(),
            log: self.log,
            hearing_limit,
        }
    }

    pub(super) fn bind(&self) -> Result<TcpListener> {
        let bound = match &self.listen {
            Some(address) => TcpListener::bind(address.as_str()),
            None => TcpListener::bind((Ipv4Addr::LOCALHOST, PORT))
                .or_else(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0))),
        };
        bound.map_err(|error| {
            let address = self.listen.as_deref().unwrap_or("loopback");
            let message = format!(
                "cannot listen on {address}: {error}; give --listen a free address, such as 127.0.0.1:8080"
            );
            if error.kind() == std::io::ErrorKind::InvalidInput {
                Error::invalid(message)
            } else {
                Error::failed(message)
            }
        })
    }
}

fn network(typed: &str) -> Result<IpNet, &'static str> {
    let parsed = typed.parse().or_else(|_| typed.parse::<std::net::IpAddr>().map(IpNet::from));
    parsed.map_err(|_| "give an address such as 10.0.0.5, or a network such as 10.0.0.0/8")
}

fn host_name(typed: &str) -> Result<String, &'static str> {
    let is_name = !typed.is_empty() && typed.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    is_name
        .then(|| typed.to_owned())
        .ok_or("give a bare name such as memory.example.com, with no scheme or port")
}
