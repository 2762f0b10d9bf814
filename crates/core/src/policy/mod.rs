//! Policies: ordered rules that a person puts in force.
