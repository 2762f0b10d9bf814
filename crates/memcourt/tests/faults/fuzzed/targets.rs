//! What the targets in `fuzz/` do with an input. It is here so that every build checks it.

use std::sync::LazyLock;

use memcourt_core::ledger::{Event, Head, Signer, read_line, write_line};
use memcourt_core::policy::Policy;
use memcourt_core::{Actor, Door, secrets};
use memcourt_search::{period, statement};
use memcourt_service::{Ask, Home, ImportFiles, ListEvents, Remember, Service, VerifyLedger, Workspace};
use tempfile::TempDir;

const EXTENSIONS: [&str; 8] = ["md", "adoc", "rst", "txt", "jsonl", "json", "csv", "xlsx"];

/// A file to import. Its first line is its extension.
pub fn records(bytes: &[u8]) {
    for extension in EXTENSIONS {
        if let Some(content) = bytes.strip_prefix(format!("{extension}\n").as_bytes()) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(format!("0002-record.{extension}"));
            std::fs::write(&path, content).unwrap();
            memcourt_formats::stated_state(&path, content);
            memcourt_formats::read(folder.path(), &[path], &|_, _| {}).unwrap();
        }
    }
}

/// A shell command, as a hook classifies it.
pub fn shell(command: &str) {
    memcourt_agent::could_write(command);
}

static PROJECT: LazyLock<(TempDir, Home)> = LazyLock::new(|| {
    let (folder, person) = (tempfile::tempdir().unwrap(), Actor::person(Door::Library));
    let home = Home::at(&folder.path().join("data"));
    let (workspace, _) = Workspace::init(&home, folder.path(), &person, false).unwrap();
    let mut card = Remember::new("The project's files are never edited");
    card.scope.push("**/*.rs".into());
    Service::open(&workspace).unwrap().call(&person, card).unwrap();
    (folder, home)
});

/// A hook's payload, delivered to a memory with one card.
pub fn hook(payload: &[u8]) {
    let (folder, home) = &*PROJECT;
    let reply = memcourt_agent::hook::deliver(home, folder.path(), None, payload);
    assert!(reply.context().is_none_or(|context| context.len() < 10_000), "a host would cut it");
}

pub fn signed_afresh(text: &str) -> Option<String> {
    let (signer, mut head, mut out) = (Signer::from_secret(&[7; 32]), None::<Head>, String::new());
    for line in text.lines() {
        let (Event { mut envelope, blobs, .. }, is_last) = read_line(line).ok()?;
        if blobs.len() == envelope.blobs.len() {
            // Follows an altered blob's hash to wherever the envelope names it.
            let mut spelled = serde_json::to_string(&envelope).unwrap();
            for (entry, blob) in envelope.blobs.iter().zip(&blobs) {
                spelled = spelled.replace(&entry.hash.to_string(), &blob.hash.to_string());
            }
            envelope = serde_json::from_str(&spelled).ok()?;
        }
        (envelope.prev, envelope.signer) = (head.map(|head| head.hash), signer.public());
        let signed = serde_json::to_string(&envelope).unwrap();
        let signature = signer.sign(signed.as_bytes());
        let event = Event::parse(signed, signature, blobs).ok()?;
        head = Some(event.head());
        out.extend([write_line(&event, is_last), "\n".into()]);
    }
    Some(out)
}

/// An exported ledger. Its lines are signed afresh, so that an altered one gets past the signature.
pub fn ledger(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let signed = str::from_utf8(bytes).ok().and_then(signed_afresh);
    std::fs::write(&file, signed.as_ref().map_or(bytes, String::as_bytes)).unwrap();
    if memcourt_service::verify_ledger_file(file.path()).is_err() {
        return;
    }
    let (service, person) = (Service::transient(Some(file.path())).unwrap(), Actor::person(Door::Library));
    if service.call(&person, ImportFiles::new(vec![file.path().into()])).is_ok() {
        service.call(&person, VerifyLedger {}).unwrap();
        service.call(&person, ListEvents { cursor: None, limit: Some(100) }).ok();
        service.call(&person, Ask::new("What is the fee?")).ok();
    }
}

const EXAMPLE: &str =
    "[[example]]\nbefore = { price = 9, name = 'é' }\nrequested = { discount = 0.5 }\nverdict = 'COMMIT'";

/// A policy file, or one condition. Parsing a policy also evaluates its examples.
pub fn policy(text: &str) {
    let as_condition = format!("[[rule]]\nname = 'r'\nthen = 'reject'\nwhen = '''{text}'''\n{EXAMPLE}");
    for policy in [text, &as_condition].into_iter().filter_map(|source| Policy::parse(source).ok()) {
        assert_eq!(Policy::parse(&policy.to_toml()).unwrap().version(), policy.version());
    }
}

/// Two sentences parted by a tab, through all that reads language.
pub fn statements(pair: &str) {
    let (a, b) = pair.split_once('\t').unwrap_or((pair, pair));
    statement::contradiction(a, b);
    statement::restates(a, b);
    statement::advocates(a, b);
    period::Period::named_in(a, jiff::civil::Date::MAX);
    memcourt_search::terms::terms(a);
    memcourt_search::terms::query_terms(b);
    secrets::redact(pair);
}
