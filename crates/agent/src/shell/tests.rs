use super::{could_write, read, read_in_any_shell};

#[test]
fn commands_that_only_read_are_free() {
    for command in [
        "git status && grep x | head",
        "ls -la; cat a.txt 2>/dev/null | wc -l",
        "rg -n --pretty 'a > b' src 2>&1 | sort -u | uniq -c",
        "git -C sub --no-pager log --oneline -5",
        "git branch -a && git stash list && git config --get user.name && git remote -v",
        "sed -n '1,40p;$p' a.rs",
        "sed -n '/fn main/,/^}/p' a.rs | sed 's/a/b/g'",
        "awk -F: '{print $1}' a.txt",
        "find . -name '*.rs' -o -name '*.md' | xargs -0 grep -l x",
        "cd \"$(git rev-parse --show-toplevel)\" && pwd",
        "for f in a b; do echo \"$f\"; cat $f; done",
        "if [[ -f a ]]; then cat a; elif test -d b; then ls b; else echo 'rm -rf x'; fi",
        "diff <(sort a) <(sort b) >&2",
        "cat <<'EOF'\n$(rm x)\nEOF",
        "LC_ALL=C timeout 5 /usr/bin/grep -r 'end$' .",
        "bash -lc 'ls | head'",
        "memcourt handoff \"Done: $(git log -1)\" --evidence a.txt",
        "/opt/tools/memcourt --json ask 'why?'",
        "command -v cargo # > not-a-file",
    ] {
        assert!(!read(command).0, "{command}");
    }
}

#[test]
fn anything_else_can_write() {
    for command in [
        "make",
        "./ls",
        "$EDITOR a",
        "echo hi > a",
        "echo hi >> \"$f\"",
        "ls &> out",
        "ls >& out",
        "{ ls; } > out",
        "ls; rm a",
        "ls\nrm a",
        "ls & touch a",
        "cat a | tee b",
        "echo $(rm a)",
        "echo \"`rm a`\"",
        "echo ${x:-$(rm a)}",
        "x=$(rm a)",
        "[[ -n $(rm a) ]]",
        "cat <(rm a)",
        "cat <<EOF\n$(rm a)\nEOF",
        "for f in $(rm a); do :; done",
        "while true; do rm a; done",
        "ls() { rm a; }; ls",
        "PATH=. ls",
        "env X=1 rm a",
        "find . -delete",
        "find . -exec rm {} +",
        "find . $action",
        "ls | xargs rm",
        "ls | xargs sed -n p",
        "sed -i s/a/b/ f",
        "sed -n 'w out' f",
        "sed 's/a/b/w out' f",
        "awk '{print > \"out\"}' f",
        "sort -uo out f",
        "uniq a b",
        "git commit -m x",
        "git stash",
        "git branch topic",
        "git branch -D topic",
        "git config user.name x",
        "git diff --output=x",
        "git -c core.pager=x log",
        "bash -c 'rm a'",
        "python3 -c 'print(1)'",
        "memcourt export --format csv --output a.csv",
        "memcourt ask x > a",
        "echo 'unclosed",
    ] {
        assert!(read(command).0, "{command}");
    }
}

#[test]
fn nesting_of_any_depth_is_answered() {
    for (open, close) in [
        ("(", ")"),
        ("( ", " )"),
        ("$(", ")"),
        ("${a:-", "}"),
        ("$((", "))"),
        ("{ ", "; }"),
        ("if ", "; then :; fi"),
        ("<(", ")"),
    ] {
        for depth in [2, 3, 6, 12, 100, 20_000] {
            let nested = format!("{}rm a{}", open.repeat(depth), close.repeat(depth));
            assert!(read(&format!("{nested}; rm b")).0, "{open} {depth}");
            assert!(read(&format!("rm b; {}", open.repeat(depth))).0, "{open} {depth}");
        }
    }
}

#[test]
fn files_are_found_from_the_folder_that_cd_leads_to() {
    let (_, mentions) =
        read("(cd web && cat 'a b.ts' > out.txt); touch new.md; cat > big.rs <<EOF\n{{{{((((((((((\nEOF");
    let changed: Vec<_> =
        mentions.iter().filter(|file| file.changed).map(|file| file.path.as_path()).collect();
    assert_eq!(changed, ["web/out.txt", "new.md", "big.rs"].map(std::path::Path::new));
    assert!(mentions.iter().any(|file| file.path.ends_with("web/a b.ts") && !file.changed));
}

#[test]
fn powershell_that_only_reads_is_free() {
    for command in [
        r"Get-Content -Raw src\main.rs | Select-Object -First 40",
        r"get-childitem -Recurse -Filter *.rs | Where-Object { $_.Length -gt 10 } | % { $_.FullName }",
        "(Get-Content 'it''s.txt').Count; git status 2>$null",
        "$lines = Get-Content a.txt; $lines[1..5]",
        "if (Test-Path a) { rg -n x a } else { Write-Output \"no $name\" }",
        "powershell.exe -NoProfile -Command \"gci; sls x a.txt\"",
    ] {
        assert!(!could_write(command), "{command}");
    }
    assert!(!read_in_any_shell("dir | select Name", true).0 && could_write("dir | select Name"));
    assert_eq!(read_in_any_shell(r"Get-Content .\src\a.rs", true).1[0].path.to_str(), Some("./src/a.rs"));
    for command in [r"cat src\a.rs", "Set-Location src; Get-Content a.rs", "pwsh -c 'Get-Content src/a.rs'"] {
        assert!(
            read_in_any_shell(command, true).1.iter().any(|named| named.path.ends_with("src/a.rs")),
            "{command}"
        );
    }
}

#[test]
fn any_other_powershell_can_write() {
    for command in [
        "Get-Content a | Set-Content b",
        "Get-Content a > b",
        "Get-ChildItem | ForEach-Object { Remove-Item $_ }",
        "Get-ChildItem | ForEach-Object Delete",
        "(Get-Item a).Delete()",
        "Get-Item a | % { $_.'Delete'() }",
        "Get-Item a | % { $_.IsReadOnly = $true }",
        "Get-Date; [IO.File]::Delete('a')",
        "Write-Output \"$(Remove-Item a)\"",
        "Get-Date; & './build.ps1'",
        "Get-Date; $x = Remove-Item a",
        "Get-Date; $x=Remove-Item a",
        "if (Test-Path a) { Get-Date } Remove-Item a",
        "Get-Date # '\nRemove-Item a # '",
        "pwsh -Command 'Remove-Item a'",
        r"cd C:\proj\; Remove-Item a",
        "sort.exe a.txt /O b.txt",
    ] {
        assert!(read_in_any_shell(command, true).0, "{command}");
    }
}

#[test]
fn a_command_that_breaks_the_parser_can_write_and_is_still_cut_into_pieces() {
    let command = "cd web; npm install <<END $[\n]\nEND";
    assert!(could_write(command) && super::commands(command).iter().any(|piece| piece.starts_with("npm ")));
    for endless in ["cat <<'' ", "cat <<- \"\" x", "cat <<''\"\" ", "echo $(cat << ) a", "echo ${a<<\r;} b"] {
        assert!(could_write(endless), "{endless}");
    }
    assert!(!could_write("grep -n '^<<<<<<< ' a.rs | grep -c x <<< \"$a\""));
}
