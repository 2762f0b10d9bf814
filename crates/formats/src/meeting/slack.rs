//! A Slack export: a folder for each channel, with a JSON array of messages for each day.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use memcourt_core::limits::{NOTES_BYTES, RECORD_BYTES};
use serde::Deserialize;
use walkdir::WalkDir;

use super::{bounded_text, too_long};
use crate::{archive, pattern, unreadable};

/// The other subtypes are the system's and bots' messages.
const SPOKEN: [&str; 3] = ["thread_broadcast", "file_share", "me_message"];

#[derive(Deserialize)]
struct Message {
    ts: String,
    #[serde(default)]
    text: String,
    subtype: Option<String>,
    user: Option<String>,
    user_profile: Option<User>,
    thread_ts: Option<String>,
}

#[derive(Deserialize)]
struct User {
    id: Option<String>,
    name: Option<String>,
    real_name: Option<String>,
}

impl User {
    fn shown(&self) -> Option<&str> {
        self.real_name.iter().chain(&self.name).map(String::as_str).find(|name| !name.is_empty())
    }
}

/// The whole export, zipped or not, or one channel's folder.
pub fn export_as_text(path: &Path) -> Result<String, String> {
    let mut zipped = path.is_file().then(|| archive::open(path)).transpose()?;
    let mut names: Vec<PathBuf> = match &zipped {
        Some(archive) => archive.file_names().flatten().map(|name| PathBuf::from(&*name)).collect(),
        None => WalkDir::new(path)
            .max_depth(2)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.into_path())
            .collect(),
    };
    names.sort();
    let mut read = |name: &Path| {
        let text = match &mut zipped {
            Some(archive) => bounded_text(
                archive.by_name(&name.to_string_lossy()).map_err(|error| error.to_string())?,
                RECORD_BYTES,
            ),
            None => bounded_text(File::open(name).map_err(unreadable)?, RECORD_BYTES),
        };
        text.map_err(|problem| format!("{}: {problem}", name.display()))
    };
    let listed = names.iter().find(|name| name.ends_with("users.json")).and_then(|name| read(name).ok());
    let users: Vec<User> = listed.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    let users = users.iter().filter_map(|user| user.id.as_deref().zip(user.shown())).collect();
    let is_a_day = |name: &&PathBuf| {
        name.file_name().is_some_and(|name| {
            pattern!(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}\.json$").is_match(&name.to_string_lossy())
        })
    };
    let mut text = String::new();
    for name in names.iter().filter(is_a_day) {
        let messages = serde_json::from_str(&read(name)?).map_err(|error| {
            format!("{} is not a day of Slack messages ({error}); export it again", name.display())
        })?;
        text.push_str(&day(name, messages, &users));
        if text.len() > NOTES_BYTES {
            return Err(format!("{}, such as by naming one channel's folder", too_long(NOTES_BYTES)));
        }
    }
    if text.is_empty() {
        Err("it holds no Slack messages; name a file of notes, or a Slack export".into())
    } else {
        Ok(text)
    }
}

/// `None` unless `json` is one day's messages.
pub fn day_as_text(path: &Path, json: &str) -> Option<String> {
    serde_json::from_str(json)
        .ok()
        .filter(|messages: &Vec<Message>| !messages.is_empty())
        .map(|messages| day(path, messages, &HashMap::new()))
}

fn day(file: &Path, mut messages: Vec<Message>, users: &HashMap<&str, &str>) -> String {
    let sent = || {
        let seconds: i64 = messages.first()?.ts.split('.').next()?.parse().ok()?;
        jiff::civil::date(1970, 1, 1).checked_add(jiff::Span::new().try_days(seconds / 86_400).ok()?).ok()
    };
    // The file's name has the day in the workspace's own time zone.
    let day = file.file_stem().and_then(|stem| stem.to_str()?.parse().ok()).or_else(sent);
    let mut text = format!("# {}\n\n", day.map(|day| day.to_string()).unwrap_or_default());
    // A reply is read after what it replies to.
    messages.sort_by_cached_key(|message| {
        (message.thread_ts.clone().unwrap_or_else(|| message.ts.clone()), message.ts.clone())
    });
    for message in messages
        .iter()
        .filter(|message| message.subtype.as_deref().is_none_or(|subtype| SPOKEN.contains(&subtype)))
    {
        let name = message
            .user_profile
            .as_ref()
            .and_then(User::shown)
            .or_else(|| users.get(message.user.as_deref()?).copied());
        let shown = |found: &regex::Captures<'_>| match (found.get(3), &found[1]) {
            (Some(label), _) => label.as_str().to_owned(),
            (None, "@") => users.get(&found[2]).copied().unwrap_or(&found[2]).to_owned(),
            (None, _) => found[2].to_owned(),
        };
        let said = pattern!(r"<([@#!]?)([^<>|]+)(?:\|([^<>]+))?>").replace_all(&message.text, shown);
        let said = said.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        text.push_str(&format!("<{}> {}\n\n", name.unwrap_or("someone"), said.trim()));
    }
    text
}
