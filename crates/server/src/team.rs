//! The workspaces of a team's database, each opened when its first token arrives.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use memcourt_service::{Models, Result};
use memcourt_team::Deployment;

use crate::memories::ServicePool;
use crate::state::lock;

pub struct Team {
    deployment: Deployment,
    models: Option<Models>,
    pools: Mutex<HashMap<String, Arc<ServicePool>>>,
}

impl Team {
    pub fn new(deployment: Deployment, models: Option<Models>) -> Result<Self> {
        deployment.check_keys()?;
        Ok(Self { deployment, models, pools: Mutex::default() })
    }

    /// Blocks, but leaves catching up to the pool's first work.
    pub fn pool(&self, workspace: &str) -> Result<Arc<ServicePool>> {
        if let Some(pool) = lock(&self.pools).get(workspace) {
            return Ok(pool.clone());
        }
        let pool = ServicePool::over(self.deployment.projection(workspace)?, self.models.clone());
        Ok(lock(&self.pools).entry(workspace.to_owned()).or_insert(pool).clone())
    }

    /// Ready means that the database answers, and that this server could sign for every workspace.
    pub fn check(&self) -> Result<()> {
        self.deployment.check_keys()
    }
}
