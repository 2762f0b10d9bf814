use std::path::Path;

use clap::Subcommand;
use memcourt_core::limits::POLICY_BYTES;
use memcourt_core::policy::{BUNDLED, Definition, Policy, Trial};
use memcourt_service::AppliedPolicy;
use memcourt_service::{
    ApplyPolicy, ComparePolicy, Error, PolicyHistory, PolicyRuling, PolicyView, Result, ShowPolicy,
};
use serde_json::{Value, json};

use super::{arguments, batch};
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Span, Tone};
use crate::render::{self, counted, short_hash, shortened};

/// See, try and change the rules that the guard applies to every write
#[derive(Subcommand)]
pub enum Command {
    /// Show the policy in force
    Show,
    /// Check a policy, run its examples, and put it in force
    #[command(
        after_help = "Examples:\n  memcourt policy apply policy.toml\n  memcourt policy apply strict --why \"Review all that agents write\""
    )]
    Apply {
        /// A TOML file, or a bundled policy: `strict` or `default`
        file: String,
        /// The reason for the change
        #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
        why: Option<String>,
    },
    /// Rule on JSON lines from standard input, changing nothing
    #[command(after_help = "\
Reads lines of {\"before\", \"requested\"}, with \"rules\" to use instead of the policy in force.

Example:
  echo '{\"before\": {\"discount\": 10}, \"requested\": {\"discount\": 50}}' | memcourt policy try")]
    Try,
    /// List the policies that have been in force
    History,
    /// Run past proposals under another policy, and list the rulings that would change
    #[command(after_help = "Example:\n  memcourt policy diff strict")]
    Diff {
        /// A TOML file, or a bundled policy
        file: String,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Show => show(context),
            Self::Apply { file, why } => apply(context, read(&file)?, why),
            Self::Try => try_lines(context),
            Self::History => history(context),
            Self::Diff { file } => diff(context, read(&file)?),
        }
    }
}

pub(super) fn read(name: &str) -> Result<Policy> {
    let source = match (Path::new(name).is_file(), Policy::bundled(name)) {
        (false, Some(bundled)) => bundled.to_owned(),
        (false, None) if !Path::new(name).exists() => {
            return Err(Error::invalid(format!(
                "there is no file {name}; name a TOML file, or one of: {}",
                BUNDLED.join(", ")
            )));
        }
        _ => arguments::text_file(Path::new(name), POLICY_BYTES)?,
    };
    Policy::parse(&source).map_err(|error| Error::invalid(format!("{name}: {error}")))
}

/// The JSON has the rules as data, so it leaves their TOML out.
fn described(policy: &PolicyView) -> Value {
    let mut value = json!(PolicyView { toml: String::new(), ..policy.clone() });
    value["rules"] = json!(policy.definition.rules);
    value
}

fn show(context: &Context) -> CommandResult {
    let service = context.service()?;
    let policy = context.call_on(&service, ShowPolicy {})?;
    service.note_shown_version(memcourt_service::Shown::Policy, &policy.version);
    context.out.show(&described(&policy), |page| {
        page.text(0, Tone::Faint, format_args!("# Policy {}", policy.version));
        match policy.toml.trim() {
            _ if policy.definition == Definition::default() => {
                page.text(0, Tone::Faint, "# No rules. The built-in protections always apply.")
            }
            toml => toml.lines().for_each(|line| page.command(0, line)),
        }
    })?;
    Ok(Exit::Done)
}

fn apply(context: &Context, policy: Policy, why: Option<String>) -> CommandResult {
    let AppliedPolicy { policy, event, refusal } = context.call(ApplyPolicy { policy, why, saw: None })?;
    if let Some(refusal) = &refusal {
        context.out.show(refusal, |page| {
            page.text(0, Tone::Bad, "Refused");
            render::event::stages(page, refusal);
            if let Some(marker) = context.agent_marker {
                page.gap();
                page.text(0, Tone::Plain, format_args!("This is an agent's shell ({marker} is set)."));
            }
        })?;
        return Ok(Exit::No);
    }
    let mut value = described(&policy);
    value["event"] = json!(event);
    let Definition { rules, examples, .. } = &policy.definition;
    context.out.show(&value, |page| {
        let contents = format!(
            "policy {}, with {}; {} passed.",
            short_hash(&policy.version),
            counted(rules.len(), "rule"),
            counted(examples.len(), "example")
        );
        page.line(
            0,
            [
                Tone::Good.of(if event.is_some() { "In force: " } else { "Already in force: " }),
                Tone::Plain.of(contents),
            ],
        );
    })?;
    Ok(Exit::Done)
}

fn try_lines(context: &Context) -> CommandResult {
    // Lines that bring their own rules need no memory.
    let service = std::cell::LazyCell::new(|| context.service());
    batch::each_line(context, |line| {
        let trial: Trial = serde_json::from_str(line).map_err(|error| {
            Error::invalid(format!("the line is not {{\"before\", \"requested\"}} as JSON: {error}"))
        })?;
        trial.rule(|| service.as_ref().map_err(Error::clone)?.policy())
    })
}

fn history(context: &Context) -> CommandResult {
    let versions = context.call(PolicyHistory {})?.policies;
    context.out.show(&json!({ "policies": versions }), |page| {
        if versions.is_empty() {
            page.text(0, Tone::Plain, "No policy has been applied. The built-in protections always apply.");
        }
        for version in &versions {
            let facts = format!(
                "{} · {} · event {}",
                render::moment(version.recorded),
                counted(version.rules, "rule"),
                version.event
            );
            let why = version.reason.as_ref().map(|why| Tone::Plain.of(format_args!("\n{why}")));
            page.hanging(
                0,
                Tone::Code.of(format_args!("{}  ", short_hash(&version.version))),
                [Tone::Faint.of(facts)].into_iter().chain(why),
            );
        }
    })?;
    Ok(Exit::Done)
}

fn diff(context: &Context, policy: Policy) -> CommandResult {
    let diff = context.call(ComparePolicy { policy })?;
    context.out.show(&diff, |page: &mut Page| {
        page.text(
            0,
            Tone::Strong,
            format_args!(
                "Of {}, {} would be ruled differently.",
                counted(diff.proposals, "past proposal"),
                diff.changed.len()
            ),
        );
        for change in &diff.changed {
            page.gap();
            page.line(
                0,
                [
                    Tone::Strong.of(change.act),
                    Tone::Code.of(format_args!(" {}  ", change.card)),
                    Tone::Plain.of(shortened(&change.label, 80)),
                ],
            );
            page.labelled(2, "Was", ruled(&change.was));
            page.labelled(2, "Would be", ruled(&change.would_be));
        }
    })?;
    Ok(Exit::Done)
}

fn ruled(ruling: &PolicyRuling) -> [Span; 2] {
    let rule = ruling.rule.as_ref().map(|rule| format!(" by rule {rule}")).unwrap_or_default();
    let fields: String = ruling.after.iter().map(|(name, value)| format!(", {name} = {value}")).collect();
    let detail =
        format!("{rule}{}{}", if ruling.review { ", held for review" } else { "" }, shortened(&fields, 200));
    [ruling.verdict.map_or_else(|| Tone::Bad.of("invalid"), render::event::verdict), Tone::Plain.of(detail)]
}
