//! Keeps an embedding for each searched card. To the store they are opaque bytes.
//!
//! They are a cache: not signed, not verified, and only ever a reason to look at a card. While a memory is embedded
//! again by a new model, a card may have one from each.

use memcourt_core::{Card, CardId, Tier};
use memcourt_search::Index;
use rusqlite::OptionalExtension;

use crate::listing::{card_id, sql_limit};
use crate::snapshot::Transaction;
use crate::{Doc, Error, Result, Snapshot, Store};

impl Snapshot<'_> {
    /// How many searched cards have no vector from `model`.
    pub fn count_unembedded(&self, model: &str) -> Result<usize> {
        let embedded: i64 = self
            .db()
            .prepare_cached("SELECT count(*) FROM vectors WHERE model = ?")?
            .query_row([model], |row| row.get(0))?;
        Ok(usize::try_from(self.corpus(&Tier::ALL)?.cards - embedded).unwrap_or(0))
    }

    /// Up to `limit` of those cards that come after `after`, in order.
    pub fn unembedded(&self, model: &str, after: Doc, limit: usize) -> Result<Vec<(Doc, CardId)>> {
        let mut statement = self.db().prepare_cached(
"SELECT doc, id FROM cards WHERE doc > ?1 AND tier IS NOT NULL
             AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.doc = cards.doc AND model = ?2) ORDER BY doc LIMIT ?3",
)?;
        let rows =
            statement.query_map((after, model, sql_limit(limit)), |row| <(Doc, String)>::try_from(row))?;
        rows.map(|row| row.map_err(Error::from).and_then(|(doc, id)| Ok((doc, card_id(&id)?)))).collect()
    }

    pub fn vector(&self, model: &str, card: CardId) -> Result<Option<Vec<u8>>> {
        let mut statement = self
            .db()
            .prepare_cached("SELECT vector FROM vectors JOIN cards USING (doc) WHERE id = ? AND model = ?")?;
        Ok(statement.query_row((card.as_str(), model), |row| row.get(0)).optional()?)
    }
}

impl Store {
    /// A card that has changed or been forgotten since it was read is passed over.
    pub fn put_vectors(&self, model: &str, vectors: &[(&Card, Vec<u8>)]) -> Result<()> {
        let transaction = Transaction::write(&self.db)?;
        for (card, vector) in vectors {
            self.db.prepare_cached("INSERT OR REPLACE INTO vectors SELECT doc, ?, tier, ? FROM cards WHERE id = ? AND seq = ? AND tier IS NOT NULL")?.execute((model, vector, card.id.as_str(), card.version.seq))?;
        }
        transaction.commit()
    }

    pub fn drop_vectors_of_other_models(&self, model: &str) -> Result<()> {
        if self.db.prepare_cached("SELECT 1 FROM vectors WHERE model <> ?")?.exists([model])? {
            self.db.execute("DELETE FROM vectors WHERE model <> ?", [model])?;
        }
        Ok(())
    }
}
