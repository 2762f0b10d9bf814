//! What each event does.
//!
//! A delivery's effect on the record is one short transaction, before any card is read. So of
//! several copies that run at once, one acts, and a store that fails loses no debt.

use std::cell::OnceCell;
use std::path::Path;

use jiff::Timestamp;
use memcourt_service::Models;
use memcourt_service::commands::with_commands;
use memcourt_service::{Error, ErrorKind, Result, Service, Workspace};
use std::time::{Duration, Instant};

use super::payload::Payload;
use super::tool::ToolUse;
use super::{HookReply, STORE_PATIENCE, record, rules};
use crate::capsule::{self, Selection};
use crate::host::Event;
use crate::sessions::{
    Call, DeliveryKind, HookDelivery, Key, Sessions, SessionsTransaction, UNKNOWN_SESSION, key, session_name,
};
use crate::{Capsule, Closure, Host, Settings};

/// How Claude Code begins a prompt that holds a background task's result, and that no person typed.
const NOTIFICATION: &str = "<task-notification>";
const BLOCK: &str = "Memcourt: no handoff covers this session's latest changes.";
/// With the one pass that may be under way by then, the prompt hook stays within half a second.
const MODELS_START_WITHIN: Duration = Duration::from_millis(250);
const NO_START: &str = "this session's start was never delivered to it, so the session has had no capsule; \
    `memcourt capsule` prints one";

pub(super) struct Delivery<'a> {
    workspace: &'a Workspace,
    host: Host,
    event: Event,
    payload: &'a Payload<'a>,
    session: String,
    /// What it lacks, of all that tells it from another delivery.
    lacks: Option<&'static str>,
    tool: ToolUse,
    settings: Settings,
    settings_trouble: Option<Error>,
    service: OnceCell<Result<Service>>,
}

impl<'a> Delivery<'a> {
    pub fn new(workspace: &'a Workspace, host: Host, event: Event, payload: &'a Payload, cwd: &Path) -> Self {
        let (session, is_tool) =
            (session_name(&payload.session_id.0), matches!(event, Event::PreToolUse | Event::PostToolUse));
        let lacks = [
            ("session", session.is_none()),
            ("tool", is_tool && payload.tool_name.given().is_none()),
            ("tool call", is_tool && payload.tool_use_id.given().is_none()),
        ];
        // A folder with no memory has nowhere to hand off to.
        let closure =
            |settings: Settings| if workspace.is_global() { Closure::Off } else { settings.closure };
        let settings =
            Settings::load(workspace).map(|settings| Settings { closure: closure(settings), ..settings });
        Self {
            workspace,
            host,
            event,
            payload,
            session: session.unwrap_or_else(|| UNKNOWN_SESSION.to_owned()),
            lacks: lacks.into_iter().find_map(|(what, is_lacking)| is_lacking.then_some(what)),
            tool: if is_tool { ToolUse::of(payload, host, cwd, workspace) } else { ToolUse::default() },
            settings: settings.clone().unwrap_or_default(),
            settings_trouble: settings.err(),
            service: OnceCell::new(),
        }
    }

    pub fn answer(&self) -> HookReply {
        // This comes first and needs no record, so that every copy and every retry of a call is denied.
        let unenforced = match self.denial() {
            Ok(None) => None,
            Ok(denial) => return HookReply { denial, ..HookReply::default() },
            Err(error) => {
                Some(error.reworded(|cause| format!("hard rules are not being enforced, since {cause}")))
            }
        };
        let arrival = self.arrival();
        let debt = (self.owes() && self.event == Event::PreToolUse).then(|| Call {
            key: arrival.key,
            host: self.host,
            session: self.session.clone(),
            files: self.tool.changed.clone(),
            at: Timestamp::now(),
        });
        let answered =
            match record(self.workspace, |transaction| self.enter(transaction, &arrival, debt.as_ref())) {
                Ok((_, (DeliveryKind::Duplicate, _))) => {
                    let remark = format!("Memcourt: ignored a duplicate delivery of {}.", self.event);
                    Ok(HookReply { remark: Some(remark), ..HookReply::default() })
                }
                Ok((_, (DeliveryKind::Faulty, _))) => Err(self.ambiguity()),
                Ok((sessions, (DeliveryKind::Delivered, is_due))) => match self.event {
                    Event::SessionStart | Event::SubagentStart => self.start(Ok(&sessions)),
                    Event::UserPromptSubmit => self.prompt(&sessions, is_due),
                    Event::PreToolUse | Event::PostToolUse => self.tool_call(&sessions, is_due, unenforced),
                    Event::Stop => self.stop(is_due),
                },
                Err(error) => self.without_record(error, debt),
            };
        answered.unwrap_or_else(|error| HookReply::unavailable(self.event, &with_commands(&error)))
    }

