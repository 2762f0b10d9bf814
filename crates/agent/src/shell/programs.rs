//! The programs that are known only to read, and the arguments that make them write after all.

/// An argument, or `None` for one whose value only running the command would tell.
type Argument<'a> = Option<&'a str>;

pub(super) enum Effect<'a> {
    Reads,
    Unknown,
    /// It writes, and each of its operands is a file.
    WritesOperands,
    /// It runs this script.
    Runs(&'a str),
    Enters(&'a str),
}

/// These read, whatever their arguments.
const READERS: &str = ": [ basename cat cd cksum cmp column comm cut df diff dirname du echo egrep exit expr false fgrep fold \
    grep head hexdump id jq ls md5sum nl nproc od paste printenv printf ps pwd read readlink realpath rev seq sha1sum \
    sha256sum sha512sum shasum sleep stat strings tac tail test tr true type uname wc whereis which whoami";
/// These read unless they are given one of the options. A single letter may be in a cluster.
const READERS_UNLESS: [(&str, &str); 8] = [
    ("base64", "-o --output"),
    ("date", "-s --set"),
    ("fd", "-x -X --exec"),
    ("file", "-C --compile"),
    ("find", "-delete -exec -ok -fprint -fls"),
    ("rg", "--pre --hostname-bin"),
    ("sort", "-o --o --compress"),
    ("tree", "-o -R"),
];
const FILE_WRITERS: &str = "cp mv rm tee touch unlink";
const GIT_READERS: &str = "blame cat-file check-ignore count-objects describe diff diff-tree for-each-ref grep log ls-files \
    ls-remote ls-tree merge-base name-rev rev-list rev-parse shortlog show show-ref status version --version";
/// Git commands that read when they have no arguments but these, or begin with one of the second list.
const GIT_LISTERS: [(&str, &str, &str); 7] = [
    (
        "branch",
        "-a -r -v -vv -av -avv --all --remotes --verbose --show-current",
        "--list --contains --merged --no-merged",
    ),
    ("config", "-l --list --global --local --show-origin", "--get --get-all --get-regexp get list"),
    ("reflog", "", "show"),
    ("remote", "-v --verbose", "get-url show"),
    ("stash", "!", "list show"),
    ("tag", "-n", "-l --list --contains"),
    ("worktree", "!", "list"),
];
/// Memcourt's commands that write somewhere other than its memory.
const MEMCOURT_WRITERS: &str = "export install uninstall key";
const HARMLESS_VARIABLES: &str = "COLUMNS IFS LANG LC_ALL LC_COLLATE LC_CTYPE NO_COLOR TERM TZ";
const SYSTEM_FOLDERS: [&str; 4] = ["/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];
/// These run the command that follows their own options.
const LAUNCHERS: &str = "command doas env exec nice nohup stdbuf sudo time timeout watch xargs";
const MOST_LAUNCHER_WORDS: usize = 8;
const INTERPRETERS: &str = "bash dash eval sh zsh";
/// How many wrappers such as `env` and `timeout` are seen through.
const MOST_WRAPPERS: usize = 4;

pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Variables in capitals, such as `PATH` and `GIT_EXTERNAL_DIFF`, can change what a reader runs.
pub(super) fn is_harmless_variable(name: &str) -> bool {
    !name.contains(|c: char| c.is_uppercase()) || is_among(name, HARMLESS_VARIABLES)
}

/// Where among the words a command may begin.
pub(super) fn possible_starts(words: &[Argument]) -> std::ops::Range<usize> {
    let is_launcher = words.first().copied().flatten().is_some_and(|program| is_one_of(program, LAUNCHERS));
    0..words.len().min(if is_launcher { MOST_LAUNCHER_WORDS } else { 1 })
}

/// Whether it may take commands from an argument or from its input.
pub(super) fn runs_text(words: &[Argument]) -> bool {
    possible_starts(words).any(|at| words[at].is_none_or(|program| is_one_of(program, INTERPRETERS)))
}

fn is_one_of(program: &str, list: &str) -> bool {
    is_among(program.rsplit('/').next().unwrap_or(program), list)
}

pub(super) fn effect<'a>(words: &[Argument<'a>]) -> Effect<'a> {
    let fed;
    let mut words = words;
    for _ in 0..MOST_WRAPPERS {
        words = match words {
            [Some("timeout"), Some(_), rest @ ..] | [Some("env" | "nice" | "nohup" | "time"), rest @ ..] => {
                rest
            }
            _ => break,
        };
    }
    if let [Some("xargs"), rest @ ..] = words {
        let is_flag = |word: &&Argument| word.is_some_and(|word| is_among(word, "-0 -r -n1 -L1 -I{}"));
        fed = rest.iter().skip_while(is_flag).copied().chain([None]).collect::<Vec<_>>();
        words = &fed;
    }
    let (program, arguments) = match words {
        [] => return Effect::Reads,
        [None, ..] => return Effect::Unknown,
        [Some(program), arguments @ ..] => (*program, arguments),
    };
    let name = SYSTEM_FOLDERS.iter().find_map(|folder| program.strip_prefix(folder)).unwrap_or(program);
    match (name, arguments) {
        ("cd", [Some(folder)]) => Effect::Enters(folder),
        ("bash" | "sh" | "zsh", [Some("-c" | "-lc"), Some(script)]) => Effect::Runs(script),
        _ if is_among(name, FILE_WRITERS) => Effect::WritesOperands,
        _ if reads(name, arguments) => Effect::Reads,
        _ => Effect::Unknown,
    }
}

