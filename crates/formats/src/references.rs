//! Finds the record that a link, number or title means, and puts each link on the newer record.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use memcourt_core::record::{OpenLink, Record};
use memcourt_core::{CardId, State};

use crate::decision::name::{self, FileName, Id};
use crate::decision::relation::{Reference, StatedRelation};
use crate::decision::{self, Hints, Identity};
use crate::vault;
use crate::walk::Format;
use crate::words::statuses::SUPERSEDED_BY;
use crate::words::tables::{ANY_SERIES, SERIES};
use crate::words::{normal, words};

/// `identities` pairs an index in `records` with that page's identity. Only the first `wanted`
/// records are being imported, and only they keep what they name and no file here has.
///
/// Says whether a claim could be about one of the `unread` files.
pub fn link(
    records: &mut [Record],
    identities: &[(usize, Identity)],
    wanted: usize,
    unread: &[&Path],
) -> bool {
    if identities.iter().all(|(_, identity)| identity.claims.is_empty()) {
        return false;
    }
    let directory = Directory::new(records, identities);
    let stem = |path: &Path| normal(&path.file_stem().unwrap_or_default().to_string_lossy());
    let unread: HashSet<String> = unread.iter().map(|path| stem(path)).collect();
    let mut could_mean_unread = false;
    for (own, identity) in identities {
        let mut unresolved = Vec::new();
        let mut found_successor = false;
        for claim in &identity.claims {
            let Reference { text, target, .. } = &claim.reference;
            could_mean_unread |= unread
                .contains(&target.as_ref().map_or_else(|| normal(text), |target| stem(Path::new(target))));
            if let Some(card) = exported_card(&claim.reference, identity).filter(|_| !claim.relation.passive)
            {
                records[*own].links.push((claim.relation.link, card.to_string()));
                continue;
            }
            let Some(other) = directory.find(&claim.reference, identity) else {
                unresolved.push(claim);
                continue;
            };
            found_successor |= claim.relation == SUPERSEDED_BY;
            let (newer, older) = if claim.relation.passive { (other, *own) } else { (*own, other) };
            if let Some(key) = records[older].key.clone().filter(|_| newer != older) {
                records[newer].links.push((claim.relation.link, key));
            }
        }
        could_mean_unread |= !unresolved.is_empty() && !unread.is_empty();
        let record = &mut records[*own];
        // It says that it is superseded; not having the successor at hand does not make it current.
        if identity.names_a_successor() && !found_successor && record.state == State::Current {
            record.state = State::Superseded;
        }
        let mut reported = HashSet::new();
        let open =
            unresolved.into_iter().filter(|claim| *own < wanted && reported.insert(&claim.reference.text));
        record.open_links = open.map(open_link).collect();
    }
    could_mean_unread
}

/// What the text of a stored record says about other records. `key` is the name of its file.
pub fn references_in(key: &str, text: &str) -> Vec<OpenLink> {
    let Some(Format::Page(markup)) = Format::of(Path::new(key)) else { return Vec::new() };
    let page = decision::read(Path::new(key), markup, text.to_owned(), Hints::default());
    page.map(|page| page.identity.claims.iter().map(open_link).collect()).unwrap_or_default()
}

fn open_link(claim: &StatedRelation) -> OpenLink {
    let Reference { text, id, target } = &claim.reference;
    let is_remote = target.as_ref().is_some_and(|target| target.contains("://"));
    let file = target.as_deref().map(|target| FileName::of(Path::new(target)));
    let id = id.as_ref().or(file.as_ref().and_then(|file| file.id.as_ref()).filter(|_| !is_remote));
    let is_local = id.is_some() || (target.is_some() && !is_remote);
    let (line, shown) = (claim.line, crate::words::head(text, 80));
    OpenLink {
        kind: claim.relation.link,
        is_passive: claim.relation.passive,
        number: id.map(|id| id.number),
        series: id.and_then(|id| id.series.clone()).filter(|word| !ANY_SERIES.occurs_in(&words(word))),
        names: file.as_ref().map(|file| file.stem.clone()).into_iter().chain([name::split_title(text, None).1.to_owned()]).filter(|name| name.contains(char::is_alphabetic)).collect(),
        warning: (is_local || claim.relation == SUPERSEDED_BY).then(|| format!("line {line}: `{shown}` does not match exactly one record, so no link was made; link to its file")),
    }
}

/// The card whose exported note a link leads to.
fn exported_card(reference: &Reference, from: &Identity) -> Option<CardId> {
    let path = reference.path_from(&from.path)?.with_extension("md");
    vault::id_in(path.file_stem()?.to_str()?)?;
    let text =
        crate::decode(&crate::read_bounded(Some(&path).filter(|path| path.is_file())?).ok()?).ok()?.text;
    vault::parse(&text).ok().map(|note| note.id)
}

#[derive(PartialEq, Eq, Hash, Clone)]
enum Name {
    Stem(String),
    Number(u32),
    Title(String),
}

type NamedRecord<'a> = &'a (usize, Identity);

struct Directory<'a> {
    by_path: HashMap<&'a Path, usize>,
    /// Each record is listed under its folder, and under the folder above that.
    by_name: HashMap<(&'a Path, Name), Vec<NamedRecord<'a>>>,
    /// A wikilink names a file wherever it lies.
    by_stem: HashMap<String, Vec<NamedRecord<'a>>>,
}

