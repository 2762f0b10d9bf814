use clap::Args;
use memcourt_agent::demo as continuity;
use memcourt_service::demo::{self, Outcome as Shown, Story};
use memcourt_service::{Error, Service};
use serde::Serialize;

use super::agent::handoff;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::{Page, Tone};
use crate::render;

/// Watch short stories run through the real engine, in a throwaway memory
#[derive(Args)]
#[command(
    after_help = "Examples:\n  memcourt demo\n  memcourt demo continuity\n  memcourt demo --web --open"
)]
pub struct Demo {
    /// prices, revision, metaphor or continuity [default: all four]
    name: Option<String>,
    #[command(flatten)]
    pages: super::server::WebDemo,
}

#[derive(Serialize)]
struct Played {
    name: String,
    title: String,
    setting: String,
    scenes: Scenes,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Scenes {
    Decisions(Vec<demo::Scene>),
    Sessions(Vec<continuity::Scene>),
}

impl Demo {
    pub fn run(self, context: &Context) -> CommandResult {
        if self.pages.web {
            return self.pages.run(context);
        }
        let stories = demo::stories()?;
        let is_wanted = |story: &str| self.name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(story));
        let mut played = stories
            .iter()
            .filter(|story| is_wanted(&story.name))
            .map(play)
            .collect::<CommandResult<Vec<_>>>()?;
        played.extend(is_wanted(continuity::NAME).then(play_continuity).transpose()?);
        if played.is_empty() {
            let names: Vec<&str> =
                stories.iter().map(|story| story.name.as_str()).chain([continuity::NAME]).collect();
            return Err(Error::invalid(format!(
                "there is no demo `{}`; choose one of: {}",
                self.name.unwrap_or_default(),
                names.join(", ")
            ))
            .into());
        }
        context.out.show(&serde_json::json!({ "stories": played }), |page| {
            played.iter().for_each(|story| tell(page, story))
        })?;
        Ok(Exit::Done)
    }
}

fn play(story: &Story) -> CommandResult<Played> {
    let scenes = Scenes::Decisions(story.play(&Service::transient(None)?)?);
    Ok(Played {
        name: story.name.clone(),
        title: story.title.clone(),
        setting: story.setting.clone(),
        scenes,
    })
}

fn play_continuity() -> CommandResult<Played> {
    let scratch = tempfile::tempdir().map_err(Error::io("create a folder in", &std::env::temp_dir()))?;
    let scenes = Scenes::Sessions(continuity::play(scratch.path())?);
    let [name, title, setting] =
        [continuity::NAME, continuity::TITLE, continuity::SETTING].map(str::to_owned);
    Ok(Played { name, title, setting, scenes })
}

fn tell(page: &mut Page, story: &Played) {
    page.heading(format_args!("━━ {} ━━", story.title));
    page.text(0, Tone::Plain, &story.setting);
    match &story.scenes {
        Scenes::Decisions(scenes) => scenes.iter().for_each(|scene| {
            introduce(page, &scene.narration, &scene.command);
            match &scene.outcome {
                Shown::Packet(packet) => render::packet::packet(page, packet),
                Shown::Ruling(ruling) => render::event::ruling(page, ruling),
            }
        }),
        Scenes::Sessions(scenes) => scenes.iter().for_each(|scene| {
            introduce(page, scene.narration, &scene.command);
            match &scene.outcome {
                continuity::Outcome::Context(text) => page.text(2, Tone::Plain, text),
                continuity::Outcome::Handoff(handed) => handoff::receipt(page, handed),
            }
        }),
    }
}

fn introduce(page: &mut Page, narration: &str, command: &str) {
    page.gap();
    page.hanging(0, Tone::Faint.of("# "), [Tone::Faint.of(narration)]);
    page.command(0, format_args!("$ {command}"));
    page.gap();
}
