//! What a stale card's evidence said when it was cited, and what stands there now.

use memcourt_core::view::{EvidenceView, ViewContext};
use memcourt_core::{Actor, Card, CardId, Cards, Evidence, secrets};

use super::files::CitedFile;
use super::{excerpt, lines_of, with_plain_line_ends};
use crate::{Operation, Result, Service, Work};

const MOST_SHOWN: usize = 5;
/// A longer passage is not compared.
const MOST_BYTES: usize = 1 << 20;

/// The pieces of a card's evidence that have drifted.
pub struct ShowDrift(pub CardId);

#[derive(Debug, Clone)]
pub struct CitedChange {
    pub cited: EvidenceView,
    /// `None` if neither a kept excerpt nor Git has it.
    pub before: Option<Passage>,
    /// `None` if the file is gone, or is not text.
    pub now: Option<Passage>,
    /// It is the record that the card was imported from, so importing it again is what mends the card.
    pub is_own_record: bool,
    /// A laptop reported it to this server, which has no files.
    pub is_reported: bool,
}

/// Lines of a file, without credentials.
#[derive(Debug, Clone)]
pub struct Passage {
    pub first_line: u32,
    pub text: String,
}

impl Operation for ShowDrift {
    type Response = Vec<CitedChange>;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<Vec<CitedChange>> {
        let view = service.view()?;
        let card = view.require(self.0)?;
        let pieces = card.body.evidence.iter().zip(view.evidence(&card)).enumerate();
        let drifted = pieces.filter(|(_, (_, now))| now.has_drifted()).take(MOST_SHOWN);
        let changes = drifted.map(|(at, (then, cited))| {
            let is_own_record = at == 0 && card.body.is_from_its_first_evidence();
            let before = service.visible_root().and_then(|_| {
                service.as_cited(&card, then).or_else(|| is_own_record.then(|| card.body.text.clone()))
            });
            let now = service.visible_root().and_then(|root| excerpt(root, &cited, usize::MAX));
            CitedChange {
                before: passage(then.lines.map(|lines| lines.from), before),
                now: passage(cited.lines.map(|[from, _]| from), now),
                cited,
                is_own_record,
                is_reported: service.root().is_none(),
            }
        });
        Ok(changes.collect())
    }
}

fn passage(first_line: Option<u32>, text: Option<String>) -> Option<Passage> {
    let text = secrets::redact(&text.filter(|text| text.len() <= MOST_BYTES)?).text.into_owned();
    Some(Passage { first_line: first_line.unwrap_or(1), text })
}

impl Service {
    fn as_cited(&self, card: &Card, cited: &Evidence) -> Option<String> {
        let written_at = card.body.git.as_ref().and_then(|git| git.commit.as_deref());
        self.kept_excerpt(card.id, cited.sha256).or_else(|| self.as_git_had_it(cited, written_at))
    }

    /// Whether this checkout ever held what was cited. To have fetched the card's commit is not enough.
    pub(crate) fn once_held(&self, card: &Card, cited: &Evidence) -> bool {
        let is_merged = |commit: &&str| {
            self.workspace()
                .and_then(|workspace| workspace.repository())
                .is_some_and(|repository| repository.has_merged(commit))
        };
        let written_at = card.body.git.as_ref().and_then(|git| git.commit.as_deref()).filter(is_merged);
        self.kept_excerpt(card.id, cited.sha256).or_else(|| self.as_git_had_it(cited, written_at)).is_some()
    }

    fn as_git_had_it(&self, cited: &Evidence, written_at: Option<&str>) -> Option<String> {
        let versions = self.workspace()?.repository()?.versions_of(&cited.path, written_at);
        versions.into_iter().map(with_plain_line_ends).filter(|content| !content.contains(&0)).find_map(
            |content| {
                let lines = match cited.lines {
                    Some(lines) => {
                        let from = CitedFile::new(content.clone()).locate(lines, cited.sha256)? as usize - 1;
                        lines_of(&content).get(from..=from + (lines.to - lines.from) as usize)?.join(&b'\n')
                    }
                    None => super::is_in(&content, cited).then_some(content)?,
                };
                Some(String::from_utf8_lossy(&lines).into_owned())
            },
        )
    }
}
