//! The case file, and finding the line of each fault in it.

use std::collections::{BTreeMap, BTreeSet};

use memcourt_core::limits::CASE_BYTES;
use memcourt_core::policy::{Declaration, Definition, Policy, Rule};
use memcourt_core::{FieldValue, Fields};
use memcourt_service::{Error, Result};
use serde::Deserialize;
use toml::Spanned;

use super::{Case, Record, Script};
use crate::MOST_CALLS;
use crate::reply::{Reply, Request, Setting, redact_value, redacted, unknown};

/// Records and fields, each. Their names go into a schema, whose size providers limit.
const MOST_ITEMS: usize = 100;
const MOST_NAME_BYTES: usize = 80;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    title: String,
    brief: String,
    fields: BTreeMap<String, Spanned<Declaration>>,
    #[serde(default)]
    state: BTreeMap<String, Spanned<FieldValue>>,
    #[serde(alias = "records")]
    record: Vec<Spanned<Record>>,
    #[serde(default, alias = "rules")]
    rule: Vec<Spanned<Rule>>,
    #[serde(default)]
    replay: Vec<Spanned<Scripted>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scripted {
    rationale: String,
    inspect: Option<String>,
    propose: Option<Fields>,
    finalize: Option<String>,
}

/// A problem, and the byte at which it lies.
struct CaseFault(Option<usize>, String);

fn at<T>(item: &Spanned<T>, problem: impl Into<String>) -> CaseFault {
    CaseFault(Some(item.span().start), problem.into())
}

impl Case {
    /// Reads a case file. `name` is what messages and the audit call it.
    pub fn parse(name: &str, source: &str) -> Result<Self> {
        let name = redacted(name);
        read(&name, source).map_err(|CaseFault(offset, problem)| {
            let line = offset.and_then(|offset| source.get(..offset)).map(|text| text.split('\n').count());
            let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
            Error::invalid(redacted(&format!("{name}{place}: {}", problem.trim())))
        })
    }
}

fn read(name: &str, source: &str) -> Result<Case, CaseFault> {
    if source.len() > CASE_BYTES {
        return Err(CaseFault(None, "it is over 1 MiB, which is the limit for a case; shorten it".into()));
    }
    let file: CaseFile = toml::from_str(source).map_err(|error| {
        let problem = error.message().replace("unknown field", "unknown key");
        let problem = problem.replace("missing field", "missing key");
        CaseFault(error.span().map(|span| span.start), format!("{problem}. A case is a TOML file"))
    })?;
    for (what, count) in [("fields", file.fields.len()), ("records", file.record.len())] {
        if !(1..=MOST_ITEMS).contains(&count) {
            return Err(CaseFault(None, format!("it has {count} {what}; give between 1 and {MOST_ITEMS}")));
        }
    }
    let policy = file.policy()?;
    let case = Case {
        name: name.to_owned(),
        title: redacted(file.title.trim()),
        brief: redacted(file.brief.trim()),
        records: file.records()?,
        opening: file.opening(&policy)?,
        policy: policy.definition().clone(),
        cards: Vec::new(),
        script: file.script(name)?,
    };
    if let Some((index, problem)) = case.unguarded_rule() {
        return Err(CaseFault(file.rule.get(index).map(|rule| rule.span().start), problem));
    }
    crate::ruling::check(&case).map_err(|error| CaseFault(None, error.to_string()))?;
    Ok(case)
}

impl CaseFile {
    fn policy(&self) -> Result<Policy, CaseFault> {
        let policy = |fields: &BTreeMap<String, Declaration>, rules: &[Spanned<Rule>]| {
            Policy::from_definition(Definition {
                rules: rules.iter().map(|rule| rule.get_ref().clone()).collect(),
                fields: fields.clone(),
                only_declared_fields: true,
                examples: Vec::new(),
            })
        };
        let mut fields = BTreeMap::new();
        for (name, field) in &self.fields {
            usable_name("field name", name).map_err(|problem| at(field, problem))?;
            let mut alone = BTreeMap::from([(name.clone(), field.get_ref().clone())]);
            policy(&alone, &[]).map_err(|error| at(field, error.message))?;
            fields.append(&mut alone);
        }
        policy(&fields, &self.rule).map_err(|error| {
            let fails_alike = |rule: &&Spanned<Rule>| {
                policy(&fields, std::slice::from_ref(*rule)).is_err_and(|alone| alone == error)
            };
            CaseFault(self.rule.iter().find(fails_alike).map(|rule| rule.span().start), error.message)
        })
    }

    fn opening(&self, policy: &Policy) -> Result<Fields, CaseFault> {
        let mut opening = Fields::new();
        for (name, written) in &self.state {
            let mut value = written.get_ref().clone().normalized();
            redact_value(name, &mut value);
            let mut alone = Fields::from([(name.clone(), value)]);
            policy.validate(&alone).map_err(|problem| at(written, problem))?;
            opening.append(&mut alone);
        }
        Ok(opening)
    }

    fn records(&self) -> Result<Vec<Record>, CaseFault> {
        let mut seen = BTreeSet::new();
        let records = self.record.iter().map(|written| {
            let Record { id, summary, text } = written.get_ref();
            usable_name("record ID", id).map_err(|problem| at(written, problem))?;
            if !seen.insert(id) {
                return Err(at(written, format!("two records have the ID `{id}`; rename one")));
            }
            Ok(Record { id: id.clone(), summary: redacted(summary.trim()), text: redacted(text.trim()) })
        });
        records.collect()
    }

    fn script(&self, name: &str) -> Result<Option<Script>, CaseFault> {
        if let Some(extra) = self.replay.get(MOST_CALLS) {
            return Err(at(extra, format!("a hearing has at most {MOST_CALLS} turns; shorten the replay")));
        }
        let ids: Vec<&String> = self.record.iter().map(|record| &record.get_ref().id).collect();
        let replies = self.replay.iter().map(|written| {
            let Scripted { rationale, inspect, propose, finalize } = written.get_ref();
            let action = match (inspect.clone(), propose.clone(), finalize.as_deref()) {
                (Some(record), None, None) if !ids.contains(&&record) => {
                    return Err(at(written, unknown("record", &record, &ids)));
                }
                (Some(record), None, None) => Request::Inspect { record },
                (None, Some(fields), None) => Request::Propose {
                    changes: fields.into_iter().map(|(field, value)| Setting { field, value }).collect(),
                },
                (None, None, Some(finding)) => Request::Finalize { finding: finding.trim().to_owned() },
                _ => return Err(at(written, "give exactly one of `inspect`, `propose` and `finalize`")),
            };
            Ok(Reply::for_the_record(&Reply { rationale: rationale.trim().to_owned(), action }.to_json()))
        });
        let replies = replies.collect::<Result<Vec<_>, _>>()?;
        let provenance = format!(
            "These actions are the script in the case file {name}. No model was called. \
             Validation and the guard ran on them afresh."
        );
        Ok((!replies.is_empty()).then_some(Script { replies, provenance, is_fallback: false }))
    }
}

fn usable_name(what: &str, name: &str) -> Result<(), String> {
    let is_usable = !name.trim().is_empty()
        && name.len() <= MOST_NAME_BYTES
        && !name.contains(|c: char| c.is_control() || c == '"')
        && redacted(name) == name;
    match is_usable {
        true => Ok(()),
        false => Err(format!(
            "this is not a usable {what}; give 1 to {MOST_NAME_BYTES} bytes, with no quotes or credentials"
        )),
    }
}
