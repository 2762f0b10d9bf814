//! Keeps an embedding for each searched card. To the store they are opaque bytes.
//!
//! They are a cache: not signed, not verified, and only ever a reason to look at a card. While a memory is embedded
//! again by a new model, a card may have one from each.

use memcourt_core::{Card, CardId, Tier};
use memcourt_search::Index;
use memcourt_search::sketch::{self, BLOCK_DOCS};
use rusqlite::{Connection, OptionalExtension};
use std::collections::{BTreeMap, BTreeSet};

use crate::listing::{card_id, sql_limit};
use crate::snapshot::Transaction;
use crate::{Doc, Error, Result, Snapshot, Store};

impl Snapshot<'_> {
    /// How many searched cards have no vector from `model`.
    pub fn count_unembedded(&self, model: &str) -> Result<usize> {
        let embedded: i64 = self
            .db()
            .prepare_cached("SELECT coalesce(sum(count), 0) FROM sketches WHERE model = ?")?
            .query_row([model], |row| row.get(0))?;
        Ok(usize::try_from(self.corpus(&Tier::ALL)?.cards - embedded).unwrap_or(0))
    }

    /// A `doc` that all of those cards come after. They are usually the newest, which spares a scan of the rest.
    pub fn embedded_up_to(&self, model: &str) -> Result<Doc> {
        let sql = "WITH last(doc) AS (SELECT coalesce(max(doc), 0) FROM vectors)
             SELECT doc, (SELECT count(*) FROM cards WHERE cards.doc > last.doc AND tier IS NOT NULL) FROM last";
        let (last, beyond): (Doc, usize) = self.db().query_row(sql, [], |row| row.try_into())?;
        Ok(if beyond == self.count_unembedded(model)? { last } else { 0 })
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
        let mut put = self.db.prepare_cached(
            "INSERT OR REPLACE INTO vectors SELECT doc, ?, tier, ? FROM cards
             WHERE id = ? AND seq = ? AND tier IS NOT NULL RETURNING doc",
        )?;
        let mut docs = Vec::new();
        for (card, vector) in vectors {
            docs.extend(
                put.query_row((model, vector, card.id.as_str(), card.version.seq), |row| {
                    row.get::<_, Doc>(0)
                })
                .optional()?,
            );
        }
        sketch_again(&self.db, docs)?;
        transaction.commit()
    }

    pub fn drop_vectors_of_other_models(&self, model: &str) -> Result<()> {
        if !self.db.prepare_cached("SELECT 1 FROM sketches WHERE model <> ?")?.exists([model])? {
            return Ok(());
        }
        let transaction = Transaction::write(&self.db)?;
        self.db.execute("DELETE FROM vectors WHERE model <> ?", [model])?;
        self.db.execute("DELETE FROM sketches WHERE model <> ?", [model])?;
        transaction.commit()
    }
}

/// For the cards whose vectors have come, gone or changed tier.
pub(crate) fn sketch_again(db: &Connection, docs: impl IntoIterator<Item = Doc>) -> Result<()> {
    for block in BTreeSet::from_iter(docs.into_iter().map(|doc| doc / BLOCK_DOCS)) {
        let mut select = db.prepare_cached(
            "SELECT model, tier, doc, vector FROM vectors WHERE doc >= ?1 AND doc < ?1 + ?2",
        )?;
        let mut groups = BTreeMap::<(String, i64), Vec<_>>::new();
        for row in select.query_map([block * BLOCK_DOCS, BLOCK_DOCS], |row| row.try_into())? {
            let (model, tier, doc, vector) = row?;
            groups.entry((model, tier)).or_default().push((doc, vector));
        }
        db.prepare_cached("DELETE FROM sketches WHERE block = ?")?.execute([block])?;
        for ((model, tier), vectors) in groups {
            let row = (model, tier, block, vectors.len(), sketch::of(&vectors));
            db.prepare_cached("INSERT INTO sketches VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
        }
    }
    Ok(())
}
