//! Keeps the project's confirmed rules in a block of a file that agents read by themselves.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::ViewContext;
use memcourt_core::{Actor, Authority, Card, Cards, Kind, Lookup, State, rivalry};
use memcourt_formats::rule_files::{self, is_rule_file};

use super::FileExported;
use crate::exporting::copies::{Copies, CopyKind};
use crate::files::{self, Readers};
use crate::{Error, Operation, ReadView, Result, Service, Work};

/// This file is the person's own, and is kept out of Git.
const PERSONAL_FILE: &str = "CLAUDE.local.md";

/// The rest of the file stays as it is.
pub struct ExportRules {
    pub output: PathBuf,
}

impl Operation for ExportRules {
    type Response = FileExported;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<FileExported> {
        let shown = self.output.display();
        if service.is_private || service.is_global() {
            return Err(Error::invalid("only a project's shared cards are written into a file for agents"));
        }
        let (mut copies, path) = (Copies::lock(service)?, service.destination(&self.output)?);
        if path.exists() && !path.is_file() {
            return Err(Error::invalid(format!(
                "{shown} is not an ordinary file; name one such as AGENTS.md"
            )));
        }
        let old = String::from_utf8(files::read_if_present(&path)?.unwrap_or_default())
            .ok()
            .filter(|text| !text.contains('\0'));
        let old = old.ok_or_else(|| {
            Error::invalid(format!("{shown} is not UTF-8, as agents need it to be; save it so first"))
        })?;
        let cards = service.view()?.rules_for(&path)?;
        let new = rule_files::with_block(&old, &cards).ok_or_else(|| {
            Error::invalid(format!(
                "in {shown} the exported block has lost its last line; delete the block, and export again"
            ))
        })?;
        copies.note(&path, CopyKind::Rules, None)?;
        if new != old {
            files::replace_readable_by(&path, Readers::Usual, |out| {
                out.write_all(new.as_bytes()).map_err(Error::io("write", &path))
            })?;
        }
        Ok(FileExported { events: None, cards: Some(cards.len() as u64), output: shown.to_string() })
    }
}

impl ReadView<'_> {
    /// The principles, the hard rules, the scoped cards, and the imported rules or what replaced them, short of
    /// those that `file` states itself.
    fn rules_for(&self, file: &Path) -> Result<Vec<Card>> {
        let (mut rules, mut said) = (Vec::new(), HashSet::new());
        let is_imported_from = |card: &Card, is_it: &dyn Fn(&Path) -> bool| {
            card.body.is_from_a_record()
                && card.body.evidence.first().is_some_and(|cited| is_it(Path::new(&cited.path)))
        };
        let mut ids = HashSet::new();
        for lookup in [Lookup::Kind(Kind::Principle), Lookup::Forbids, Lookup::HasScope, Lookup::HasEvidence]
        {
            ids.extend(self.find(&lookup, &[State::Current], NO_LIMIT)?);
        }
        let mut corrections = HashSet::new();
        for old in self.load(&Lookup::HasEvidence, &[State::Superseded], NO_LIMIT)? {
            if is_imported_from(&old, &|path| is_rule_file(path) && !path.ends_with(PERSONAL_FILE)) {
                corrections.extend(rivalry::final_successors(self, old.id)?);
            }
        }
        ids.extend(&corrections);
        let (own, mut cards): (Vec<Card>, Vec<Card>) =
            (ids.into_iter().map(|id| self.require(id)).collect::<Result<Vec<_>, _>>()?.into_iter())
                .partition(|card| {
                    is_imported_from(card, &|path| {
                        self.service.root().is_some_and(|root| root.join(path) == file)
                    })
                });
        said.extend(own.iter().map(|card| (card.body.wording(), card.body.scope.clone())));
        cards.sort_by_cached_key(|card| {
            (card.body.scope.clone(), card.kind != Kind::Principle, card.body.headline())
        });
        for card in cards {
            let body = &card.body;
            let is_rule = card.kind == Kind::Principle
                || body.forbids()
                || corrections.contains(&card.id)
                || !body.scope.is_empty()
                || is_imported_from(&card, &is_rule_file);
            let is_personal = is_imported_from(&card, &|path| path.ends_with(PERSONAL_FILE));
            let is_shared = !card.is_global && !self.is_private(card.id)? && !is_personal;
            if is_rule && is_shared && card.authority > Authority::Agent && card.holds_on(self.today()) {
                let (contest, _) = self.contest_for(&card, self.today())?;
                let is_settled = !contest.outranked.contains_key(&card.id)
                    && !contest.conflicts.concat().contains(&card.id);
                rules.extend(
                    (is_settled && said.insert((body.wording(), body.scope.clone()))).then_some(card),
                );
            }
        }
        Ok(rules)
    }
}
