//! Credentials known by the name that they are given, as in `API_KEY=...` or `password: ...`.

use super::{CharacterMix, FoundSecret, MARK, contains, is_base64url, redact, run, run_back, token};

/// How much of a value is read to judge it.
const SAMPLE: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// Chosen by a person, so it may be short.
    Password,
    /// Generated.
    Key,
}

/// How a name ends, in small letters and without separators. The first row that matches applies.
const NAMES: &[(&str, Class, &[&str])] = &[
    ("aws-secret-key", Class::Key, &["secretaccesskey", "awssecretkey"]),
    ("azure-key", Class::Key, &["accountkey", "sharedaccesskey"]),
    ("password", Class::Password, &["password", "passwd", "passphrase", "pwd", "pass"]),
    ("api-key", Class::Key, &["apikey", "accesskey", "appkey", "authkey", "licensekey", "subscriptionkey"]),
    ("token", Class::Key, &["token", "auth", "sig"]),
    ("secret", Class::Key, &["secret", "secretkey", "secretkeybase", "credential", "credentials"]),
    ("secret", Class::Key, &["privatekey", "signingkey", "encryptionkey", "masterkey", "rolekey"]),
];

/// Words that stand where a password would, and say something about it.
const DESCRIPTIONS: &[&str] = &[
    "password",
    "passwd",
    "pass",
    "pwd",
    "pw",
    "secret",
    "token",
    "string",
    "required",
    "optional",
    "none",
    "null",
    "true",
    "false",
    "enabled",
    "disabled",
    "hidden",
    "masked",
    "unset",
    "bcrypt",
    "scrypt",
    "argon2",
    "argon2i",
    "argon2id",
    "pbkdf2",
    "sha256",
    "sha512",
    "sha-256",
    "sha-512",
    "scram-sha-256",
    "base64",
    "oauth2",
    "1password",
];

/// How plainly the syntax says that what follows is the value itself.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// In quotes, or given to an environment variable or a card's field.
    Literal,
    /// It could be prose or code.
    Loose,
}

/// Whether a card's field holds a credential, going by its name and its value together.
pub fn is_secret_field(name: &str, value: &str) -> bool {
    let named = classify(name.as_bytes()).map(|(_, class)| class);
    named.is_some_and(|class| is_secret(class, Setting::Literal, value.trim().as_bytes()))
        || !redact(value).found.is_empty()
}

/// The value in `name=value`, `"name": "value"`, `name := value` and the like.
pub(super) fn after_sign(text: &[u8], sign: usize) -> Option<FoundSecret> {
    let name = name_before(&text[..sign]);
    // `arn:aws:secretsmanager:region:account:secret:name` only names a secret.
    // In `Password::new` the colons join a path.
    if text[..sign].ends_with(b":secret") || text[sign..].starts_with(b"::") {
        return None;
    }
    let value = sign + 1 + run(&text[sign + 1..], 1, |byte| b"=>".contains(&byte)).len();
    let is_variable = text[sign] == b'='
        && text.get(value) != Some(&b' ')
        && run_back(name, usize::MAX, |byte| byte != b' ').iter().all(|byte| !byte.is_ascii_lowercase());
    value_of(name, text, value, if is_variable { Setting::Literal } else { Setting::Loose })
}

/// The value in `--password value`.
pub(super) fn after_flag(text: &[u8], dashes: usize) -> Option<FoundSecret> {
    let name = text[dashes + 2..]
        .first()
        .filter(|first| first.is_ascii_alphabetic())
        .map(|_| run(&text[dashes..], 40, is_base64url))?;
    let end = dashes + name.len();
    text[end..].starts_with(b" ").then(|| value_of(name, text, end, Setting::Loose))?
}

/// The value in "the password is value".
pub(super) fn after_is(text: &[u8], space: usize) -> Option<FoundSecret> {
    let verb = [" is ", " is: "].into_iter().find(|verb| text[space..].starts_with(verb.as_bytes()))?;
    value_of(name_before(&text[..space]), text, space + verb.len(), Setting::Loose)
}

/// The end of the text without closing quotes or emphasis. It may be several words, as "API key" is.
fn name_before(text: &[u8]) -> &[u8] {
    let closing = run_back(text, 32, |byte| b" \t\"'`*\\".contains(&byte));
    let closing = match &text[..text.len() - closing.len()] {
        [.., b'"' | b'\'', b']'] => closing.len() + 2,
        _ => closing.len(),
    };
    run_back(&text[..text.len() - closing], 24, |byte| is_base64url(byte) || byte == b' ')
}