    fn denial(&self) -> Result<Option<String>> {
        let is_held_to_rules =
            self.event == Event::PreToolUse && (self.tool.command.is_some() || !self.tool.edits.is_empty());
        if is_held_to_rules {
            rules::denial(self.service()?, &self.tool, self.settings.budget)
        } else {
            Ok(None)
        }
    }

    fn owes(&self) -> bool {
        self.tool.can_write && self.settings.closure != Closure::Off
    }

    /// Whether this is the one of a call's events at which the host takes context.
    fn takes_tool_context(&self) -> bool {
        self.event == Event::PostToolUse || self.host.protocol().name_of(Event::PostToolUse).is_none()
    }

    fn arrival(&self) -> HookDelivery<'_> {
        let payload = self.payload;
        let in_turn = payload.turn().is_some();
        let (detail, more, is_unique) = match self.event {
            Event::SessionStart => (payload.source.0.as_str(), "", payload.source.0 == "startup"),
            Event::SubagentStart => ("", "", payload.agent_id.given().is_some()),
            Event::UserPromptSubmit => (payload.prompt.0.as_str(), "", in_turn),
            Event::PreToolUse | Event::PostToolUse => {
                (payload.tool_use_id.0.as_str(), payload.tool_input.map_or("", |raw| raw.get()), true)
            }
            Event::Stop => {
                let again = if payload.stop_hook_active == Some(true) { "again" } else { "" };
                (payload.last_assistant_message.0.as_str(), again, in_turn)
            }
        };
        let (turn, agent, tool) =
            (payload.turn().unwrap_or_default(), &payload.agent_id.0, &payload.tool_name.0);
        let key = key(&[self.event.as_str(), &self.session, turn, agent, tool, detail, more]);
        HookDelivery { host: self.host, session: &self.session, key, is_unique }
    }

    /// Records the delivery. Also says whether the event's one message is due: that the start was
    /// missed, the reminder, or the block.
    fn enter(
        &self,
        transaction: &SessionsTransaction,
        arrival: &HookDelivery,
        debt: Option<&Call>,
    ) -> rusqlite::Result<(DeliveryKind, bool)> {
        let fate = match self.lacks {
            Some(_) => DeliveryKind::Faulty,
            None if transaction.admit(arrival)? => DeliveryKind::Delivered,
            None => DeliveryKind::Duplicate,
        };
        transaction.count(self.host, self.event.as_str(), fate)?;
        // A call that cannot be told from its copies is counted each time, rather than missed.
        debt.filter(|_| fate != DeliveryKind::Duplicate)
            .map(|call| transaction.add_debt(call))
            .transpose()?;
        if fate != DeliveryKind::Delivered {
            return Ok((fate, false));
        }
        let (session, payload) = (self.session.as_str(), self.payload);
        let is_due = match self.event {
            Event::SessionStart => {
                transaction.prune()?;
                transaction.clear_given(self.listener())?;
                transaction.mark_capsule_given(session)?
            }
            Event::SubagentStart => false,
            Event::UserPromptSubmit => {
                transaction.count_prompt(session)?;
                transaction.mark_capsule_given(session)?
            }
            Event::PreToolUse | Event::PostToolUse => {
                if self.tool.closes && self.event == Event::PreToolUse {
                    transaction.announce(&self.tool.call, session)?;
                }
                self.owes()
                    && self.takes_tool_context()
                    && payload.agent_id.given().is_none()
                    && self.is_first_in_turn(transaction, "reminder")?
            }
            Event::Stop => {
                self.settings.closure == Closure::Block
                    && payload.stop_hook_active != Some(true)
                    && transaction.owed(session)? > 0
                    && self.is_first_in_turn(transaction, "block")?
            }
        };
        Ok((fate, is_due))
    }

    fn start(&self, sessions: Result<&Sessions>) -> Result<HookReply> {
        let (debts, budget) = (sessions.clone().and_then(Sessions::debts), self.settings.budget);
        let capsule =
            capsule::opening(self.service()?, debts, self.settings_trouble.clone(), budget)?.pack(budget);
        if let Ok(sessions) = sessions {
            // At worst an item is given twice.
            sessions.write(|transaction| transaction.give(self.listener(), &capsule.given)).ok();
        }
        let trouble = capsule.coverage.cause.as_deref().map(HookReply::failure).unwrap_or_default();
        let mut reply = HookReply { warning: trouble.warning, ..HookReply::saying(self.event, capsule.text) };
        let is_new_session = self.event == Event::SessionStart && self.payload.source.0 != "compact";
        reply.tell(self.event, self.host, capsule.for_person.filter(|_| is_new_session));
        Ok(reply)
    }

    fn prompt(&self, sessions: &Sessions, missed_start: bool) -> Result<HookReply> {
        let notice = missed_start.then(|| Capsule::unavailable(NO_START).text);
        let prompt = self.payload.prompt.given().map(typed_part).filter(|prompt| !prompt.is_empty());
        // What may never arrive is not noted as given.
        let unnoted =
            (!self.host.protocol().takes_context_at_prompt).then(Sessions::transient).transpose()?;
        let sessions = unnoted.as_ref().unwrap_or(sessions);
        self.recall(sessions, notice, |budget| match prompt {
            Some(prompt) => {
                let models = Models::installed(self.workspace.home().models())
                    .map(|models| models.until(Instant::now() + MODELS_START_WITHIN));
                // A model that does not load must not cost the recall by words.
                capsule::for_prompt(&self.open()?.with_models(models), prompt, budget)
                    .or_else(|_| capsule::for_prompt(self.service()?, prompt, budget))
            }
            None => Ok(Selection::default()),
        })
    }

    fn tool_call(&self, sessions: &Sessions, reminds: bool, trouble: Option<Error>) -> Result<HookReply> {
        let reminder = reminds.then(|| {
            format!("Memcourt: this call can change files. Before you finish, {}.", self.how_to_hand_off())
        });
        self.recall(sessions, reminder, |budget| {
            trouble.map_or(Ok(()), Err)?;
            if self.tool.files.is_empty() || !self.takes_tool_context() {
                return Ok(Selection::default());
            }
            let (view, files) = (self.service()?.view()?, &self.tool.files);
            capsule::for_scope(&view, &sessions.governing(&view, files, self.listener())?, files, budget)
        })
    }

    /// Blocks only when a handoff could be recorded, so that the agent is never asked for what cannot be done.
    fn stop(&self, blocks: bool) -> Result<HookReply> {
        if !blocks {
            return Ok(HookReply::default());
        }
        let writable = self.service().and_then(|service| service.check_writable());
        writable
            .map_err(|error| Error::failed(format!("this session's work has no handoff, and {error}")))?;
        let reason = format!(
            "{BLOCK} Now {}. Then give your final answer again in \
             full, because your next message replaces it.",
            self.how_to_hand_off()
        );
        Ok(HookReply { block: Some(reason), ..HookReply::default() })
    }

    /// Gives what `select` finds that the agent does not have yet, and then Memcourt's own `message`.
    fn recall(
        &self,
        sessions: &Sessions,
        message: Option<String>,
        select: impl FnOnce(usize) -> Result<Selection>,
    ) -> Result<HookReply> {
        let budget = self.settings.budget - message.as_ref().map_or(0, |message| message.len() + 1);
        let mut reply = match select(budget).and_then(|selection| self.give(sessions, selection, budget)) {
            Ok(text) => HookReply::saying(self.event, text),
            Err(error)
                if sessions
                    .write(|transaction| self.is_first_in_turn(transaction, "trouble"))
                    .unwrap_or(true) =>
            {
                HookReply::unavailable(self.event, &with_commands(&error))
            }
            Err(error) => HookReply { remark: Some(format!("Memcourt: {error}.")), ..HookReply::default() },
        };
        let said: Vec<&str> = reply.context().into_iter().chain(message.as_deref()).collect();
        reply.context = HookReply::saying(self.event, said.join("\n")).context;
        Ok(reply)
    }

    /// Choosing and noting are one transaction, so that calls which run at once give a card once.
    fn give(&self, sessions: &Sessions, mut selection: Selection, budget: usize) -> Result<String> {
        if selection.is_empty() {
            return Ok(String::new());
        }
        sessions.write(|transaction| {
            let mut had = Vec::new();
            for item in selection.items() {
                had.extend(transaction.was_given(self.listener(), &item.name)?.then(|| item.name.clone()));
            }
            selection.retain(|item| !had.contains(&item.name));
            if selection.is_empty() {
                return Ok(String::new());
            }
            let capsule = selection.pack(budget);
            transaction.give(self.listener(), &capsule.given).map(|()| capsule.text)
        })
    }

    /// With no record of sessions, a start is still answered, and debt is still kept. Where the record
    /// can never be written, cards are given without it, and so may be given twice.
    fn without_record(&self, error: Error, debt: Option<Call>) -> Result<HookReply> {
        let is_read_only = error.kind() == ErrorKind::ReadOnly;
        let is_lost = debt.is_some_and(|call| call.set_aside(self.workspace).is_err());
        let lost = is_lost.then(|| format!("{error}, so this call's debt was not recorded"));
        match (self.event, lost) {
            (Event::PreToolUse | Event::PostToolUse, lost) if is_read_only && self.lacks.is_none() => {
                let reply = self.tool_call(&Sessions::transient()?, false, None)?;
                Ok(HookReply {
                    warning: lost.and_then(|lost| HookReply::failure(&lost).warning).or(reply.warning),
                    ..reply
                })
            }
            (_, Some(lost)) => Err(Error::failed(lost)),
            _ if self.lacks.is_some() => Err(self.ambiguity()),
            (Event::SessionStart | Event::SubagentStart, _) => self.start(Err(error)),
            (Event::UserPromptSubmit, _) if is_read_only => self.prompt(&Sessions::transient()?, false),
            _ => Err(error),
        }
    }

    fn ambiguity(&self) -> Error {
        let what = self.lacks.unwrap_or_default();
        Error::invalid(format!("the delivery of {} is ambiguous: it names no {what}", self.event))
    }

    fn how_to_hand_off(&self) -> String {
        format!(
            "call Memcourt's `handoff` tool (or run `memcourt handoff TEXT --session {}`) with what was done, what is \
             next, and the changed files as evidence",
            self.session
        )
    }

    /// The context that is being added to. A subagent has its own.
    fn listener(&self) -> Key {
        key(&[&self.session, &self.payload.agent_id.0])
    }

    fn is_first_in_turn(&self, transaction: &SessionsTransaction, what: &str) -> rusqlite::Result<bool> {
        transaction.is_first_in_turn(what, &self.session, self.payload.turn())
    }

    fn service(&self) -> Result<&Service> {
        self.service.get_or_init(|| self.open()).as_ref().map_err(Clone::clone)
    }

    fn open(&self) -> Result<Service> {
        Service::open_with_patience(self.workspace, STORE_PATIENCE)?.with_global()
    }
}

/// Hosts also deliver as a prompt what no person typed: a task's result, a hook's context, and the reason for a block.
fn typed_part(prompt: &str) -> &str {
    let prompt = prompt.trim_start();
    let after_context =
        prompt.strip_prefix("<hook_context>").and_then(|rest| rest.rsplit_once("</hook_context>"));
    let prompt = after_context.map_or(prompt, |(_, rest)| rest.trim_start());
    if prompt.starts_with(NOTIFICATION) || prompt.starts_with(BLOCK) { "" } else { prompt }
}
