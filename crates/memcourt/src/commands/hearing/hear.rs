use std::path::{Path, PathBuf};

use clap::Args;
use memcourt_core::ledger::Signer;
use memcourt_core::limits::CASE_BYTES;
use memcourt_hearing::{Case, Hearing, Mode, Model, Status, is_audit, read_audit};
use memcourt_service::{Error, ErrorKind, Home, Result, Service, files, keys};
use serde_json::json;

use super::print_notice;
use crate::commands::arguments::text_file;
use crate::context::Context;
use crate::failure::{CommandResult, Exit, print_error};
use crate::render::{self, counted};

/// Have a language model look into a dispute and recommend a ruling
#[derive(Args)]
#[command(after_help = "\
A model is reached through OPENAI_API_KEY and OPENAI_BASE_URL. With no usable key, a bundled case is replayed.
Exits with 3 when a limit stops the hearing, and with 1 when the model fails.

Examples:
  memcourt hear lifeboat --output audit.json
  memcourt hear --topic price/paperback
  memcourt hear audit.json --policy stricter.toml")]
pub struct Hear {
    /// A bundled case, a case file, a saved audit, or a card's ID [default: list the bundled cases]
    #[arg(conflicts_with = "topic")]
    case: Option<String>,
    /// Hear the cards on this topic
    #[arg(long)]
    topic: Option<String>,
    /// Run the recorded actions through the guard, and call no model
    #[arg(long, requires = "case")]
    replay: bool,
    /// Rule under this policy's rules in place of the case's own
    #[arg(long, value_name = "FILE", requires = "case")]
    policy: Option<String>,
    /// The model to call [default: OPENAI_MODEL, or gpt-5.6]
    #[arg(long, value_name = "NAME", conflicts_with = "replay")]
    model: Option<String>,
    /// Save the signed audit here
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// A case, and where it came from.
enum CaseSource {
    Case(Case),
    Saved(Case),
    OnMemory(Case, Box<Service>),
}

impl Hear {
    pub fn run(self, context: &Context) -> CommandResult {
        let matter = match (&self.case, &self.topic) {
            (Some(name), _) => find(context, name)?,
            (None, Some(topic)) => {
                let service = context.service()?;
                CaseSource::OnMemory(Case::of_topic(&service, topic)?, service.into())
            }
            (None, None) => return list_bundled(context),
        };
        let (mut case, service, is_replay) = match matter {
            CaseSource::Case(case) => (case, None, self.replay),
            CaseSource::Saved(case) => (case, None, true),
            CaseSource::OnMemory(case, service) => (case, Some(*service), self.replay),
        };
        if let Some(name) = &self.policy {
            if service.is_some() {
                let next = "save its audit with --output, and replay that with --policy";
                return Err(Error::invalid(format!(
                    "a hearing on a memory is under that memory's policy; {next}"
                ))
                .into());
            }
            case = case.under(&crate::commands::policy::read(name)?)?;
        }
        let model =
            if is_replay { None } else { Model::from_env()?.map(|model| model.named(self.model.as_deref())) };
        let mut hearing =
            if is_replay { Hearing::replay(case)? } else { Hearing::open(case, model.as_ref())? };
        // Found out now, and not after the model has been paid.
        self.output.as_deref().map(check_output).transpose()?;
        let signer = (context.out.json || self.output.is_some()).then(signer).transpose()?;

        if let Some(model) = &model {
            print_notice(disclosure(&hearing.case, model));
        }
        run_turns(context, &mut hearing, model.as_ref(), service.as_ref())?;

        let audit = signer.map(|signer| hearing.audit(&signer)).transpose()?;
        if let Some((path, audit)) = self.output.as_ref().zip(audit.as_ref()) {
            let content = format!("{}\n", audit.to_json()).into_bytes();
            service.as_ref().map_or_else(
                || files::replace(path, &content),
                |service| service.save_audit(path, &content),
            )?;
        }
        context.out.show(&audit, |page| render::hearing::ending(page, &hearing, self.output.as_deref()))?;
        hearing.error.iter().for_each(|failure| print_error(&failure.message));
        Ok(match hearing.status {
            Status::Finalized | Status::Referred => Exit::Done,
            Status::Failed => Exit::Failed,
            _ => Exit::No,
        })
    }
}

/// Runs the hearing to its end, showing each turn as it is taken.
fn run_turns(
    context: &Context,
    hearing: &mut Hearing,
    model: Option<&Model>,
    service: Option<&Service>,
) -> CommandResult<()> {
    while hearing.is_open() {
        let waiting =
            (hearing.mode == Mode::Live).then(|| context.out.progress("{spinner} Waiting for the model"));
        let event = hearing.step(model, service)?.cloned();
        drop(waiting);
        // The heading waits for the first turn, which settles whether this is a replay.
        if let Some(event) = event.filter(|_| !context.out.json) {
            context.out.page(|page| render::hearing::turn(page, hearing, &event))?;
        }
    }
    Ok(())
}

fn find(context: &Context, name: &str) -> Result<CaseSource> {
    let path = Path::new(name);
    if Case::bundled_names().contains(&name) {
        return Case::bundled(name).map(CaseSource::Case);
    }
    if is_audit(path) {
        return Ok(CaseSource::Saved(read_audit(path)?.into_case()));
    }
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let mut unknown = String::new();
    if !is_toml {
        // An imported card goes by its file's path.
        match context
            .service()
            .and_then(|service| Ok(CaseSource::OnMemory(Case::of_card(&service, name)?, service.into())))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => unknown = format!(", and {error}"),
            Err(error) if error.kind() == ErrorKind::NoMemory => {}
            found => return found,
        }
    }
    if !is_toml && !path.exists() {
        let known = Case::bundled_names().join(", ");
        let problem = format!("`{name}` is neither a file nor a bundled case ({known}){unknown}");
        return Err(Error::new(ErrorKind::NotFound, problem));
    }
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    Case::parse(&file_name, &text_file(path, CASE_BYTES)?).map(CaseSource::Case)
}

