//! Checks what has changed in the work tree against the cards.

use std::collections::HashSet;

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::ViewContext;
use memcourt_core::{Actor, Card, CardId, CardView, Cards, Kind, Lookup, State, text};
use serde::Serialize;

use crate::git::Repository;
use crate::git::changes::ChangedFile;
use crate::{Error, Operation, ReadView, Result, Service, Work, scopes};

const BEARING: [State; 2] = [State::Current, State::Rejected];
/// Every file is held to the rules and the scopes. Only so much is also read for its meaning.
const MOST_FILES_READ: usize = 40;
const MOST_BYTES_READ: usize = 4_000;
const MOST_QUOTED_BYTES: usize = 200;

/// The hard rules that the changes break, and the cards that they bear on.
pub struct CheckDiff {
    /// The commit to compare with.
    pub revision: String,
    /// Look only at what is staged, as a commit would take it.
    pub staged: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DiffReport {
    pub violations: Vec<Violation>,
    /// Each has a `reason` that says how the change bears on it.
    pub relevant: Vec<CardView>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Violation {
    pub card: CardId,
    pub path: String,
    pub line: usize,
    /// The line, without any credential in it.
    pub text: String,
}

impl Operation for CheckDiff {
    type Response = DiffReport;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<DiffReport> {
        let root = service.workspace().map(|workspace| workspace.root()).or(service.root());
        // In a submodule that shares the project's memory, the changes are the submodule's.
        let within = service.workspace().map_or("", |workspace| workspace.folder_within());
        let mut folders = scopes::lineage(within).chain([""]);
        let repository = root
            .and_then(|root| folders.find_map(|folder| Some((Repository::at(&root.join(folder))?, folder))));
        let (repository, folder) = repository.ok_or_else(|| {
            Error::invalid("changes are read from Git, and this folder is not in a repository")
        })?;
        service.catch_up_on_vectors()?;
        let view = service.view()?;
        let (rules, mut violations, mut files) =
            (view.hard_rules()?, Vec::<Violation>::new(), Vec::<ChangedFile>::new());
        // A commit takes what is staged, even if the file on disk has been put right since.
        for staged in [false, true].into_iter().filter(|staged| *staged || !self.staged) {
            let known: HashSet<_> =
                violations.iter().map(|found| (found.card, found.path.clone(), found.text.clone())).collect();

            let listed: HashSet<String> = files.iter().map(|file| file.path.clone()).collect();
            repository.each_change(&self.revision, staged, &mut |mut file| {
                for path in
                    [&mut file.path].into_iter().chain(&mut file.former).filter(|_| !folder.is_empty())
                {
                    *path = format!("{folder}/{path}");
                }
                for (card, line) in rules.broken_by_lines(&file.path, &file.text, &file.added) {
                    let words = file
                        .added
                        .binary_search_by_key(&line, |(number, _)| *number)
                        .map_or("", |at| &file.added[at].1);
                    let words = text::excerpt(&memcourt_core::secrets::redact(words).text, MOST_QUOTED_BYTES)
                        .to_owned();
                    if !known.contains(&(card.id, file.path.clone(), words.clone())) {
                        violations.push(Violation {
                            card: card.id,
                            path: file.path.clone(),
                            line,
                            text: words,
                        });
                    }
                }
                let added = Vec::from_iter(file.added.drain(..).map(|(_, line)| line)).join("\n\n");
                file.text = if files.len() < MOST_FILES_READ {
                    text::excerpt(&added, MOST_BYTES_READ).to_owned()
                } else {
                    String::new()
                };
                files.extend((!listed.contains(&file.path)).then_some(file));
            })?;
        }
        violations.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        let broken = violations
            .iter()
            .map(|found| Ok((view.require(found.card)?, format!("{} breaks it", found.path))));
        let mut bearing = broken.collect::<Result<Vec<_>>>()?;
        bearing.extend(view.touched_by(&files)?);
        let mut seen = HashSet::new();
        bearing.retain(|(card, _)| {
            let is_live = card.holds_on(view.today()) || card.state == State::Rejected;
            is_live && card.kind != Kind::Handoff && card.body.motion.is_none() && seen.insert(card.id)
        });
        let shown = |(card, reason): (Card, String)| {
            let mut card = CardView::brief(&card, &view)?;
            card.reason =
                Some(if card.state == State::Rejected { format!("rejected, and {reason}") } else { reason });
            Ok(card)
        };
        Ok(DiffReport { violations, relevant: bearing.into_iter().map(shown).collect::<Result<_>>()? })
    }
}

impl ReadView<'_> {
    /// The cards that govern the files, cite them, or are about what they add. A file's `text` is its added lines.
    fn touched_by(&self, files: &[ChangedFile]) -> Result<Vec<(Card, String)>> {
        let paths = Vec::from_iter(
            files.iter().flat_map(|file| [&file.path].into_iter().chain(&file.former)).cloned(),
        );
        let mut found = Vec::new();
        for card in self.load(&Lookup::HasScope, &BEARING, NO_LIMIT)? {
            let glob = card.body.scope.iter().find(|glob| self.scope_covers(glob, &paths)).cloned();
            found.extend(glob.map(|glob| (card, format!("it governs {glob}"))));
        }
        for card in self.load(&Lookup::HasEvidence, &BEARING, NO_LIMIT)? {
            let mut now = card
                .body
                .evidence
                .iter()
                .flat_map(|cited| [Some(cited.path.clone()), self.renamed(&cited.path)])
                .flatten();
            let path = now.find(|path| paths.contains(path));
            // One edit to a file of many rules bears only on those whose lines it changes.
            let is_spared = path.is_some()
                && card.body.imported.is_some()
                && !self.evidence(&card).iter().any(|cited| cited.has_drifted());
            drop(now);
            found.extend(path.filter(|_| !is_spared).map(|path| (card, format!("it cites {path}"))));
        }
        for file in files.iter().filter(|file| !file.text.is_empty()) {
            for id in self.bearing_on(&file.text)? {
                let card = self.require(id)?;
                if card.body.evidence.iter().all(|cited| cited.path != file.path) {
                    found.push((card, format!("{} touches on it", file.path)));
                }
            }
        }
        Ok(found)
    }
}
