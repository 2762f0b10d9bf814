//! The files that a page governs and what it forbids there, as its front matter says.

use memcourt_core::record::Record;

use crate::markup::front_matter::{self, Entry};
use crate::pattern;

#[derive(Default)]
pub struct Reach {
    pub scope: Vec<String>,
    forbid: Vec<String>,
    forbid_command: Vec<String>,
}

impl Reach {
    pub fn of(text: &str) -> Self {
        let (entries, body, _) = front_matter::split(text, &mut Vec::new());
        let items = |names: &[&str]| -> Vec<String> {
            let named = entries.iter().filter(|entry| names.contains(&entry.name.as_str()));
            named.flat_map(|entry| listed(entry, text.strip_suffix(body).unwrap_or_default())).collect()
        };
        let is_everywhere = items(&["alwaysApply"]) == ["true"];
        let globs = items(&["paths", "globs", "applyTo", "scope"]).into_iter().filter(|_| !is_everywhere);
        Self {
            scope: globs.flat_map(|globs| split_at_commas(&globs)).collect(),
            forbid: items(&["forbid"]),
            forbid_command: items(&["forbid_command", "forbid-command"]),
        }
    }

    /// In a record that forbids nothing, `scope` is as likely to be prose as a glob.
    pub fn make_hard_rule(self, record: &mut Record) {
        if !(self.forbid.is_empty() && self.forbid_command.is_empty()) {
            record
                .fields
                .retain(|name, _| !["forbid", "forbid_command", "forbid-command"].contains(&name.as_str()));
            (record.scope, record.forbid, record.forbid_command) =
                (self.scope, self.forbid, self.forbid_command);
        }
    }
}

/// A glob that starts with `*` is not valid YAML unless it is quoted, and the hosts take it all the same.
fn listed(entry: &Entry, front_matter: &str) -> Vec<String> {
    let under = front_matter.lines().skip(entry.line).map_while(|line| line.trim().strip_prefix("- "));
    let items: Vec<&str> = match entry.value.as_str() {
        "" => under.map(|item| item.trim().trim_matches(['"', '\''])).collect(),
        value => value.split("\n\n").collect(),
    };
    items.into_iter().filter(|item| !item.trim().is_empty()).map(str::to_owned).collect()
}

/// A comma within braces belongs to its glob.
fn split_at_commas(globs: &str) -> Vec<String> {
    let bare = globs.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(globs);
    let each = pattern!(r"(?:\{[^}]*\}|[^,])+").find_iter(bare);
    each.map(|glob| glob.as_str().trim().trim_matches(['"', '\'']).to_owned())
        .filter(|glob| !glob.is_empty())
        .collect()
}
