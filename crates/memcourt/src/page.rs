//! Text for a person to read. All of it passes through here, so stored text cannot steer a terminal.

use std::fmt::Display;

use console::{Style, Term};
use memcourt_core::{Message, NextStep};
use memcourt_service::commands::command_for;

const WIDEST: usize = 100;
const LABEL_WIDTH: usize = 11;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
    /// IDs and commands: things to copy.
    Code,
}

/// A run of text in one tone.
pub struct Span(Tone, String);

impl Tone {
    pub fn of(self, text: impl Display) -> Span {
        Span(self, text.to_string())
    }

    fn style(self) -> Style {
        let style = Style::new().force_styling(true);
        match self {
            Self::Plain => style,
            Self::Strong => style.bold(),
            Self::Faint => style.dim(),
            Self::Good => style.green().bold(),
            Self::Warning => style.yellow().bold(),
            Self::Bad => style.red().bold(),
            Self::Code => style.cyan(),
        }
    }
}

/// Control characters, and those that reorder the text around them.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

pub struct Page {
    text: String,
    colour: bool,
    /// Lines are wrapped only on a terminal.
    width: Option<usize>,
}

impl Page {
    pub fn for_stdout() -> Self {
        Self::for_stream(&Term::stdout(), console::colors_enabled)
    }

    pub fn for_stderr() -> Self {
        Self { width: None, ..Self::for_stream(&Term::stderr(), console::colors_enabled_stderr) }
    }

    fn for_stream(stream: &Term, wants_colour: fn() -> bool) -> Self {
        let width = stream.is_term().then(|| usize::from(stream.size().1).clamp(40, WIDEST));
        Self { text: String::new(), colour: width.is_some() && wants_colour(), width }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// A paragraph, indented by `indent` columns.
    pub fn line(&mut self, indent: usize, spans: impl IntoIterator<Item = Span>) {
        self.hanging(indent, Tone::Plain.of(""), spans);
    }

    pub fn text(&mut self, indent: usize, tone: Tone, text: impl Display) {
        self.line(indent, [tone.of(text)]);
    }

    /// A paragraph beside a label, in a column with the others.
    pub fn labelled(&mut self, indent: usize, label: &str, spans: impl IntoIterator<Item = Span>) {
        self.hanging(indent, Tone::Faint.of(format_args!("{label:<LABEL_WIDTH$} ")), spans);
    }

    /// A paragraph whose later lines are indented past `lead`. So no stored text starts a line.
    pub fn hanging(&mut self, indent: usize, lead: Span, spans: impl IntoIterator<Item = Span>) {
        let lead = format!("{:indent$}{}", "", self.paint(lead));
        let margin = " ".repeat(console::measure_text_width(&lead));
        let body: String = spans.into_iter().map(|span| self.paint(span)).collect();
        let options = textwrap::Options::new(self.width.unwrap_or(usize::MAX))
            .initial_indent(&lead)
            .subsequent_indent(&margin);
        for line in textwrap::wrap(
            body.trim_end(),
            options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation),
        ) {
            self.text.extend([line.trim_end(), "\n"]);
        }
    }

    /// A command to copy, which is never wrapped.
    pub fn command(&mut self, indent: usize, command: impl Display) {
        let command = self.paint(Tone::Code.of(command.to_string().replace('\n', " ")));
        self.text.push_str(&format!("{:indent$}{command}\n", ""));
    }

    /// What a command is for, and under that the command.
    pub fn advice(&mut self, indent: usize, purpose: impl Display, command: impl Display) {
        self.text(indent, Tone::Plain, format_args!("{purpose}:"));
        self.command(indent + 2, command);
    }

    pub fn step(&mut self, indent: usize, step: &NextStep) {
        let (purpose, command) = command_for(step);
        self.advice(indent, purpose, command);
    }

    pub fn message(&mut self, indent: usize, message: &Message) {
        self.text(indent, Tone::Plain, message);
        message.next.iter().for_each(|step| self.step(indent, step));
    }

    pub fn heading(&mut self, heading: impl Display) {
        self.gap();
        self.text(0, Tone::Strong, heading);
    }

    /// One empty line, unless the page is empty or ends in one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn paint(&self, Span(tone, text): Span) -> String {
        let clean: String = text
            .replace("\r\n", "\n")
            .replace('\t', "    ")
            .chars()
            .map(|c| if is_unprintable(c) { '�' } else { c })
            .collect();
        if !self.colour || tone == Tone::Plain {
            return clean;
        }
        // Word by word, so that a tone does not run into the margin where a line is wrapped.
        let style = tone.style();
        let words = clean.split_inclusive([' ', '\n']).map(|word| {
            let bare = word.trim_end_matches([' ', '\n']);
            let space = word.strip_prefix(bare).unwrap_or_default();
            if bare.is_empty() { space.to_owned() } else { format!("{}{space}", style.apply_to(bare)) }
        });
        words.collect()
    }
}
