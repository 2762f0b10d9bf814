//! `open`: the pages for all of a person's memories, from a server that runs in the background.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Args;
use memcourt_server::BackgroundServer;
use memcourt_service::{Error, Home, Result, Workspace, require_person};
use serde_json::json;

use super::browser::open_browser;
use super::serve::{HEARING_LIMIT, Listening};
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;

const STARTING: Duration = Duration::from_secs(30);

/// Open your memories in the browser, signed in; it starts the server if need be
#[derive(Args)]
#[command(after_help = "\
The server goes on in the background, for this machine alone, until you quit it in Settings or stop it here.

Examples:
  memcourt open
  memcourt open --stop")]
pub struct Open {
    /// Stop the server
    #[arg(long)]
    stop: bool,
    /// Be the server
    #[arg(long, hide = true, conflicts_with = "stop")]
    background: bool,
}

impl Open {
    pub fn run(self, context: &Context) -> CommandResult {
        require_person(&context.actor, "open the pages")?;
        let home = Home::from_env()?;
        let server = BackgroundServer::of(home.clone())?;
        if self.background {
            let listening = Listening::default();
            server.serve(|| listening.bind(), listening.settings(HEARING_LIMIT))?;
        } else if self.stop {
            let stopped = server.stop()?;
            context.out.show(&json!({ "stopped": stopped }), |page| {
                page.text(
                    0,
                    Tone::Plain,
                    if stopped { "Stopped the server." } else { "The server was not running." },
                )
            })?;
        } else {
            let memory = Workspace::find(&home, &context.folder()?)?.map(|workspace| workspace.id());
            let url = server.url()?.map_or_else(|| start(&server, &home), Ok)?;
            // Other users can see a program's arguments, so each link works only once.
            let [for_browser, spare] = [(); 2].map(|()| server.link(&context.actor, &url, memory));
            let spare = spare?;
            open_browser(&for_browser?);
            context.out.show(&json!({ "url": url, "sign_in": spare }), |page| {
                page.line(
                    0,
                    [
                        Tone::Good.of("Opening "),
                        Tone::Plain.of("Memcourt in your browser. If you do not see it, go to:"),
                    ],
                );
                page.command(2, &spare);
            })?;
        }
        Ok(Exit::Done)
    }
}

/// Gives the server's address once it listens.
fn start(server: &BackgroundServer, home: &Home) -> Result<String> {
    server.make_way()?;
    let log = home.folder().join("pages.log");
    let cannot_start =
        |cause: &dyn std::fmt::Display| Error::failed(format!("the server cannot start: {cause}"));
    let mut command = Command::new(std::env::current_exe().map_err(|error| cannot_start(&error))?);
    command.args(["open", "--background"]).current_dir(home.folder()).env("MEMCOURT_HOME", home.folder());
    command.env(
        "MEMCOURT_MODELS",
        std::path::absolute(home.models()).map_err(Error::io("find", home.models()))?,
    );
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log).map_err(Error::io("write", &log))?);
    let (mut child, began) = (
        crate::commands::detached(&mut command).spawn().map_err(|error| cannot_start(&error))?,
        Instant::now(),
    );
    while began.elapsed() < STARTING {
        if let Some(url) = server.url()? {
            return Ok(url);
        }
        if child.try_wait().is_ok_and(|status| status.is_some_and(|status| !status.success())) {
            return Err(cannot_start(&fs::read_to_string(&log).unwrap_or_default().trim()));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Err(cannot_start(&"it did not begin to listen in time; try again"))
}
