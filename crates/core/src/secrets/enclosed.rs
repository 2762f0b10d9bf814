//! Credentials known by the syntax round them: key blocks, URLs and authorization headers.

use super::assignment::is_placeholder;
use super::token::{self, without_final_dots};
use super::{CharacterMix, FoundSecret, contains, ends_at_break, is_base64, is_base64url, run};

const MAX_KEY_BYTES: usize = 16 << 10;

/// A PEM, OpenSSH or PGP private key, whole or cut off, with real or escaped line breaks.
pub(super) fn private_key(text: &[u8], start: usize) -> Option<FoundSecret> {
    let body = start + armor(&text[start..], "BEGIN ")?;
    let (mut at, mut end) = (body, body);
    loop {
        at += gap(&text[at..]);
        let rest = &text[at..];
        if let Some(footer) = armor(rest, "END ") {
            // Two markers with nothing between them are someone describing the format.
            return (end > body).then_some(FoundSecret { kind: "private-key", span: start..at + footer });
        }
        let headers = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
        if headers.iter().any(|header| rest.starts_with(header.as_bytes())) {
            let header = run(rest, 80, |byte| byte == b' ' || (byte.is_ascii_graphic() && byte != b'\\'));
            at += dashes_within(header).unwrap_or(header.len());
            continue;
        }
        let line = run(rest, usize::MAX, |byte| is_base64(byte) || byte == b'.');
        let next = at + line.len() + gap(&rest[line.len()..]);
        let is_last = armor(&text[next..], "END ").is_some() || text[next..].starts_with(b"=");
        let texture = CharacterMix::of(line);
        let is_key =
            line.len() >= 20 || line.starts_with(b"MII") || texture.is_mixed() || line.ends_with(b"=");
        if matches!(line, b"" | b"and" | b"to" | b"...") || !(is_key || is_last) {
            return (end > body).then(|| FoundSecret {
                kind: "private-key",
                span: start..end + distant_end(&text[end..]).unwrap_or(0),
            });
        }
        at += line.len();
        end = at;
    }
}

/// How far it is to the end of a block whose lines were interrupted, as by a log's prefixes.
fn distant_end(text: &[u8]) -> Option<usize> {
    let marker = dashes_within(&text[..text.len().min(MAX_KEY_BYTES)])?;
    Some(marker + armor(&text[marker..], "END ")?)
}

fn dashes_within(text: &[u8]) -> Option<usize> {
    text.windows(3).position(|window| window == b"---")
}

/// The length of a marker such as `-----BEGIN RSA PRIVATE KEY-----`.
fn armor(text: &[u8], word: &str) -> Option<usize> {
    let dashes = |text| run(text, 6, |byte| byte == b'-').len();
    let opening = dashes(text);
    let label =
        run(&text[opening..], 60, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ');
    let is_marker = opening >= 3
        && label.trim_ascii_start().starts_with(word.as_bytes())
        && contains(label, "PRIVATE KEY");
    is_marker.then(|| opening + label.len() + dashes(&text[opening + label.len()..]))
}

/// The length of what may stand between a key's lines once it is quoted, escaped or commented out.
fn gap(text: &[u8]) -> usize {
    let mut rest = text;
    loop {
        rest = match rest {
            [b'\\', b'n' | b'r' | b't', rest @ ..] | [b'+', b' ' | b'\n', rest @ ..] => rest,
            [b' ' | b'\t' | b'\r' | b'\n' | b'\\' | b'"' | b'\'' | b',' | b'>' | b'#', rest @ ..] => rest,
            _ => return text.len() - rest.len(),
        };
    }
}

/// The password in `scheme://user:password@host`.
pub(super) fn url_password(text: &[u8], colon: usize) -> Option<FoundSecret> {
    let rest = text[colon..].strip_prefix(b"://")?;
    let user = run(rest, 128, |byte| is_in_url(byte) && !b":/?#[".contains(&byte));
    let start = colon + 3 + user.len() + 1;
    let tail = run(rest[user.len()..].strip_prefix(b":")?, 512, is_in_url);
    // People leave `/` and `@` unescaped in passwords, but `host:8080/@name` is a port and a path.
    let port = run(tail, 6, |byte| byte.is_ascii_digit());
    if !port.is_empty() && tail.get(port.len()).is_some_and(|next| b"/?#,".contains(next)) {
        return None;
    }
    let first_at = tail.iter().position(|&byte| byte == b'@')?;
    let to_path = run(&tail[first_at..], usize::MAX, |byte| !b"/?,".contains(&byte));
    let names_host = to_path.iter().any(|byte| b".:".contains(byte));
    let authority = if names_host { &tail[..first_at + to_path.len()] } else { tail };
    let password = &tail[..authority.iter().rposition(|&byte| byte == b'@')?];
    password_at(text, start, password, "url-password")
}

fn password_at(text: &[u8], start: usize, password: &[u8], kind: &'static str) -> Option<FoundSecret> {
    if password.is_empty() || is_placeholder(password) {
        return None;
    }
    let kind = token::at(text, start).map_or(kind, |token| token.kind);
    Some(FoundSecret { kind, span: start..start + password.len() })
}

fn is_in_url(byte: u8) -> bool {
    !byte.is_ascii() || (byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte))
}

pub(super) fn bearer(text: &[u8], start: usize) -> Option<FoundSecret> {
    let value = after_scheme(text, start, "bearer ")?;
    let is_part = |byte| is_base64(byte) || is_base64url(byte) || b".~".contains(&byte);
    let sample = without_final_dots(run(&text[value..], 96, is_part));
    let texture = CharacterMix::of(sample);
    let is_token =
        texture.stretch >= 20 || (sample.len() >= 12 && texture.is_alphanumeric() && texture.stretch >= 6);
    if !is_token || is_placeholder(sample) || token::at(text, value).is_some() {
        return None;
    }
    let length = without_final_dots(run(&text[value..], usize::MAX, is_part)).len();
    Some(FoundSecret { kind: "bearer-token", span: value..value + length })
}

/// "Basic" is a common word, so only a header counts.
pub(super) fn basic(text: &[u8], start: usize) -> Option<FoundSecret> {
    let value = after_scheme(text, start, "basic ")?;
    if !contains(&text[start.saturating_sub(24)..start], "authorization") {
        return None;
    }
    let encoded = run(&text[value..], usize::MAX, is_base64);
    let is_word =
        encoded.iter().skip(1).all(u8::is_ascii_lowercase) || encoded.iter().all(u8::is_ascii_uppercase);
    (encoded.len() >= 8 && !is_word)
        .then(|| FoundSecret { kind: "basic-credentials", span: value..value + encoded.len() })
}

fn after_scheme(text: &[u8], start: usize, scheme: &str) -> Option<usize> {
    let end = start + scheme.len();
    (text.get(start..end)?.eq_ignore_ascii_case(scheme.as_bytes()) && ends_at_break(&text[..start]))
        .then_some(end)
}
