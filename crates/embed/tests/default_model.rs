//! The real default model, downloaded once into Cargo's temporary folder.

use std::path::Path;

use memcourt_embed::{Model, download, installed, similarity};

#[test]
fn the_default_model_agrees_with_its_reference() {
    let models = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
    download(&models, |_| {}).unwrap();
    let model = Model::load(&installed(&models).unwrap()).unwrap();

    // Cosines from ONNX Runtime and the `tokenizers` library, on Xenova/all-MiniLM-L6-v2.
    let query = model.embed_query("Which database does the API use?");
    let references = [
        ("The API stores its data in PostgreSQL.", 0.727),
        ("Lunch is served at noon.", 0.068),
        ("Die Datenbank für die API heißt „Café Zürich“.", 0.196),
        ("APIのデータベースは東京にあります。", 0.240),
        (&"The service keeps every order in one relational database. ".repeat(40), 0.261),
    ];
    let embeddings = model.embed_documents(&references.map(|(text, _)| text));
    assert_eq!(embeddings.len(), references.len());
    for ((text, expected), embedding) in references.iter().zip(embeddings) {
        let found = similarity(&query, &embedding.to_bytes());
        assert!((found - expected).abs() < 0.003, "{text:?} scored {found}, not {expected}");
    }

    for (text, readable) in [
        ("Do I run pnpm or npm on k8s?", true),
        ("Welche Datenbank verwenden wir?", true),
        ("Какую базу данных мы используем?", false),
        ("APIのデータベースは何を使いますか", false),
        ("我们使用哪个数据库？", false),
        ("데이터베이스는 무엇입니까", false),
        ("ฐานข้อมูลอะไร", false),
        ("🎉 ?", false),
    ] {
        assert_eq!(model.can_read(text), readable, "{text}");
    }
}
