//! Turns text into the terms that are indexed and searched.
