//! The signed record of a hearing, and checking one.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use memcourt_core::ledger::{Signer, Verifier, canonical};
use memcourt_core::limits::AUDIT_BYTES;
use memcourt_core::{Action, PublicKey, Signature, Verdict, text};
use memcourt_service::{Error, ErrorKind, Result};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::case::Script;
use crate::reply::redacted;
use crate::ruling::TurnError;
use crate::{Case, Event, Hearing, Mode, Status, exact_json};

/// Signed with the rest, so that no other signed message can pass for an audit.
const FORMAT: &str = "memcourt-audit/1";

/// A hearing with `format`, `signer` and `signature` added. It serialises as that object.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Audit(Map<String, Value>);

/// An audit whose signature holds, and whose rulings came out the same when run again.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    pub ok: bool,
    pub events: usize,
    pub signer: PublicKey,
    pub mode: Mode,
    pub status: Status,
    pub provenance: String,
    pub policy: String,
    /// The rulings that were run again.
    pub rulings: usize,
    /// Outcomes that turned on cards outside the audit, so that only the signature vouches for them.
    pub not_rerun: usize,
    #[serde(skip)]
    pub hearing: Hearing,
}

impl Hearing {
    /// The hearing as it stands, signed.
    pub fn audit(&self, signer: &Signer) -> Result<Audit> {
        let unwritable = |error| Error::failed(format!("cannot write the audit: {error}"));
        let mut hearing = self.clone();
        // What was played is in the events, and what was not is no part of the record.
        hearing.case.script = None;
        let mut audit: Map<String, Value> =
            serde_json::from_str(&canonical(&hearing).map_err(unwritable)?).map_err(unwritable)?;
        audit.extend([("format".into(), json!(FORMAT)), ("signer".into(), json!(signer.public()))]);
        let signature = signer.sign(canonical(&audit).map_err(unwritable)?.as_bytes());
        audit.insert("signature".into(), json!(signature));
        Ok(Audit(audit))
    }
}

impl Audit {
    /// Canonical JSON (RFC 8785): what to save or offer for download.
    pub fn to_json(&self) -> String {
        // It was read from canonical JSON, so it has that form.
        canonical(self).unwrap_or_default()
    }
}

impl Verified {
    pub fn require_signer(&self, key: PublicKey) -> Result<()> {
        let finding = format!("the audit is intact, but was signed by {}, not by {key}", self.signer);
        if self.signer == key { Ok(()) } else { Err(Error::new(ErrorKind::Damaged, finding)) }
    }

    /// The case with this hearing's actions as its script, for [`Hearing::replay`].
    pub fn into_case(self) -> Case {
        let Hearing { mut case, events, provenance, began, .. } = self.hearing;
        let when = began.map(|began| format!(" of {}", began.strftime("%Y-%m-%d"))).unwrap_or_default();
        let provenance = format!(
            "These actions were saved in an audit{when} that {} signed. No model was called now. \
             The audit says: {}",
            self.signer,
            text::excerpt(&provenance, 1_000)
        );
        let replies = events.into_iter().map(|event| event.reply).collect();
        case.script = Some(Script { replies, provenance: redacted(&provenance), is_fallback: false });
        case
    }
}

/// Whether a file sets out to be an audit, however damaged.
pub fn is_audit(path: &Path) -> bool {
    let is_marked = |text: &str| {
        text.trim_start().starts_with('{')
            && (text.contains("\"provenance\"") || text.contains("\"memcourt-audit/"))
    };
    path.is_file()
        && !memcourt_formats::is_ledger(path)
        && read(path)
            .is_ok_and(|bytes| memcourt_formats::decode(&bytes).is_ok_and(|file| is_marked(&file.text)))
}

/// [`verify_audit`], for a file.
pub fn read_audit(path: &Path) -> Result<Verified> {
    verify_audit(&read(path)?)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(AUDIT_BYTES + 1).read_to_end(&mut bytes)).map_err(
        |error| Error::invalid(format!("cannot read {}: {error}; check the path", path.display())),
    )?;
    Ok(bytes)
}

