use std::path::PathBuf;

use clap::Subcommand;
use memcourt_service::{Error, keys};
use serde_json::json;

use super::database::DatabaseOptions;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::counted;

/// Create and rotate the key that a team's servers sign with
#[derive(Subcommand)]
pub enum Command {
    /// Write a new signing key to a file that only you can read
    Create {
        /// The file to write, which must not exist yet
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
    /// Record in every workspace that another key signs from now on
    #[command(after_help = "\
Restart the servers with both keys first, so that no write is refused.

Example:
  memcourt key rotate --to new.key --database postgres://… --signing-key old.key")]
    Rotate {
        /// The new key
        #[arg(long, value_name = "FILE")]
        to: PathBuf,
        #[command(flatten)]
        database: DatabaseOptions,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Create { output } => {
                if !keys::create(&output)? {
                    let message = format!(
                        "{} exists, and a key is never overwritten; name a new file",
                        output.display()
                    );
                    return Err(Error::invalid(message).into());
                }
                let public = keys::load(&output)?.public();
                context.out.show(
                    &json!({ "path": output.to_string_lossy(), "public_key": public }),
                    |page| {
                        page.line(0, [Tone::Good.of("Created "), Tone::Plain.of(output.display())]);
                        page.labelled(2, "Public key", [Tone::Plain.of(public)]);
                        page.text(
                            2,
                            Tone::Faint,
                            "Give the file to every server, and back it up apart from the database.",
                        );
                    },
                )?;
            }
            Self::Rotate { to, database } => {
                let (public, rotated) = database.require()?.rotate(&context.actor, &to)?;
                context.out.show(&json!({ "public_key": public, "rotated": rotated }), |page| {
                    page.line(
                        0,
                        [Tone::Good.of("Rotated "), Tone::Plain.of(counted(rotated.len(), "workspace"))],
                    );
                    page.labelled(2, "Signed by", [Tone::Plain.of(public)]);
                })?;
            }
        }
        Ok(Exit::Done)
    }
}
