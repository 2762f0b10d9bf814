//! The real models, downloaded once into Cargo's temporary folder.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail the test")]

use std::path::Path;

use memcourt_embed::{CrossEncoder, EmbeddingModel, download, similarity};

/// The references are from PyTorch and the `tokenizers` library, through `training/models.py`.
#[test]
fn the_default_models_agree_with_their_references() {
    let installed = download(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("models"), |_| {}).unwrap();
    let (embedder, cross_encoder) =
        (EmbeddingModel::load(&installed[0]).unwrap(), CrossEncoder::load(&installed[1]).unwrap());
    let question = "Which database does the API use?";
    let references: [(&str, f32, [f32; 3]); 5] = [
        ("The API stores its data in PostgreSQL.", 0.845, [3.75, 4.94, -2.1]),
        ("Lunch is served at noon.", 0.492, [-5.19, -7.59, -1.84]),
        ("Die Datenbank für die API heißt „Café Zürich“.", 0.822, [4.25, 5.63, -2.14]),
        ("ＡＰＩのデータベースは東京にあります。", 0.872, [1.26, 1.42, -2.22]),
        ("API 서버는 MySQL 8.0을  쓴다 🎉 ꙮꙮ", 0.758, [2.14, 2.59, -2.63]),
    ];
    let query = embedder.embed_query(question).unwrap();
    let embeddings = embedder.embed_documents(&references.map(|(text, ..)| text)).unwrap();
    let judgements = cross_encoder.judge(&references.map(|(text, ..)| (question, text))).unwrap();
    for (at, (text, cosine, odds)) in references.into_iter().enumerate() {
        let (found, judged) = (similarity(&query, &embeddings[at].to_bytes()), judgements[at]);
        assert!((found - cosine).abs() < 0.004, "{text:?} scored {found}, not {cosine}");
        let found = [judged.answers, judged.same_slot, judged.same_value];
        assert!(
            found.iter().zip(odds).all(|(a, b)| (a - b).abs() < 0.02),
            "{text:?} gave {found:?}, not {odds:?}"
        );
    }
}

/// The references are from PyTorch too. The last sentence is a decision that the adapter misses.
#[test]
fn the_adapter_for_decisions_agrees_with_its_references() {
    let installed = download(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("models"), |_| {}).unwrap();
    let references = [
        ("Wir haben beschlossen, das Büro in Köln zu schließen.", 3.97),
        ("Sollen wir später öffnen?", -6.03),
        ("Ab Mai öffnen wir erst um zehn.", -3.86),
    ];
    let finder = memcourt_embed::DecisionFinder::load(&installed[1]).unwrap();
    let found = finder.odds(&references.map(|(sentence, _)| ("", sentence))).unwrap();
    assert!(found.iter().zip(references).all(|(found, (_, odds))| (found - odds).abs() < 0.05), "{found:?}");
}