/// Checks the signature, and runs every turn again. Layout, key order and encoding do not matter.
pub fn verify_audit(bytes: &[u8]) -> Result<Verified> {
    let checked = || {
        if bytes.len() as u64 > AUDIT_BYTES {
            return Err(format!("it is larger than {} MiB", AUDIT_BYTES >> 20));
        }
        let text = memcourt_formats::decode(bytes).map_err(|error| error.to_string())?.text;
        let (signer, hearing) = unseal(exact_json::object(&text)?)?;
        let not_rerun = rerun(&hearing)?;
        let ruled =
            hearing.events.iter().filter(|event| event.guard.is_some() && !not_rerun.contains(&event.turn));
        Ok(Verified {
            ok: true,
            events: hearing.events.len(),
            signer,
            mode: hearing.mode,
            status: hearing.status,
            provenance: hearing.provenance.clone(),
            policy: hearing.policy.clone(),
            rulings: ruled.count(),
            not_rerun: not_rerun.len(),
            hearing,
        })
    };
    checked().map_err(|finding| {
        let finding = text::excerpt(&finding, 400);
        Error::new(
            ErrorKind::Damaged,
            format!("the audit fails verification: {finding}. Get the original again"),
        )
    })
}

fn unseal(mut audit: Map<String, Value>) -> Result<(PublicKey, Hearing), String> {
    let signature = audit.remove("signature").unwrap_or_default();
    let signed = canonical(&audit).map_err(|error| error.to_string())?;
    if audit.remove("format").is_none_or(|format| format != FORMAT) {
        return Err(format!("its format is not {FORMAT}"));
    }
    let signer = audit.remove("signer").and_then(|key| key.as_str()?.parse::<PublicKey>().ok());
    let verifier = signer.and_then(Verifier::new).ok_or("it names no usable signer")?;
    let signature = signature.as_str().and_then(|written| {
        written.parse::<Signature>().ok().filter(|signature| signature.to_string() == written)
    });
    if !verifier.accepts(signed.as_bytes(), &signature.ok_or("it has no well-formed signature")?) {
        return Err("it is not what was signed".into());
    }
    let hearing =
        serde_json::from_value(audit.into()).map_err(|error| format!("it is malformed: {error}"))?;
    Ok((verifier.public(), hearing))
}

/// Takes every turn again from the model's replies. Gives the turns that had to be taken as recorded.
fn rerun(recorded: &Hearing) -> Result<Vec<usize>, String> {
    let mut again = Hearing::new(recorded.case.clone(), recorded.mode, String::new());
    again.member.clone_from(&recorded.member);
    if again.policy != recorded.policy {
        return Err("its rules are not those of the policy version that it names".into());
    }
    let mut not_rerun = Vec::new();
    for event in &recorded.events {
        if !again.is_open() {
            return Err(format!("turn {} comes after the hearing had ended", event.turn));
        }
        let mut rule_on = |hearing: &Hearing, action: Action, repeat: &mut Event| {
            if !turned_on_the_memory(recorded, &action, event) {
                return hearing.rule_on_copy(&action, repeat);
            }
            not_rerun.push(event.turn);
            repeat.guard.clone_from(&event.guard);
            event
                .validation
                .error
                .clone()
                .map_or(Ok(event.proposal.is_some()), |problem| Err(TurnError::Invalid(problem)))
        };
        again.take_turn(event.reply.clone(), &mut rule_on).map_err(|error| error.to_string())?;
        if again.events.last().map(substance) != Some(substance(event)) {
            return Err(format!(
                "it is signed, but turn {} comes out differently when it is run again",
                event.turn
            ));
        }
    }
    let is_cut_short = matches!(recorded.status, Status::Failed | Status::EndOfScript);
    if again.state != recorded.state
        || again.status != if is_cut_short { Status::Open } else { recorded.status }
    {
        return Err("it is signed, but its turns do not lead to the ending that it states".into());
    }
    Ok(not_rerun)
}

/// Whether something other than the audit's own policy and cards decided a recommendation's fate.
fn turned_on_the_memory(hearing: &Hearing, action: &Action, event: &Event) -> bool {
    let is_abridged =
        hearing.case.cards.iter().any(|party| party.abridged && Some(party.id) == action.target());
    let is_the_policys = |rule: &String| hearing.case.policy.rules.iter().any(|known| known.name == *rule);
    let follows_from_policy = event.guard.as_ref().is_some_and(|guard| {
        let is_held = guard.verdict == Verdict::Repair && event.proposal.is_some();
        guard.policy == hearing.policy && (is_held || guard.rule.as_ref().is_some_and(is_the_policys))
    });
    hearing.mode == Mode::Live && (is_abridged || !follows_from_policy)
}

/// All of an event but Memcourt's own wording, which a later release may improve.
fn substance(event: &Event) -> Event {
    let mut event = event.clone();
    let is_recommendation = event.guard.is_some() && event.changes.is_empty() && event.applied.is_empty();
    if let Some(guard) = &mut event.guard {
        guard.reason.clear();
        if is_recommendation && guard.verdict == Verdict::Repair {
            // Which protection held it, and under which ID, is the memory's affair.
            (guard.rule, event.proposal) = (None, None);
        }
    }
    event.validation.error = None;
    event
}
