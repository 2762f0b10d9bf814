//! The options that name a team's database.

use std::path::PathBuf;

use clap::Args;
use memcourt_service::{Error, Home, Result};
use memcourt_team::Deployment;

#[derive(Args)]
pub struct DatabaseOptions {
    /// A team's PostgreSQL database [default: MEMCOURT_DATABASE, which keeps its password out of `ps`]
    #[arg(long, value_name = "URL", global = true, help_heading = "A team")]
    database: Option<String>,
    /// The servers' key, from `key create`; during a rotation, the old one and then the new one
    #[arg(long, value_name = "FILE", global = true, help_heading = "A team")]
    signing_key: Vec<PathBuf>,
}

impl DatabaseOptions {
    /// `None` when nothing names a team.
    pub fn open(&self) -> Result<Option<Deployment>> {
        self.is_given().then(|| self.require()).transpose()
    }

    pub fn is_given(&self) -> bool {
        self.url().is_some() || !self.signing_key.is_empty()
    }

    pub fn require(&self) -> Result<Deployment> {
        let url = self.url().ok_or_else(|| {
            Error::invalid("name the team's database with --database URL, or in MEMCOURT_DATABASE")
        })?;
        Deployment::open(&url, &self.signing_key, &Home::from_env()?)
    }

    fn url(&self) -> Option<String> {
        self.database
            .clone()
            .or_else(|| std::env::var("MEMCOURT_DATABASE").ok().filter(|url| !url.is_empty()))
    }
}
