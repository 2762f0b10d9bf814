//! The workspaces of a team's database, each opened when its first token arrives.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use memcourt_service::team::DriftReport;
use memcourt_service::{Models, Result};
use memcourt_team::Deployment;

use crate::memories::ServicePool;
use crate::state::lock;

/// How soon this server learns of drift that was reported to another.
const DRIFT_LIFE: Duration = Duration::from_secs(5);

pub struct Team {
    deployment: Deployment,
    models: Option<Models>,
    pools: Mutex<HashMap<String, Arc<ServicePool>>>,
    drift_loaded: Mutex<HashMap<String, Instant>>,
}

impl Team {
    pub fn new(deployment: Deployment, models: Option<Models>) -> Result<Self> {
        deployment.check_keys()?;
        Ok(Self { deployment, models, pools: Mutex::default(), drift_loaded: Mutex::default() })
    }

    /// Blocks, but leaves catching up to the pool's first work.
    pub fn pool(&self, workspace: &str) -> Result<Arc<ServicePool>> {
        if lock(&self.drift_loaded).get(workspace).is_none_or(|loaded| loaded.elapsed() > DRIFT_LIFE) {
            self.deployment.load_drift(workspace)?;
            lock(&self.drift_loaded).insert(workspace.to_owned(), Instant::now());
        }
        if let Some(pool) = lock(&self.pools).get(workspace) {
            return Ok(pool.clone());
        }
        let pool = ServicePool::over(self.deployment.projection(workspace)?, self.models.clone());
        Ok(lock(&self.pools).entry(workspace.to_owned()).or_insert(pool).clone())
    }

    pub fn keep_drift(&self, workspace: &str, token: &str, report: &DriftReport) -> Result<()> {
        self.deployment.keep_drift(workspace, token, report)
    }

    /// Ready means that the database takes writes, and that this server could sign for every workspace.
    pub fn check(&self) -> Result<()> {
        self.deployment.database().check_writable()?;
        self.deployment.check_keys()
    }
}