fn check_output(path: &Path) -> Result<()> {
    Home::from_env().ok().map(|home| home.destination(path)).transpose()?;
    let problem = match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        _ if path.is_dir() => "it is a folder; name a file",
        Some(folder) if !folder.is_dir() => "its folder does not exist; create it first",
        _ if path.metadata().is_ok_and(|file| file.len() > 0) && !is_audit(path) => {
            "it holds something other than an audit; name another file"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("cannot write {}: {problem}", path.display())))
}

/// The user's key. Where none can be kept, one that lasts for this audit alone.
fn signer() -> Result<Signer> {
    let key = Home::from_env().and_then(|home| {
        files::create_private_folder(home.folder())?;
        keys::create(&home.signing_key()).map(|_| home.signing_key())
    });
    key.map_or_else(
        |error| {
            print_notice(format_args!("The audit is signed with a one-off key, which is not kept: {error}."));
            Ok(Signer::from_secret(&keys::random()?))
        },
        |path| keys::load(&path),
    )
}

fn disclosure(case: &Case, model: &Model) -> String {
    let what = if case.is_on_memory() {
        let ids: Vec<&str> = case.records.iter().map(|record| record.id.as_str()).collect();
        format!(
            "a summary of {} ({}), and, for each that it inspects, the card, its history and the passages that it cites",
            counted(ids.len(), "card"),
            ids.join(", ")
        )
    } else {
        format!("the case {}: its brief, its state and its records", case.name)
    };
    format!("Sending to {}: {what}. Credentials are redacted.", model.describe())
}

fn list_bundled(context: &Context) -> CommandResult {
    let cases = Case::bundled_names().into_iter().map(Case::bundled).collect::<Result<Vec<_>>>()?;
    let listed: Vec<_> = cases
        .iter()
        .map(|case| json!({ "name": case.name, "title": case.title, "brief": case.brief }))
        .collect();
    context.out.show(&json!({ "cases": listed }), |page| render::hearing::cases(page, &cases))?;
    Ok(Exit::Done)
}
