//! The throwaway memory that `demo --web` opens.

use memcourt_agent::HandOff;
use memcourt_core::{Actor, Door};
use memcourt_service::{Error, Home, Remember, Result, Service, Workspace, demo};
use tempfile::TempDir;

/// A question that the conflict below stops.
pub const CONTESTED_QUESTION: &str = "How large is the first print run?";

pub fn workspace() -> Result<(Workspace, TempDir)> {
    let scratch = tempfile::tempdir().map_err(Error::io("create a folder in", &std::env::temp_dir()))?;
    let folder = scratch.path().join("demo");
    let workspace = Workspace::init_in_new_folder(
        &Home::at(&scratch.path().join("data")),
        &folder,
        &Actor::person(Door::Library),
    )?;
    add_samples(&Service::open(&workspace)?)?;
    Ok((workspace, scratch))
}

/// The three stories, a conflict and an agent's proposal to review, and a handoff.
pub fn add_samples(service: &Service) -> Result<()> {
    for story in demo::stories()? {
        story.set_up(service)?;
    }
    let (person, agent) = (Actor::person(Door::Library), Actor::agent(Door::Mcp));
    for (actor, topic, text, why) in [
        (
            &person,
            "print-run",
            "The first print run is 2,000 copies.",
            "It is what the distributor will take.",
        ),
        (
            &person,
            "print-run",
            "The first print run is 3,500 copies.",
            "The unit cost falls by a fifth above 3,000.",
        ),
        (
            &person,
            "cover/finish",
            "The cover has a matte finish.",
            "Gloss showed fingerprints on the proofs.",
        ),
        (
            &agent,
            "cover/finish",
            "The cover has a gloss finish.",
            "The printer's new quote is lower for gloss.",
        ),
    ] {
        let mut card = Remember::new(text);
        (card.topic, card.why, card.replace) = (Some(topic.into()), Some(why.into()), !actor.is_person());
        service.call(actor, card)?;
    }
    let notes = HandOff {
        text: "Proofread chapters one to six, and queried two dates.".into(),
        next: vec!["Proofread chapter seven onwards.".into()],
        ..HandOff::default()
    };
    service.call(&agent, notes).map(drop)
}
