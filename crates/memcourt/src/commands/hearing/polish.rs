//! `ask --polish`.

use memcourt_core::resolve::{Packet, Status};
use memcourt_hearing::{Model, Polish};
use memcourt_service::Result;
use serde::Serialize;

use super::print_notice;
use crate::page::{Page, Tone};
use crate::render::counted;

/// A packet, and what became of any request to polish its answer.
#[derive(Serialize)]
pub struct Polished {
    #[serde(flatten)]
    pub packet: Packet,
    #[serde(skip_serializing_if = "Option::is_none")]
    polish: Option<Polish>,
}

impl Polished {
    pub fn new(mut packet: Packet, question: &str, is_wanted: bool) -> Result<Self> {
        let model = if is_wanted && packet.status == Status::Answered { Model::from_env()? } else { None };
        if let Some(model) = &model {
            let cards = counted(packet.selected.len(), "selected card");
            print_notice(format_args!("Sending to {}: the question and {cards}.", model.describe()));
        }
        let polish = is_wanted.then(|| memcourt_hearing::polish(&mut packet, question, model.as_ref()));
        Ok(Self { packet, polish })
    }

    /// Goes above the cards, which are always shown in their own words.
    pub fn lead(&self, page: &mut Page) {
        let Some(polish) = &self.polish else { return };
        if polish.used {
            page.text(0, Tone::Strong, &self.packet.answer);
        }
        page.text(0, Tone::Faint, &polish.note);
        page.gap();
    }
}