fn reads(name: &str, arguments: &[Argument]) -> bool {
    if matches!(name.rsplit(['/', '\\']).next(), Some("memcourt" | "memcourt.exe")) {
        let command = arguments.iter().find(|word| **word != Some("--json"));
        return command
            .is_none_or(|command| command.is_some_and(|command| !is_among(command, MEMCOURT_WRITERS)));
    }
    if is_among(name, READERS) {
        return true;
    }
    let Some(arguments) = arguments.iter().copied().collect::<Option<Vec<&str>>>() else { return false };
    let (options, operands): (Vec<&str>, Vec<&str>) =
        arguments.iter().partition(|word| word.starts_with('-'));
    match (name, arguments.as_slice()) {
        ("git", arguments) => git_reads(arguments),
        ("command", ["-v" | "-V", ..]) => true,
        ("set", _) => operands.iter().all(|operand| *operand == "pipefail"),
        ("uniq" | "xxd", _) => operands.len() <= 1,
        ("sed", _) => {
            options.iter().all(|option| is_among(option, "-n -E -r -nE -En --quiet"))
                && operands.first().is_some_and(|script| sed_prints(script))
        }
        ("awk", _) => {
            options.iter().all(|option| option.starts_with("-F"))
                && !operands.iter().any(|word| word.contains(['>', '|', '@']) || word.contains("system"))
        }
        ("cargo" | "go" | "node" | "npm" | "python" | "python3" | "rustc", ["--version"]) => true,
        _ => READERS_UNLESS.iter().any(|(reader, writing)| *reader == name && !has_option(&options, writing)),
    }
}

fn has_option(arguments: &[&str], options: &str) -> bool {
    let gives = |argument: &str, option: &str| match option.as_bytes() {
        [b'-', letter] => {
            argument.starts_with('-') && !argument.starts_with("--") && argument.as_bytes().contains(letter)
        }
        // `--pre` is not `--pretty`.
        _ => argument.starts_with(option) && argument != "--pretty",
    };
    arguments.iter().any(|argument| options.split(' ').any(|option| gives(argument, option)))
}

fn git_reads(mut arguments: &[&str]) -> bool {
    while let ["-C", _, rest @ ..] | ["--no-pager" | "-P" | "--no-optional-locks", rest @ ..] = arguments {
        arguments = rest;
    }
    let [command, arguments @ ..] = arguments else { return true };
    let lists = |(lister, flags, openers): &(&str, &str, &str)| {
        let only_flags = *flags != "!" && arguments.iter().all(|argument| is_among(argument, flags));
        lister == command && (only_flags || arguments.first().is_some_and(|first| is_among(first, openers)))
    };
    (is_among(command, GIT_READERS) || GIT_LISTERS.iter().any(lists))
        && !has_option(arguments, "--ou --ext-diff --open-files --upload-pack -O")
}

/// Whether each command of a script only prints, deletes or substitutes in the stream, as `1,20p` and `s/a/b/g` do.
fn sed_prints(script: &str) -> bool {
    if let Some((delimiter, rest)) = script.strip_prefix('s').and_then(|rest| rest.split_at_checked(1)) {
        let parts: Vec<&str> = rest.split(delimiter).collect();
        return matches!(parts[..], [pattern, replacement, flags]
            if !pattern.ends_with('\\') && !replacement.ends_with('\\') && flags.chars().all(|flag| "gpiI0123456789".contains(flag)));
    }
    // Every second piece is a pattern between slashes.
    !script.contains("\\/")
        && script.split('/').step_by(2).flat_map(str::chars).all(|c| "0123456789,;$+~! pdq=".contains(c))
}
