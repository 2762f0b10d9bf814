//! Passwords that are known by the program that they are given to, as in `mysql -pSECRET`.

use super::assignment::is_placeholder;
use super::{FoundSecret, contains, ends_at_break, run, run_back, token};

/// How far back on a line the program's name is looked for.
const COMMAND_BYTES: usize = 300;
const VALUE_BYTES: usize = 512;

/// How an option takes its value.
#[derive(Clone, Copy, PartialEq)]
enum ValuePosition {
    /// `-pSECRET`. After a space comes something else, such as a database's name.
    Attached,
    /// `-a SECRET`, `--password=SECRET`.
    Apart,
    Either,
    /// The password follows this in the value: `-U user%SECRET`.
    After(&'static str),
}

/// The starts of programs' names, their options that take a password, and how.
const OPTIONS: &[(&[&str], &[&str], ValuePosition)] = &[
    (&["mysql", "mariadb", "mydumper", "myloader", "7z", "unrar", "rar "], &["-p"], ValuePosition::Attached),
    (&["mysql", "mariadb", "mongo", "wget ", "influx", "clickhouse"], &["--password"], ValuePosition::Apart),
    (&["sshpass ", "mongo ", "mongosh ", "mongodump ", "mongorestore "], &["-p"], ValuePosition::Either),
    (&["mongoimport ", "mongoexport ", "cqlsh ", "cypher-shell "], &["-p"], ValuePosition::Either),
    (
        &["docker login ", "podman login ", "az login ", "oc login ", "registry login "],
        &["-p"],
        ValuePosition::Either,
    ),
    (&["redis-cli ", "redis-benchmark ", "valkey-cli "], &["-a", "--pass"], ValuePosition::Apart),
    (
        &["sqlcmd ", "bcp ", "isql ", "zip ", "unzip ", "mosquitto_", "ipmitool "],
        &["-P"],
        ValuePosition::Either,
    ),
    (
        &["ldapsearch ", "ldapadd ", "ldapmodify ", "ldapdelete ", "ldapwhoami "],
        &["-w"],
        ValuePosition::Apart,
    ),
    (
        &["keytool ", "jarsigner "],
        &["-storepass", "-keypass", "-srcstorepass", "-deststorepass"],
        ValuePosition::Apart,
    ),
    (&["openssl "], &["-pass", "-passin", "-passout", "-password"], ValuePosition::After("pass:")),
    (&["smbclient ", "rpcclient "], &["-U", "--user"], ValuePosition::After("%")),
    (&["curl "], &["-u", "--user", "--proxy-user"], ValuePosition::After(":")),
    (&["lftp "], &["-u"], ValuePosition::After(",")),
    (&["mysqladmin ", "mariadb-admin ", "nmcli "], &["password"], ValuePosition::Apart),
    (&["http ", "https "], &["-a", "--auth"], ValuePosition::After(":")),
];

/// What marks a command as reading a password from its input.
const PIPED_TO: [(&str, ValuePosition); 4] = [
    ("--password-stdin", ValuePosition::Apart),
    ("sudo -S", ValuePosition::Apart),
    ("passwd --stdin", ValuePosition::Apart),
    ("chpasswd", ValuePosition::After(":")),
];
/// More words in a row than this, with no option among them, are a sentence and not a command.
const MOST_OPERANDS: usize = 4;

/// The password in the option that starts after the white space at `space`.
pub(super) fn in_option(text: &[u8], space: usize) -> Option<FoundSecret> {
    let (before, rest) = text.split_at(space + 1);
    OPTIONS.iter().find_map(|(programs, options, joint)| {
        let tail = options.iter().find_map(|option| value_after(rest, option, *joint))?;
        let command = last_command(before);
        programs.iter().any(|program| names(command, program)).then_some(())?;
        password(text, text.len() - tail.len(), *joint)
    })
}

/// The password that the `echo` at `at` pipes into a command.
pub(super) fn in_pipe(text: &[u8], at: usize) -> Option<FoundSecret> {
    let rest = text[at..].strip_prefix(b"echo ").filter(|_| ends_at_break(&text[..at]))?;
    let rest = rest.strip_prefix(b"-n ").unwrap_or(rest);
    let line = run(rest, COMMAND_BYTES, |byte| !b"\n`".contains(&byte));
    let reader = &line[line.iter().position(|byte| *byte == b'|')?..];
    let (_, joint) = PIPED_TO
        .iter()
        .find(|(mark, _)| reader.windows(mark.len()).any(|window| window == mark.as_bytes()))?;
    password(text, text.len() - rest.len(), *joint)
}

/// The password in SQL's `IDENTIFIED BY 'SECRET'` or `PASSWORD 'SECRET'`, whose quote follows `space`.
pub(super) fn in_sql(text: &[u8], space: usize) -> Option<FoundSecret> {
    let statement = run_back(&text[..space], COMMAND_BYTES, |byte| byte != b';');
    let keyword = run_back(statement, 10, |byte| byte.is_ascii_alphabetic());
    let is_password = if keyword.eq_ignore_ascii_case(b"by") {
        contains(statement, "identified ")
    } else {
        let creates = ["create user ", "alter user ", "create role ", "alter role "];
        keyword.eq_ignore_ascii_case(b"password") && creates.iter().any(|words| contains(statement, words))
    };
    is_password.then(|| password(text, space + 1, ValuePosition::Apart))?
}

fn value_after<'a>(rest: &'a [u8], option: &str, joint: ValuePosition) -> Option<&'a [u8]> {
    let tail = rest.strip_prefix(option.as_bytes())?;
    let is_short = option.len() == 2;
    match tail {
        [b' ', value @ ..] if joint != ValuePosition::Attached => Some(value),
        [b'=', value @ ..] if !is_short => Some(value),
        [first, ..] if is_short && joint != ValuePosition::Apart && !first.is_ascii_whitespace() => {
            Some(tail)
        }
        _ => None,
    }
}

