//! The commands and flags, as the help gives them, and the reference that is made from it.

use std::sync::LazyLock;

use super::snapshot::{self, HOW_TO_RECORD, Surface};
use crate::support::Project;

const INTRODUCTION: &str = "\
# Command reference

This page is the text of `memcourt --help` and of each command's `-h`. Every command takes `--json` and `--help`, which are
listed once. So are these two, where a command says that it takes them:

| Option | Meaning |
|---|---|
";
const GLOBAL: [&str; 2] = ["--json", "-h, --help"];
const SHARED: [&str; 2] = ["--branch <NAME>", "--private"];

struct Help {
    /// Such as `memcourt token create`.
    command: String,
    /// Each command, argument and option is on one line.
    text: String,
}

static HELP: LazyLock<Vec<Help>> = LazyLock::new(|| read(&Project::bare(), &[]));

fn read(project: &Project, words: &[&str]) -> Vec<Help> {
    let flag = if words.is_empty() { "--help" } else { "-h" };
    let text = unwrapped(&project.run(&[words, &[flag]].concat()).exits(0).stdout);
    let lines = text.lines().skip_while(|line| !["Commands:", "Everyday:"].contains(line));
    let listed = lines.take_while(|line| !["Options:", "Arguments:"].contains(line)).filter_map(entry);
    let below: Vec<Help> = listed
        .filter(|(name, _)| *name != "help")
        .flat_map(|(name, _)| read(project, &[words, &[name]].concat()))
        .collect();
    let command = [&["memcourt"], words].concat().join(" ");
    [Help { command, text }].into_iter().chain(below).collect()
}

/// Joins the lines of each description, which are indented further than any name.
fn unwrapped(help: &str) -> String {
    help.lines().fold(String::new(), |text, line| match line.strip_prefix("       ") {
        // `--help` starts an option's description on the line below its name.
        Some(more) if text.lines().last().and_then(entry).is_some_and(|(_, about)| about.is_empty()) => {
            format!("{}  {}\n", text.trim_end(), more.trim())
        }
        Some(more) => format!("{} {}\n", text.trim_end(), more.trim()),
        None => format!("{text}{}\n", line.trim_end()),
    })
}

/// An indented line's name and description.
fn entry(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix("  ")?.trim();
    Some(line.split_once("  ").map_or((line, ""), |(name, about)| (name, about.trim())))
}

impl Help {
    fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.lines().filter_map(entry).filter(|(name, _)| name.starts_with(['-', '<', '[']))
    }

    fn section(&self) -> String {
        let is_top = self.command == "memcourt";
        let is_listed_once =
            |name| SHARED.contains(&name) || name == "help" || (GLOBAL.contains(&name) && !is_top);
        let kept =
            self.text.lines().filter(|line| !entry(line).is_some_and(|(name, _)| is_listed_once(name)));
        let kept = kept.collect::<Vec<_>>().join("\n");
        let (about, rest) = kept.split_once("\n\n").unwrap();
        let blocks: Vec<&str> =
            rest.split("\n\n").map(str::trim_end).filter(|block| *block != "Options:").collect();
        let shared = self.parameters().filter(|(name, _)| SHARED.contains(name));
        let shared: Vec<String> = shared.map(|(name, _)| format!("`{name}`")).collect();
        let takes =
            if shared.is_empty() { String::new() } else { format!(" Takes {}.", shared.join(" and ")) };
        format!(
            "\n## {}\n\n{}.{takes}\n\n```text\n{}\n```\n",
            self.command,
            about.replace('\n', " "),
            blocks.join("\n")
        )
    }
}

#[test]
fn no_command_flag_or_value_is_removed() {
    let mut surface = Surface::new();
    for help in HELP.iter() {
        surface.insert(help.command.clone());
        for (name, about) in help.parameters().filter(|(name, _)| !GLOBAL.contains(name)) {
            // What a value is called in the help is not promised; that there is one is.
            let (flags, value) = name.split_once(" <").map_or((name, ""), |(flags, _)| (flags, " VALUE"));
            let flags: Vec<&str> = if name.starts_with('-') { flags.split(", ").collect() } else { vec![] };
            surface.extend(flags.iter().map(|flag| format!("{} {flag}{value}", help.command)));
            let choices = about.split_once("[possible values: ").and_then(|(_, rest)| rest.split_once(']'));
            let before = [&[help.command.as_str()], flags.last().copied().as_slice()].concat().join(" ");
            let choices = choices.into_iter().flat_map(|(choices, _)| choices.split(", "));
            surface.extend(choices.map(|choice| format!("{before} {choice}")));
        }
    }
    snapshot::check("cli", &surface);
}

#[test]
fn the_reference_is_the_help() {
    let about = |option| HELP.iter().flat_map(Help::parameters).find(|(name, _)| *name == option).unwrap().1;
    let shared = SHARED.map(|option| format!("| `{option}` | {} |\n", about(option))).concat();
    let reference = format!("{INTRODUCTION}{shared}{}", HELP.iter().map(Help::section).collect::<String>());
    let path = snapshot::path("../../../../docs/cli.md");
    if snapshot::is_recording() {
        std::fs::write(&path, &reference).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == reference;
    assert!(is_current, "docs/cli.md differs from the help; run: {HOW_TO_RECORD}");
}

#[test]
fn every_parameter_is_described() {
    for help in HELP.iter() {
        for (name, about) in help.parameters() {
            assert!(!about.is_empty() && !about.starts_with('['), "{} {name}", help.command);
        }
    }
}

/// A shell would make "costs $18" into "costs 8".
#[test]
fn no_example_has_a_price_in_double_quotes() {
    for line in HELP.iter().flat_map(|help| help.text.lines()).filter(|line| line.starts_with("  memcourt "))
    {
        assert!(!line.split('"').skip(1).step_by(2).any(|quoted| quoted.contains('$')), "{line}");
    }
}

#[test]
fn the_short_help_fits_one_screen_and_names_every_command() {
    let help = Project::bare().run(&["-h"]).exits(0).stdout;
    assert!(help.lines().count() <= 40 && help.lines().all(|line| line.len() <= 80), "{help}");
    let words = Vec::from_iter(help.split([' ', ',', '\n']));
    let commands = Vec::from_iter(HELP.iter().filter_map(|help| help.command.split(' ').nth(1)));
    assert!(commands.len() > 50 && commands.iter().all(|command| words.contains(command)), "{help}");
}
