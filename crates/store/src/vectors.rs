//! Keeps one embedding for each searched card. To the store they are opaque bytes.
//!
//! They are a cache: not signed, not verified, and only ever a reason to look at a card.

use memcourt_core::{Card, CardId, Tier};
use memcourt_search::Index;

use crate::listing::{card_id, sql_limit};
use crate::snapshot::Transaction;
use crate::{Doc, Error, Result, Snapshot, Store, schema};

const MODEL: &str = "embedding model";

impl Snapshot<'_> {
    pub(crate) fn has_vectors_of(&self, model: &str) -> Result<bool> {
        Ok(schema::meta::<String>(self.db(), MODEL)?.is_some_and(|stored| stored == model))
    }

    /// How many searched cards have no vector from `model`.
    pub fn count_unembedded(&self, model: &str) -> Result<usize> {
        let embedded: i64 = match self.has_vectors_of(model)? {
            true => {
                self.db().prepare_cached("SELECT count(*) FROM vectors")?.query_row([], |row| row.get(0))?
            }
            false => 0,
        };
        Ok(usize::try_from(self.corpus(&Tier::ALL)?.cards - embedded).unwrap_or(0))
    }

    /// Up to `limit` of those cards that come after `after`, in order.
    pub fn unembedded(&self, model: &str, after: Doc, limit: usize) -> Result<Vec<(Doc, CardId)>> {
        let mut statement = self.db().prepare_cached(
            "SELECT doc, id FROM cards WHERE doc > ?1 AND tier IS NOT NULL
             AND NOT (?2 AND EXISTS (SELECT 1 FROM vectors WHERE vectors.doc = cards.doc)) ORDER BY doc LIMIT ?3",
        )?;
        let rows = statement.query_map((after, self.has_vectors_of(model)?, sql_limit(limit)), |row| {
            <(Doc, String)>::try_from(row)
        })?;
        rows.map(|row| row.map_err(Error::from).and_then(|(doc, id)| Ok((doc, card_id(&id)?)))).collect()
    }
}

impl Store {
    /// Stores vectors, dropping any that another model made. A card that has changed or been
    /// forgotten since it was read is passed over.
    pub fn put_vectors(&self, model: &str, vectors: &[(&Card, Vec<u8>)]) -> Result<()> {
        let transaction = Transaction::write(&self.db)?;
        if schema::meta::<String>(&self.db, MODEL)?.is_none_or(|stored| stored != model) {
            self.db.execute("DELETE FROM vectors", [])?;
            schema::set_meta(&self.db, MODEL, model)?;
        }
        for (card, vector) in vectors {
            self.db
                .prepare_cached("INSERT OR REPLACE INTO vectors SELECT doc, tier, ? FROM cards WHERE id = ? AND seq = ? AND tier IS NOT NULL")?
                .execute((vector, card.id.as_str(), card.version.seq))?;
        }
        transaction.commit()
    }
}
