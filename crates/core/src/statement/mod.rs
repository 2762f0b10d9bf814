//! What a short statement says, as far as that can be told without a model.
