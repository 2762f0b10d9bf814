//! A person's settings for one workspace. They lie beside the store, so no repository brings any.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use memcourt_core::{Actor, NextStep, words};
use memcourt_service::{Error, Result, Workspace, files, require_person};
use serde::{Deserialize, Serialize};

/// The least leaves room for a few items in the frame. Hosts cut a hook's text at 10,000.
const BUDGETS: RangeInclusive<usize> = 1_000..=9_000;

words! {
    /// What follows when an agent has made changes and has not handed off.
    Closure, "closure" {
        /// The agent is reminded, once a turn.
        Remind = "remind",
        /// It is also kept from stopping, once a turn.
        Block = "block",
        /// No debt is recorded.
        Off = "off",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    pub closure: Closure,
    /// The most bytes that one hook gives an agent.
    pub budget: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { closure: Closure::Remind, budget: 4_000 }
    }
}

impl Settings {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let path = path(workspace);
        let Some(content) = files::read_if_present(&path)? else { return Ok(Self::default()) };
        let settings: Option<Self> = serde_json::from_slice(&content).ok();
        settings
            .filter(|settings| BUDGETS.contains(&settings.budget))
            .ok_or_else(|| Error::failed("the settings are damaged").then(NextStep::ResetSettings))
    }

    /// Changes one setting. Settings that cannot be read start again from the defaults.
    pub fn set(workspace: &Workspace, actor: &Actor, name: &str, value: &str) -> Result<Self> {
        require_person(actor, "change a setting")?;
        let mut settings = Self::load(workspace).unwrap_or_default();
        match name.trim().to_ascii_lowercase().as_str() {
            "closure" => {
                settings.closure = value.parse().map_err(|error| Error::invalid(format!("{error}")))?;
            }
            "budget" => {
                let budget = value.trim().parse().ok().filter(|budget| BUDGETS.contains(budget));
                settings.budget = budget.ok_or_else(|| {
                    let (least, most) = BUDGETS.into_inner();
                    Error::invalid(format!(
                        "`{value}` is not a budget; give a number of bytes from {least} to {most}"
                    ))
                })?;
            }
            _ => {
                return Err(Error::invalid(format!(
                    "there is no setting `{name}`; use one of: closure, budget"
                )));
            }
        }
        let content =
            serde_json::to_vec_pretty(&settings).map_err(|error| Error::failed(error.to_string()))?;
        files::replace(&path(workspace), &content)?;
        Ok(settings)
    }
}

fn path(workspace: &Workspace) -> PathBuf {
    workspace.data_folder().join("settings.json")
}
