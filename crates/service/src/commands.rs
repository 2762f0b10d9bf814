//! Each next step as a command. The terminal words steps so, and so does any entry point that has no way of its own
//! to take one.

use crate::Error;
use memcourt_core::{CardId, NextStep};

const WHY: &str = "--why \"…\"";

/// What the step is for, and what to type.
pub fn command_for(step: &NextStep) -> (&'static str, String) {
    use NextStep::*;
    let run = |purpose, arguments: &str| (purpose, format!("memcourt {arguments}"));
    match step {
        Adopt { card } => run("To adopt it", &format!("adopt {card} {WHY}")),
        Reject { card } => run("To rule it out", &format!("reject {card} {WHY}")),
        Reopen { card } => run("To reopen it", &format!("reopen {card} {WHY}")),
        Forget { card } => run("To erase it here too", &format!("forget {card}")),
        ShowCard { card } => run("To see the card", &format!("show {card}")),
        ShowHistory { card } => run("To see why", &format!("why {card}")),
        Supersede { winner, losers } if losers.is_empty() => {
            run("To have it replace another card", &format!("link {winner} supersedes OTHER {WHY}"))
        }
        Supersede { winner, losers } => {
            let losers = Vec::from_iter(losers.iter().map(CardId::as_str)).join(" ");
            run("If the first card named here is right", &format!("link {winner} supersedes {losers} {WHY}"))
        }
        BothHold { card, others } => {
            let others = Vec::from_iter(others.iter().map(CardId::as_str)).join(" ");
            run("If both hold", &format!("link {card} compatible {others} {WHY}"))
        }
        AffirmWithEvidence { card } => {
            run("To name what bears it out now", &format!("affirm {card} --evidence PATH:FROM-TO {WHY}"))
        }
        RaisePriority => run("To let a card win", "amend ID --priority 1"),
        Review => run("To settle what waits", "review"),
        Search => run("To find a card's ID", "search WORDS"),
        ListCards => run("To see what is on record", "list"),
        OnBranch { branch, then } => {
            let (purpose, command) = command_for(then);
            (purpose, format!("{command} --branch {branch}"))
        }
        ListBranches => run("To list the branches", "branch"),
        ShowBranch { branch } => run("To see what it holds", &format!("diff {branch}")),
        Import { path } => run("To take what the file says now", &format!("import {}", quoted(path))),
        ImportAgain => run("To take all that is new or changed", "import"),
        Undo { event } => run("To take that back first", &format!("undo {event}")),
        ImportAsPrivate => run("To import them as private cards", "import --private PATH"),
        IncludeForgotten => ("To bring it back, import it with", "--include-forgotten".into()),
        NameColumn => ("To name the column, add", "--map text=COLUMN".into()),
        ChooseDateOrder => {
            ("To say which, import it again with", "--dates day-first or --dates month-first".into())
        }
        Overwrite => ("To replace it, add", "--force".into()),
        Init => run("To set one up", "init"),
        InitNew => run("To set this memory aside and start an empty one", "init --new"),
        Attach { memory } => run("To share the original's", &format!("attach {memory}")),
        ListMemories => run("To see the memories that exist", "workspaces"),
        OpenOnce => run("To open it there", "status"),
        Serve => run("To share a memory between machines", "serve"),
        Verify => run("To check the memory", "verify"),
        Diagnose => run("To check this folder's own memory", "doctor"),
        Restore => run("If you have a backup", "restore BACKUP"),
        Repair => run("To go on from all that can be had", "doctor --repair"),
        DiscardLater => ("To go on from the backup and undo what came later, add", "--discard-later".into()),
        UseMcpTools => ("In an agent's sandbox, use Memcourt's MCP tools, such as", "remember".into()),
        Sync => run("To send what waits, and fetch the rulings", "sync"),
        ShowRemote => run("To see the writes that wait", "remote"),
        AddRemote => run("To join a server, or give a new token", "remote add URL"),
        RemoveRemote => run("To take it back", "remote remove"),
        AllowHttp => ("To use plain HTTP all the same, add", "--allow-http".into()),
        DiscardWrite { proposal } => run("To drop the write", &format!("remote discard {proposal:.8}")),
        CreateKey => run("To make a new key", "key create --output FILE"),
        GiveSigningKey => ("To give the key, add", "--signing-key FILE".into()),
        CreateTeam => run("To start it", "team create NAME"),
        MoveToTeam => run("To give a folder's memory to a team", "team create NAME --from-here"),
        ListTeams => run("To list the workspaces", "team list"),
        CreateToken => run("To make a token", "token create --role ROLE"),
        ListTokens => run("To list the tokens", "token list"),
        AllowHost => ("To allow a name, start the server with", "--allow-host NAME".into()),
        ListDebt => run("To see the sessions with open work", "debt"),
        CloseAllDebt => run("To start it afresh", "debt --close-all"),
        ResetSettings => run("To write them afresh", "config set closure remind"),
        Replay => ("To run the case's own script, add", "--replay".into()),
    }
}

/// [`command_for`] as a sentence.
pub fn as_command(step: &NextStep) -> String {
    let (purpose, command) = command_for(step);
    format!("{purpose}: `{command}`")
}

/// The cause, and a command for each next step.
pub fn with_commands(error: &Error) -> String {
    error.message().worded(&as_command)
}

/// A file's name stays one word when the command is pasted into a shell.
pub fn quoted(path: &str) -> String {
    shlex::try_quote(path).map_or_else(|_| "PATH".into(), Into::into)
}
