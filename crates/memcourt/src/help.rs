//! The two overviews of the commands: one screen for `-h`, and all of them under headings for `--help`.

use clap::builder::styling::Style;
use clap::{Command, CommandFactory};

use crate::cli::Cli;

const WIDTH: usize = 80;
const NAME_WIDTH: usize = 13;

const EVERYDAY: [(&str, &str); 8] = [
    ("init", "Create a memory for this folder"),
    ("remember", "Save a decision, with its reason"),
    ("ask", "Find out what holds now, who decided it and why"),
    ("import", "Bring in decision records, notes or a spreadsheet"),
    ("review", "Settle what is waiting for you"),
    ("undo", "Take back your last change"),
    ("open", "Use all of this in your browser"),
    ("install", "Connect a coding agent"),
];

const GROUPS: [(&str, &str); 10] = [
    ("Read", "search list show why status"),
    ("Change", "amend adopt reject reopen retire link forget"),
    ("Files", "check affirm export"),
    ("Agents", "handoff checkpoint capsule debt config doctor uninstall hook mcp"),
    ("Models", "model extract hear"),
    ("Teams", "serve token remote sync claim team key"),
    ("What-ifs", "branch diff merge"),
    ("Rules", "policy retention"),
    ("Ledger", "log verify rebuild backup restore"),
    ("Other", "demo workspaces attach completions help"),
];

/// The program's commands, with the overviews in place of clap's single list.
pub fn command() -> Command {
    let command = Cli::command();
    let everyday = section("Everyday", EVERYDAY.map(|(name, about)| (name, about.to_owned())));
    let short =
        everyday + &section("More commands", GROUPS.map(|(group, names)| (group, names.replace(' ', ", "))));
    let long = all(&command);
    let heading = Style::new().bold().underline();
    command
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{{before-help}}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
        ))
        .before_help(short.trim_end().to_owned())
        .before_long_help(long.trim_end().to_owned())
}

fn all(command: &Command) -> String {
    let described = |name| {
        let about = command.find_subcommand(name).and_then(Command::get_about);
        (name, about.map_or("Print this, or the help of one command".into(), ToString::to_string))
    };
    let groups = GROUPS.map(|(group, names)| section(group, names.split(' ').map(described)));
    section("Everyday", EVERYDAY.map(|(name, _)| described(name))) + &groups.concat()
}

fn section(heading: &str, entries: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let bold = Style::new().bold();
    let mut text = format!("{}{heading}:{bold:#}\n", bold.underline());
    for (name, about) in entries {
        let lines = textwrap::wrap(&about, WIDTH - NAME_WIDTH - 2).join(&format!("\n  {:NAME_WIDTH$}", ""));
        text += &format!("  {bold}{name:NAME_WIDTH$}{bold:#}{lines}\n");
    }
    text + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_under_one_heading() {
        let mut command = Cli::command();
        command.build();
        let mut names = Vec::from_iter(command.get_subcommands().map(Command::get_name));
        let grouped = GROUPS.iter().flat_map(|(_, names)| names.split(' '));
        let mut listed = Vec::from_iter(EVERYDAY.iter().map(|(name, _)| *name).chain(grouped));
        names.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, names);
    }
}