fn classify(name: &[u8]) -> Option<(&'static str, Class)> {
    let final_letter = name.iter().rfind(|byte| byte.is_ascii_alphanumeric())?.to_ascii_lowercase();
    let ends_with = |ending: &str| {
        if !ending.as_bytes().ends_with(&[final_letter]) {
            return false;
        }
        let mut letters = name.iter().enumerate().rev().filter(|(_, byte)| byte.is_ascii_alphanumeric());
        let start = ending.bytes().rev().try_fold(0, |_, wanted| {
            letters.next().filter(|(_, byte)| byte.to_ascii_lowercase() == wanted).map(|(at, _)| at)
        });
        // A short ending must be a whole name or a part of one: not `bypass`, nor "the first pass".
        start.is_some_and(|start| match name[..start].last() {
            Some(b' ') if ending == "pass" => {
                name[..start].trim_ascii().is_empty() || name[start..] == *b"PASS"
            }
            Some(last) if ending.len() <= 4 => {
                !last.is_ascii_alphanumeric()
                    || (last.is_ascii_lowercase() && name[start].is_ascii_uppercase())
            }
            _ => true,
        })
    };
    NAMES
        .iter()
        .find(|(_, _, endings)| endings.iter().any(|ending| ends_with(ending)))
        .map(|&(kind, class, _)| (kind, class))
}

fn value_of(name: &[u8], text: &[u8], from: usize, setting: Setting) -> Option<FoundSecret> {
    let (kind, class) = classify(name)?;
    let emphasis = if text[from..].starts_with(b"** ") { 2 } else { 0 };
    let start = from + emphasis + run(&text[from + emphasis..], 32, |byte| b" \t".contains(&byte)).len();
    let (start, quote) = match text[start..] {
        [b'\\', b'"', ..] => (start + 2, Some(b'\\')),
        [quote @ (b'"' | b'\'' | b'`'), ..] => (start + 1, Some(quote)),
        _ => (start, None),
    };
    let read = |limit| match quote {
        Some(quote) => run(&text[start..], limit, |byte| byte != quote && !b"\r\n".contains(&byte)),
        None => bare_value(&text[start..], limit),
    };
    let setting = if quote.is_some_and(|quote| quote != b'`') { Setting::Literal } else { setting };
    let value = read(SAMPLE);
    let is_closed = value.len() == SAMPLE || text.get(start + value.len()) == quote.as_ref();
    let is_code = match quote {
        Some(b'\'') => is_lifetime(value, is_closed),
        Some(_) => false,
        None => setting == Setting::Loose && is_type(name, value),
    };
    if is_code || !is_secret(class, setting, value) {
        return None;
    }
    let kind = token::at(text, start).map_or(kind, |token| token.kind);
    Some(FoundSecret { kind, span: start..start + read(usize::MAX).len() })
}

/// A value without quotes ends at a space, at the next `&name=` or `;name=`, or with its sentence.
fn bare_value(text: &[u8], limit: usize) -> &[u8] {
    let begins_pair = |rest: &[u8]| {
        let name = run(rest, 32, |byte| is_base64url(byte) || byte == b' ');
        !name.is_empty() && rest.get(name.len()) == Some(&b'=')
    };
    let continues = |&(at, byte): &(usize, &u8)| match byte {
        b'&' | b';' | b',' => !begins_pair(&text[at + 1..]),
        b'"' | b'\'' | b'`' | b'\\' => false,
        // Accented Latin letters go on; other scripts and punctuation follow a value without a space.
        0x80..=0xc5 => true,
        _ => byte.is_ascii_graphic(),
    };
    let value = &text[..text.iter().enumerate().take(limit).take_while(continues).count()];
    let closing = if value.ends_with(b"...") { 0 } else { 2 };
    &value[..value.len() - run_back(value, closing, |byte| b".,;:)]}".contains(&byte)).len()]
}

fn is_secret(class: Class, setting: Setting, value: &[u8]) -> bool {
    if value.len() < 6 || value.starts_with(b" ") || is_placeholder(value) || is_reference(value, setting) {
        return false;
    }
    let texture = CharacterMix::of(value);
    let words = value.split(u8::is_ascii_whitespace).count();
    match class {
        Class::Password if words > 1 => {
            // A passphrase, unless it reads as a prompt or a remark.
            let remarks = ["pass", "the ", " in ", " is ", " to ", " be ", "every ", "see ", "ask ", "least"];
            words >= 4 && !remarks.iter().any(|remark| contains(value, remark))
        }
        Class::Password => {
            let has_symbol = value[..value.len() - 1].iter().any(|byte| b"!@#$%^&+".contains(byte));
            // "12-character" and "base64-encoded" describe a password.
            let is_compound = value.contains(&b'-')
                && !texture.upper
                && value
                    .rsplit(|&byte| byte == b'-')
                    .next()
                    .is_some_and(|last| last.iter().all(u8::is_ascii_lowercase))
                && value.iter().filter(|&&byte| byte == b'-').count() == 1;
            setting == Setting::Literal
                || texture.stretch >= 18
                || has_symbol
                || (texture.digit && !is_compound)
        }
        Class::Key if words > 1 || (setting == Setting::Loose && is_type_name(value)) => false,
        Class::Key => {
            let shortest = if setting == Setting::Literal { 8 } else { 12 };
            let is_long_word = texture.stretch >= if setting == Setting::Literal { 16 } else { 32 };
            is_long_word
                || (value.len() >= shortest
                    && texture.is_alphanumeric()
                    && (texture.stretch >= 6 || value.len() >= 20))
        }
    }
}

