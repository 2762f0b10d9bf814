//! Puts a question that one key answers.

use console::{Key, Term};
use memcourt_service::Error;

use crate::context::Context;
use crate::failure::CommandResult;
use crate::page::Tone;

/// Waits for one of the keys, or for Enter, which is `'\n'` and counts only if it is listed. `None` for Escape.
pub fn one_of(context: &Context, keys: &[(char, &str)]) -> CommandResult<Option<char>> {
    let offered = keys.iter().flat_map(|(key, label)| {
        let name = if *key == '\n' { "Enter".into() } else { key.to_string() };
        [Tone::Code.of(format_args!("[{name}] ")), Tone::Plain.of(format_args!("{label}  "))]
    });
    context.out.page(|page| page.line(0, offered))?;
    loop {
        let pressed = Term::stdout()
            .read_key()
            .map_err(|error| Error::failed(format!("cannot read the keyboard: {error}")))?;
        let key = match pressed {
            Key::Char(key) => key.to_ascii_lowercase(),
            Key::Enter => '\n',
            Key::Escape | Key::CtrlC => return Ok(None),
            _ => continue,
        };
        if keys.iter().any(|(known, _)| *known == key) {
            return Ok(Some(key));
        }
    }
}

/// Yes is the default. It reads a whole line, or the Enter after a `y` would answer the next question.
pub fn is_wanted(context: &Context, question: &str) -> CommandResult<bool> {
    context.out.page(|page| page.text(0, Tone::Strong, format_args!("{question} [Y/n]")))?;
    let mut reply = String::new();
    let read = std::io::stdin().read_line(&mut reply).unwrap_or(0);
    Ok(read > 0 && matches!(reply.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}
