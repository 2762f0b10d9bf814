//! Global cards. They are the person's own and hold in every project, so they live in a ledger that belongs to none.

use memcourt_core::{Action, Actor, NextStep};

use crate::{Error, ErrorKind, Result, Service, Workspace, files, keys};

impl Service {
    /// The global cards alone. Their ledger is founded on first use.
    pub(crate) fn open_global(workspace: &Workspace, actor: &Actor) -> Result<Self> {
        let global = workspace.to_global();
        if !global.has_ledger() {
            memcourt_store::require_local_disk(global.home().folder())?;
            files::create_private_folder(global.home().folder())?;
            keys::create(&global.home().signing_key())?;
            Self::found(&global, actor)?;
        }
        Self::open(&global)?.with_global()
    }

    /// The global cards beside these. A server asks for them only for this machine's owner.
    pub fn with_global(mut self) -> Result<Self> {
        self.add_global().map(|()| self)
    }

    pub(crate) fn add_global(&mut self) -> Result<()> {
        self.reaches_global = true;
        if self.global.is_some() {
            return Ok(());
        }
        let global = self.workspace().filter(|_| !self.is_global()).map(Workspace::to_global);
        let global = global.filter(Workspace::has_ledger).map(|global| Self::open(&global)).transpose()?;
        self.global = global.map(|global| Box::new(global.with_models(self.models.clone())));
        Ok(())
    }

    pub fn is_global(&self) -> bool {
        self.workspace().is_some_and(Workspace::is_global)
    }

    /// Where a new card goes that is to hold in every project. `None` if that is this ledger.
    pub(crate) fn ledger_for_global_card(&self, actor: &Actor) -> Result<Option<Self>> {
        match self.workspace().filter(|_| self.reaches_global && self.branch.is_none()) {
            _ if self.is_global() => Ok(None),
            Some(workspace) => {
                Ok(Some(Self::open_global(workspace, actor)?.with_models(self.models.clone())))
            }
            None => Err(Error::invalid(
                "global cards are kept on their owner's machine, and cannot be written from here",
            )),
        }
    }

    /// A folder with no memory reads the global cards, and what is said there must not become one unasked.
    pub(crate) fn require_project(&self) -> Result<()> {
        match self.is_global() {
            true => Err(Error::new(ErrorKind::NoMemory, "this folder has no memory").then(NextStep::Init)),
            false => Ok(()),
        }
    }

    /// Whether the global ledger has a card that `action` names.
    pub(crate) fn names_global_card(&self, action: &Action) -> Result<bool> {
        let Some(global) = &self.global else { return Ok(false) };
        let (snapshot, mut named) = (global.store.read()?, Vec::new());
        for id in action.target().into_iter().chain(action.links().iter().map(|link| link.to)) {
            named.push(!snapshot.history(id)?.is_empty());
        }
        if named.contains(&true) && (named.contains(&false) || action.target().is_none()) {
            return Err(Error::invalid(
                "global cards and a project's cannot be linked. A project's card prevails without a link; to change the \
                 global one everywhere, make the new card global too",
            ));
        }
        Ok(named.contains(&true))
    }
}
