use std::path::PathBuf;

use clap::Args;
use memcourt_core::PublicKey;
use memcourt_hearing::{is_audit, read_audit};
use memcourt_service::{VerifyLedger, verify_ledger_file};

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::{self, counted};

/// Check every signature, link and card; exits with 4 if anything was altered
#[derive(Args)]
#[command(
    after_help = "Examples:\n  memcourt verify\n  memcourt verify audit.json\n  memcourt verify ledger.jsonl --signer 3b6a27bc…"
)]
pub struct Verify {
    /// An exported ledger, or a hearing's audit [default: this folder's memory]
    file: Option<PathBuf>,
    /// Also require that this public key signed it
    #[arg(long, value_name = "KEY")]
    signer: Option<PublicKey>,
}

impl Verify {
    pub fn run(self, context: &Context) -> CommandResult {
        if let Some(file) = self.file.as_deref().filter(|file| is_audit(file)) {
            let audit = read_audit(file)?;
            self.signer.map(|key| audit.require_signer(key)).transpose()?;
            context.out.show(&audit, |page| render::hearing::verified(page, &audit))?;
            return Ok(Exit::Done);
        }
        let verified = match &self.file {
            Some(file) => verify_ledger_file(file)?,
            None => context.call(VerifyLedger {})?,
        };
        self.signer.map(|key| verified.require_signer(key)).transpose()?;
        context.out.show(&verified, |page| {
            page.line(
                0,
                [
                    Tone::Good.of("Verified: "),
                    Tone::Plain.of(format_args!("{}, all as signed.", counted(verified.events, "event"))),
                ],
            );
            render::import::signers(page, &verified);
        })?;
        Ok(Exit::Done)
    }
}
