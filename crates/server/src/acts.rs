//! The acts on one existing card, as the API and the pages both name them.

use memcourt_core::{Action, words};
use memcourt_service::{Result, Ruling, Service};

use crate::Role;
use crate::app::App;
use crate::caller::{Caller, Plea};
use crate::problem::{Reply, blocking};

words! {
    CardAct, "act" {
        Adopt = "adopt",
        Reject = "reject",
        Reopen = "reopen",
        Retire = "retire",
        Affirm = "affirm",
        Forget = "forget",
    }
}

impl CardAct {
    /// An agent may ask for any act but `forget`: it is the guard that rules on them.
    pub async fn submit(self, app: &App, caller: &Caller, card: String, plea: Plea) -> Reply<Ruling> {
        caller.require(if self == Self::Forget { Role::Admin } else { Role::Agent })?;
        let shown = plea.clone();
        let ruling = caller.submit(plea, move |service| self.on(service, &card, &shown)).await?;
        if self == Self::Forget && ruling.is_accepted() {
            let state = app.state.within(&caller.workspace);
            blocking(move || state.drop_hearings_on_cards()).await?;
        }
        Ok(ruling)
    }

    fn on(self, service: &Service, name: &str, plea: &Plea) -> Result<Action> {
        Ok(match self {
            Self::Adopt => Action::Adopt { card: service.identify(name)? },
            Self::Reject => Action::Reject { card: service.identify(name)? },
            Self::Reopen => Action::Reopen { card: service.identify(name)? },
            Self::Retire => Action::Retire { card: service.identify(name)? },
            Self::Affirm if plea.evidence.is_empty() => service.affirmation(name, plea.drift.as_deref())?,
            Self::Affirm => service.affirmation_citing(name, &plea.evidence)?,
            Self::Forget => service.forgetting(name, &plea.also)?,
        })
    }
}