/// Rust's `'static>` or `'a + Send`, where the apostrophe opens no string.
fn is_lifetime(value: &[u8], is_closed: bool) -> bool {
    let name = run(value, SAMPLE, |byte| byte.is_ascii_lowercase() || byte == b'_');
    let rest = &value[name.len()..];
    let goes_on = matches!(rest, [b'>' | b',' | b';' | b')', ..] | [b' ', b'+' | b'{' | b'=', ..]);
    // A second lifetime on the line only seems to close it.
    let meets_another = matches!(value, [.., b' ' | b'<' | b'&']);
    !name.is_empty()
        && if is_closed { goes_on && meets_another } else { goes_on || matches!(rest, [] | [b' ', ..]) }
}

/// Whether `value` is the type of a parameter, a field or a bound: `&Secret`, `RenderPass: Send+Sync`.
fn is_type(name: &[u8], value: &[u8]) -> bool {
    let name = run_back(name, usize::MAX, |byte| byte != b' ');
    let is_borrowed = matches!(value, [b'&', b'\'' | b'[', ..])
        || value
            .strip_prefix(b"&")
            .is_some_and(|rest| rest.iter().all(|byte| byte.is_ascii_alphabetic() || b"<>".contains(byte)));
    // Only a name that ends in "pass" may be about something else, such as a compiler's pass.
    let may_be_no_password = name.len() > 4
        && (name.ends_with(b"Pass")
            || (name[name.len() - 4..].eq_ignore_ascii_case(b"pass") && !value.contains(&b'+')));
    let bounds = || value.split(|byte| b"+<>&,()".contains(byte)).filter(|part| !part.is_empty());
    // With a digit, `ShadowPass2` alone could as well be a password.
    let is_generic = value.contains(&b'<') && value.contains(&b'>');
    let is_bound = |part: &[u8]| {
        is_type_name(part) && (is_generic || !CharacterMix::of(part).digit)
            || part.first().is_some_and(u8::is_ascii_uppercase)
                && part[1..].iter().all(u8::is_ascii_lowercase)
    };
    is_borrowed || (may_be_no_password && bounds().all(is_bound))
}

/// Capitalised words with at most one digit, as in `auth: OAuth2PasswordBearer`.
fn is_type_name(value: &[u8]) -> bool {
    let words = value.split(|byte| !byte.is_ascii_lowercase()).filter(|word| word.len() >= 4);
    value.first().is_some_and(u8::is_ascii_uppercase)
        && value.iter().filter(|byte| !byte.is_ascii_alphabetic()).count() <= 1
        && words.map(<[u8]>::len).sum::<usize>() * 2 > value.len()
}

/// Something that a reader or a program is meant to replace, or that has been replaced already.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| {
        let texture = CharacterMix::of(name);
        name.iter().all(|&byte| is_base64url(byte) || byte == b'%') && (!texture.lower || !texture.digit)
    };
    let is_template = match value {
        [b'$' | b'%' | b'#', b'{' | b'(', ..] | [b'<' | b'{' | b'[', ..] | [b'%', b's'] => true,
        [b'$' | b'%', name @ ..] => is_variable(name),
        _ => false,
    };
    let is_invitation = ["your", "insert", "replace"]
        .iter()
        .any(|word| contains(&value[..value.len().min(word.len())], word))
        && !CharacterMix::of(value).digit;
    is_template
        || is_invitation
        || value.iter().all(|byte| b"*xX.#_-".contains(byte))
        || [MARK, "...", "…", "•••", "***", "placeholder"].iter().any(|part| contains(value, part))
        || DESCRIPTIONS.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}

/// Says where the secret is kept: a path, a URL, a variable or a call.
fn is_reference(value: &[u8], setting: Setting) -> bool {
    let texture = CharacterMix::of(value);
    let name = run(value, SAMPLE, |byte| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte));
    let is_call = matches!(value.get(name.len()), Some(b'(' | b'[' | b'<'))
        && (!CharacterMix::of(name).is_mixed() || name.contains(&b'.') || name.len() + 1 == value.len());
    let is_path = matches!(value, [b'/' | b'~', ..] | [b'.', b'/' | b'.', ..])
        || value.contains(&b'/') && !texture.upper && texture.stretch < 16;
    let is_constant =
        name.len() == value.len() && name.contains(&b'_') && !texture.lower && texture.stretch < 16;
    let is_member = name.len() == value.len() && name.contains(&b'.') && !texture.digit;
    contains(value, "://")
        || is_constant
        || is_member
        || (is_path && !texture.is_mixed())
        || (is_call && setting == Setting::Loose)
}
