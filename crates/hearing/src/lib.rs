//! Memcourt's hearings: a model investigates under the guard.
