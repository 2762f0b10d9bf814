//! The installed models. Each is loaded on first use, and clones share it.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use memcourt_core::{ErrorKind, Read, ReadError};
use memcourt_embed::{
    CrossEncoder, DecisionFinder, EmbeddingModel, Installed, Judgement, ModelError, Purpose, installed,
};

pub struct Lazy<M> {
    pub(crate) installed: Installed,
    loaded: OnceLock<Read<M>>,
}

pub type Embedder = Lazy<EmbeddingModel>;

#[derive(Clone)]
pub struct Models {
    embedder: Arc<Embedder>,
    former_embedder: Option<Arc<Embedder>>,
    cross_encoder: Option<Arc<Lazy<CrossEncoder>>>,
    deadline: Option<Instant>,
}

impl Models {
    /// `None` without an embedder.
    pub fn installed(folder: &Path) -> Option<Self> {
        let embedder = installed(folder, Purpose::Embedder)?;
        Some(Self {
            former_embedder: embedder.former().map(Lazy::new),
            embedder: Lazy::new(embedder),
            cross_encoder: installed(folder, Purpose::CrossEncoder).map(Lazy::new),
            deadline: None,
        })
    }

    /// No model is started after `deadline`, and words alone decide what is left.
    pub fn until(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    pub fn is_in_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    pub fn is_hurried(&self) -> bool {
        self.deadline.is_some()
    }

    pub fn embedder(&self) -> &Embedder {
        &self.embedder
    }

    /// The embedder that was in use before this one.
    pub fn former_embedder(&self) -> Option<&Embedder> {
        self.former_embedder.as_deref()
    }

    pub fn can_judge(&self) -> bool {
        self.cross_encoder.is_some() && self.is_in_time()
    }

    /// Starts to load the cross-encoder on another core, while this one embeds and searches.
    pub fn prepare_to_judge(&self) {
        if let Some(model) = self.cross_encoder.clone().filter(|model| model.loaded.get().is_none()) {
            std::thread::Builder::new().spawn(move || model.load(CrossEncoder::load).is_ok()).ok();
        }
    }

    /// For each heading and sentence, the logarithm of the odds of a decision. `None` without a cross-encoder.
    pub fn decision_odds(&self, sentences: &[(&str, &str)]) -> Read<Option<Vec<f32>>> {
        let odds = |model: &Arc<Lazy<CrossEncoder>>| DecisionFinder::load(&model.installed)?.odds(sentences);
        self.cross_encoder.as_ref().map(odds).transpose().map_err(failed)
    }

    /// One judgement for each pair, or none at all unless [`Models::can_judge`].
    pub(crate) fn judge(&self, pairs: &[(&str, &str)]) -> Read<Vec<Judgement>> {
        match self.cross_encoder.as_ref().filter(|_| self.is_in_time() && !pairs.is_empty()) {
            Some(model) => model.load(CrossEncoder::load)?.judge(pairs).map_err(failed),
            None => Ok(Vec::new()),
        }
    }
}

impl<M> Lazy<M> {
    fn new(installed: Installed) -> Arc<Self> {
        Arc::new(Self { installed, loaded: OnceLock::new() })
    }

    pub fn name(&self) -> &str {
        self.installed.name()
    }

    /// For an embedder, it names the vectors that it makes.
    pub fn id(&self) -> &str {
        self.installed.id()
    }

    pub(crate) fn load(&self, load: fn(&Installed) -> Result<M, ModelError>) -> Read<&M> {
        self.loaded.get_or_init(|| load(&self.installed).map_err(failed)).as_ref().map_err(ReadError::clone)
    }
}

pub(crate) fn failed(error: ModelError) -> ReadError {
    ReadError::Failed(ErrorKind::Failed, error.to_string().into())
}
