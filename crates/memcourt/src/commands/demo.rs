use clap::Args;
use memcourt_memory::demo::{self, Outcome as Shown, Scene, Story};
use memcourt_memory::{Error, Memory};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::{Page, Tone};
use crate::render;

/// Watch short stories run through the real engine, in a throwaway memory
#[derive(Args)]
#[command(after_help = "Examples:\n  memcourt demo\n  memcourt demo metaphor")]
pub struct Demo {
    /// prices, revision or metaphor [default: all three]
    name: Option<String>,
}

#[derive(Serialize)]
struct Played {
    name: String,
    title: String,
    setting: String,
    scenes: Vec<Scene>,
}

impl Demo {
    pub fn run(self, context: &Context) -> Outcome {
        let mut stories = demo::stories()?;
        let names: Vec<String> = stories.iter().map(|story| story.name.clone()).collect();
        stories.retain(|story| self.name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&story.name)));
        if stories.is_empty() {
            return Err(Error::invalid(format!(
                "there is no demo `{}`; choose one of: {}",
                self.name.unwrap_or_default(),
                names.join(", ")
            ))
            .into());
        }
        let played = stories.into_iter().map(play).collect::<Outcome<Vec<_>>>()?;
        context.out.show(&serde_json::json!({ "stories": played }), |page| {
            played.iter().for_each(|story| tell(page, story))
        })?;
        Ok(Exit::Done)
    }
}

fn play(story: Story) -> Outcome<Played> {
    let scenes = story.play(&Memory::transient(None)?)?;
    Ok(Played { name: story.name, title: story.title, setting: story.setting, scenes })
}

fn tell(page: &mut Page, story: &Played) {
    page.heading(format_args!("━━ {} ━━", story.title));
    page.text(0, Tone::Plain, &story.setting);
    for scene in &story.scenes {
        page.gap();
        page.hanging(0, Tone::Faint.of("# "), [Tone::Faint.of(&scene.narration)]);
        page.command(0, format_args!("$ {}", scene.command));
        page.gap();
        match &scene.outcome {
            Shown::Packet(packet) => render::packet::packet(page, packet),
            Shown::Ruling(ruling) => render::event::ruling(page, ruling),
        }
    }
}
