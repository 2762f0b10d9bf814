//! The workspaces of a team's database, each opened when its first token arrives.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use memcourt_service::{Embedder, Result};
use memcourt_team::Deployment;

use crate::memories::ServicePool;
use crate::state::lock;

pub struct Team {
    deployment: Deployment,
    embedder: Option<Embedder>,
    pools: Mutex<HashMap<String, Arc<ServicePool>>>,
}

impl Team {
    pub fn new(deployment: Deployment, embedder: Option<Embedder>) -> Result<Self> {
        deployment.check_keys()?;
        Ok(Self { deployment, embedder, pools: Mutex::default() })
    }

    /// Blocks, but leaves catching up to the pool's first work.
    pub fn pool(&self, workspace: &str) -> Result<Arc<ServicePool>> {
        if let Some(pool) = lock(&self.pools).get(workspace) {
            return Ok(pool.clone());
        }
        let pool = ServicePool::over(self.deployment.projection(workspace)?, self.embedder.clone());
        Ok(lock(&self.pools).entry(workspace.to_owned()).or_insert(pool).clone())
    }

    /// Ready means that the database answers, and that this server could sign for every workspace.
    pub fn check(&self) -> Result<()> {
        self.deployment.check_keys()
    }
}
