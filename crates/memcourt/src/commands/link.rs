use clap::Args;
use memcourt_core::LinkType;
use memcourt_service::ChangeLinks;

use super::ruling::submit;
use crate::context::Context;
use crate::failure::CommandResult;

/// Say how one card relates to others; `supersedes` or `compatible` settles a conflict
#[derive(Args)]
#[command(after_help = "\
Examples:
  memcourt link k3x9 supersedes p7mw --why \"The later price is the right one\"
  memcourt link k3x9 compatible p7mw --why \"One is for staging\"
  memcourt link k3x9 governed_by t2hd --why \"It follows from this principle\"")]
pub struct Link {
    /// The card's ID, the start of it, or its key
    id: String,
    /// supersedes, amends, governed_by, alternative_to, derived_from, conflicts_with or compatible
    #[arg(value_name = "TYPE")]
    kind: LinkType,
    /// The cards that it links to
    #[arg(required = true, value_name = "OTHER")]
    others: Vec<String>,
    /// The reason, which is kept in its history
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: String,
    /// Take the link away
    #[arg(long)]
    remove: bool,
}

impl Link {
    pub fn run(self, context: &Context) -> CommandResult {
        let request = ChangeLinks::new(self.id, self.kind, self.others, self.why);
        submit(context, ChangeLinks { remove: self.remove, ..request })
    }
}
