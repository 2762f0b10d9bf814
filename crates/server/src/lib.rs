//! Memcourt's HTTP API and pages.
