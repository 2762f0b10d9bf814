//! Opens a link in the browser.

use std::process::{Command, Stdio};

use crate::failure::print_error;

pub fn open_browser(link: &str) {
    let (program, arguments): (_, &[&str]) = match std::env::consts::OS {
        "macos" => ("open", &[]),
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        _ => ("xdg-open", &[]),
    };
    let mut opener =
        Command::new(std::env::var_os("BROWSER").filter(|name| !name.is_empty()).unwrap_or(program.into()));
    if opener.get_program() == program {
        opener.args(arguments);
    }
    opener.arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let complain = || print_error("no browser could be opened; open the link yourself, or set BROWSER");
    match opener.spawn() {
        // Some openers return only when the browser closes.
        Ok(mut opener) => drop(std::thread::spawn(move || {
            opener.wait().is_ok_and(|status| !status.success()).then(complain)
        })),
        Err(_) => complain(),
    }
}
