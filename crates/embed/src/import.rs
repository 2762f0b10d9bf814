//! Installing from a folder in the Hugging Face or sentence-transformers layout.

use std::fs::{self, File};
use std::path::Path;

use serde_json::Value;

use crate::files::{self, CONFIG, read_json};
use crate::install::Staging;
use crate::manifest::{Pooling, Settings};
use crate::releases::CROSS_ENCODER;
use crate::{Installed, ModelError, Purpose};

/// Copies the model in `folder` to `models_dir`, replacing the one in use only if the new one loads.
pub fn install_from(folder: &Path, models_dir: &Path) -> Result<Installed, ModelError> {
    fs::read_dir(folder).map_err(ModelError::at(folder))?;
    if let Some(missing) = files::of_model(folder).iter().find(|file| !folder.join(file).is_file()) {
        return Err(ModelError::Unsupported(format!("{} has no {missing}", folder.display())));
    }
    let config: Value = read_json(folder, CONFIG)?;
    let (purpose, settings) =
        match config["architectures"][0].as_str().is_some_and(|name| name.ends_with("Classification")) {
            false => (Purpose::Embedder, read_settings(folder)?),
            true if CROSS_ENCODER.is_in(folder) => (Purpose::CrossEncoder, Settings::default()),
            true => {
                return Err(ModelError::Unsupported(format!(
                    "it is a classifier or reranker, and Memcourt's tuning fits only {}",
                    CROSS_ENCODER.repository
                )));
            }
        };
    let staging = Staging::begin(models_dir)?;
    for file in files::of_model(folder) {
        let path = folder.join(file);
        let source = File::open(&path).map_err(ModelError::at(&path))?;
        staging.write(file, source)?.map_err(ModelError::at(&path))?;
    }
    let folder = folder.canonicalize().map_err(ModelError::at(folder))?;
    staging.commit(&folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy(), purpose, settings)
}

fn read_settings(folder: &Path) -> Result<Settings, ModelError> {
    let optional = |file| if folder.join(file).exists() { read_json(folder, file) } else { Ok(Value::Null) };
    refuse_extra_modules(&optional("modules.json")?)?;
    let tokenizer = optional("tokenizer_config.json")?;
    let lowercase = tokenizer["do_lower_case"].as_bool().unwrap_or(true);
    let usage = optional("config_sentence_transformers.json")?;
    let prompt = |name| usage["prompts"][name].as_str();
    Ok(Settings {
        lowercase,
        strip_accents: tokenizer["strip_accents"].as_bool().unwrap_or(lowercase),
        pooling: pooling(&optional("1_Pooling/config.json")?)?,
        query_prefix: prompt("query").unwrap_or_default().into(),
        document_prefix: prompt("document").or(prompt("passage")).unwrap_or_default().into(),
    })
}

/// Skipping a module, such as a final dense layer, would silently give other vectors than the model's own.
fn refuse_extra_modules(modules: &Value) -> Result<(), ModelError> {
    let mut kinds = modules.as_array().into_iter().flatten().filter_map(|module| module["type"].as_str());
    match kinds.find(|kind| !matches!(kind.rsplit('.').next(), Some("Transformer" | "Pooling" | "Normalize")))
    {
        Some(kind) => Err(ModelError::Unsupported(format!("it needs the module {kind:?}"))),
        None => Ok(()),
    }
}

fn pooling(config: &Value) -> Result<Pooling, ModelError> {
    let switched_on = config.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let switches = switched_on.filter_map(|(name, _)| name.strip_prefix("pooling_mode_"));
    match switches.chain(config["pooling_mode"].as_str()).collect::<Vec<_>>().as_slice() {
        [] | ["mean_tokens" | "mean"] => Ok(Pooling::Mean),
        ["cls_token" | "cls"] => Ok(Pooling::FirstToken),
        modes => Err(ModelError::Unsupported(format!("it pools by {modes:?}"))),
    }
}

#[cfg(test)]
mod tests {
    use crate::files::{CONFIG, VOCABULARY, WEIGHTS};
    use crate::testing::Fixture;
    use crate::{Purpose, installed};

    #[test]
    fn a_bad_model_is_refused_and_the_one_in_use_stays() {
        type Spoil = fn(&Fixture);
        let cases: [(Spoil, &str); 13] = [
            (|f| f.edit(CONFIG, r#""bert""#, r#""mpnet""#), r#"its model_type is "mpnet""#),
            (|f| f.edit(CONFIG, "BertModel", "BertForSequenceClassification"), "classifier or reranker"),
            (|f| f.edit(CONFIG, r#"heads":2"#, r#"heads":0"#), "do not describe a working model"),
            (|f| f.edit(CONFIG, r#"layers":1"#, r#"layers":9999999999"#), "layer.1.attention.self.query"),
            (|f| f.edit(CONFIG, r#"hidden_size":8"#, r#"hidden_size":4"#), "has shape [6, 8]"),
            (|f| f.write(CONFIG, "{"), "config.json is damaged"),
            (|f| f.edit(VOCABULARY, "red", "red\npink"), "more tokens than the weights"),
            (|f| f.edit(VOCABULARY, "[CLS]", "<s>"), "no [CLS] token"),
            (|f| std::fs::remove_file(f.source.join(VOCABULARY)).unwrap(), "has no vocab.txt"),
            (|f| f.write(WEIGHTS, ""), "model.safetensors is damaged"),
            (|f| f.write(WEIGHTS, "version https://git-lfs.github.com/spec/v1"), "git lfs pull"),
            (|f| f.write("modules.json", r#"[{"type":"models.Dense"}]"#), "models.Dense"),
            (|f| f.write("1_Pooling/config.json", r#"{"pooling_mode_max_tokens":true}"#), "max_tokens"),
        ];
        for (spoil, expected) in cases {
            let fixture = Fixture::new();
            let before = fixture.install().unwrap();
            spoil(&fixture);
            let message = fixture.install().unwrap_err().to_string();
            assert!(message.contains(expected), "{message:?} lacks {expected:?}");
            assert_eq!(installed(&fixture.models, Purpose::Embedder), Some(before));
        }
    }

    #[test]
    fn settings_change_the_vectors_and_the_id() {
        for (file, json) in [
            ("tokenizer_config.json", "\u{feff}{\"do_lower_case\":false}"),
            ("1_Pooling/config.json", r#"{"pooling_mode_cls_token":true,"pooling_mode_mean_tokens":false}"#),
            ("config_sentence_transformers.json", r#"{"prompts":{"query":"blue "}}"#),
        ] {
            let (plain, changed) = (Fixture::new(), Fixture::new());
            changed.write(file, json);
            assert_ne!(changed.install().unwrap().id(), plain.install().unwrap().id(), "{file}");
            assert_ne!(
                changed.load().embed_query("Red").unwrap(),
                plain.load().embed_query("Red").unwrap(),
                "{file}"
            );
        }
    }
}