impl<'a> Directory<'a> {
    fn new(records: &[Record], identities: &'a [(usize, Identity)]) -> Self {
        let mut directory =
            Self { by_path: HashMap::new(), by_name: HashMap::new(), by_stem: HashMap::new() };
        for entry @ (index, identity) in identities {
            directory.by_path.insert(&identity.path, *index);
            // An Obsidian note also goes by its aliases.
            let aliases = records[*index].fields.get("aliases").map(ToString::to_string).unwrap_or_default();
            for name in
                HashSet::<_>::from_iter(aliases.split(", ").chain([identity.stem.as_str()]).map(normal))
            {
                directory.by_stem.entry(name).or_default().push(entry);
            }
            let number =
                identity.id.as_ref().filter(|_| identity.is_decision).map(|id| Name::Number(id.number));
            let title = records[*index].title.as_deref().map(|title| Name::Title(normal(title)));
            for name in [Some(Name::Stem(normal(&identity.stem))), number, title].into_iter().flatten() {
                for folder in identity.folder.ancestors().take(2) {
                    directory.by_name.entry((folder, name.clone())).or_default().push(entry);
                }
            }
        }
        directory
    }

    fn find(&self, reference: &Reference, from: &Identity) -> Option<usize> {
        if let Some(&index) =
            reference.path_from(&from.path).and_then(|path| self.by_path.get(path.as_path()))
        {
            return Some(index);
        }
        // A link outlives a rename or a move more often than not, by its name or its number.
        let file = reference.target.as_deref().map(|target| FileName::of(Path::new(target)));
        let is_remote = reference.target.as_ref().is_some_and(|target| target.contains("://"));
        let stem = file.as_ref().map_or(&reference.text, |file| &file.stem);
        let id =
            reference.id.as_ref().or(file.as_ref().and_then(|file| file.id.as_ref()).filter(|_| !is_remote));
        let (_, title) = name::split_title(&reference.text, None);
        let by_stem = || self.nearest(Name::Stem(normal(stem)), from, |_| true);
        stem.contains(char::is_alphabetic)
            .then(by_stem)
            .flatten()
            .or_else(|| self.numbered(id?, from))
            .or_else(|| self.nearest(Name::Title(normal(title)), from, |other| other.path != from.path))
            .or_else(|| self.anywhere(reference.target.as_deref().filter(|_| !is_remote)?, stem, from))
    }

    /// The only file of that name, or the only one whose path ends as the link does.
    fn anywhere(&self, target: &str, stem: &str, from: &Identity) -> Option<usize> {
        let named = self.by_stem.get(&normal(stem))?;
        let folder = Path::new(target.trim_start_matches(['.', '/'])).parent().unwrap_or(Path::new(""));
        let is_meant = |other: &Identity| {
            other.path != from.path && (named.len() == 1 || other.folder.ends_with(folder))
        };
        let mut meant = named.iter().filter(|(_, other)| is_meant(other));
        meant.next().filter(|_| meant.next().is_none()).map(|(index, _)| *index)
    }

    fn numbered(&self, id: &Id, from: &Identity) -> Option<usize> {
        let series = |identity: &Identity| identity.id.as_ref().and_then(|id| id.series.clone());
        // Another folder that also has this record's own number counts on its own.
        let shares_numbering = |other: &Identity| {
            let own = from
                .id
                .as_ref()
                .and_then(|id| self.by_name.get(&(other.folder.as_path(), Name::Number(id.number))));
            other.folder == from.folder
                || own.is_none_or(|own| own.iter().all(|(_, twin)| twin.folder != other.folder))
        };
        let name = Name::Number(id.number);
        let is_general = id.series.as_deref().is_none_or(|word| ANY_SERIES.occurs_in(&words(word)));
        // Among proposals in a folder such as `text`, only their own words say what the series is called.
        let names_no_series = |identity: &Identity| {
            series(identity).is_none()
                && !identity
                    .folder
                    .iter()
                    .rev()
                    .take(1)
                    .any(|name| SERIES.occurs_in(&words(&name.to_string_lossy())))
        };
        let is_general = is_general
            || (from.id.is_some()
                && !from.has_decision_section
                && names_no_series(from)
                && id.series.as_deref().is_some_and(|word| SERIES.occurs_in(&words(word))));
        let is_own_series = is_general || id.series == series(from);
        let in_folder_of_series = |other: &Identity| {
            let folder = normal(&other.folder.file_name().unwrap_or_default().to_string_lossy());
            series(other).is_none() && id.series.as_ref().is_some_and(|word| folder.contains(word))
        };
        let in_named_series = |other: &Identity| series(other) == id.series || in_folder_of_series(other);
        self.nearest(name.clone(), from, |other| {
            in_named_series(other) && (!is_own_series || shares_numbering(other))
        })
        .or_else(|| self.nearest(name, from, |other| is_general && shares_numbering(other)))
    }

    /// The only record of that name in the same folder, or else in the folders next to it.
    fn nearest(&self, name: Name, from: &Identity, fits: impl Fn(&Identity) -> bool) -> Option<usize> {
        let only = |folder: &Path, same_folder: bool| {
            let entries = self.by_name.get(&(folder, name.clone()))?.iter();
            let mut fitting =
                entries.filter(|(_, other)| (!same_folder || other.folder == folder) && fits(other));
            let first = fitting.next()?;
            Some(fitting.next().is_none().then_some(first.0))
        };
        only(&from.folder, true)
            .or_else(|| only(&from.folder, false))
            .or_else(|| only(from.folder.parent()?, false))?
    }
}