/// The end of `text` since the last pipe, separator, code mark or unescaped line break.
fn last_command(text: &[u8]) -> &[u8] {
    let near = &text[text.len().saturating_sub(COMMAND_BYTES)..];
    let ends_one = |at: &usize| match &near[..=*at] {
        [.., b'\\', b'\n'] | [.., b'\\', b'\r', b'\n'] => false,
        [.., b'\n' | b'|' | b';' | b'`'] | [.., b'&', b'&'] => true,
        _ => false,
    };
    &near[(0..near.len()).rfind(ends_one).map_or(0, |at| at + 1)..]
}

/// Whether `program` is run by `command`, and is not some other program's argument or image.
fn names(command: &[u8], program: &str) -> bool {
    let starts =
        |at: &usize| command[*at..].starts_with(program.as_bytes()) && ends_at_break(&command[..*at]);
    let Some(at) = (0..command.len()).rfind(starts) else { return false };
    // `docker run --name mysql -p3306:3306` publishes a port, and `sshpass … ssh -p 22` names one.
    let words: Vec<&[u8]> =
        command[at..].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).skip(1).collect();
    let is_prose = words.split(|word| word.starts_with(b"-")).any(|operands| operands.len() > MOST_OPERANDS);
    !is_prose && !command[..at].ends_with(b"--name ") && !contains(&command[at + 1..], " ssh ")
}

fn password(text: &[u8], from: usize, joint: ValuePosition) -> Option<FoundSecret> {
    let (mut start, mut value) = match text[from..] {
        [quote @ (b'"' | b'\''), ..] => {
            let inside = run(&text[from + 1..], VALUE_BYTES, |byte| byte != quote && byte != b'\n');
            (text.get(from + 1 + inside.len()) == Some(&quote)).then_some((from + 1, inside))?
        }
        [b'-', ..] => return None,
        _ => {
            let word = run(&text[from..], VALUE_BYTES, |byte| !b" \t\r\n\"'`".contains(&byte));
            (from, &word[..word.len() - run_back(word, 2, |byte| b".,;:)".contains(&byte)).len()])
        }
    };
    if let ValuePosition::After(mark) = joint {
        let skipped = value.windows(mark.len()).position(|window| window == mark.as_bytes())? + mark.len();
        (start, value) = (start + skipped, &value[skipped..]);
    }
    let is_ports =
        value.contains(&b':') && value.iter().all(|byte| byte.is_ascii_digit() || b":.".contains(byte));
    // A value that the limit cut short could end inside a character.
    if value.is_empty() || is_ports || is_placeholder(value) || str::from_utf8(value).is_err() {
        return None;
    }
    let kind = token::at(text, start).map_or("password", |token| token.kind);
    Some(FoundSecret { kind, span: start..start + value.len() })
}
