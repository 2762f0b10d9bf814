use serde_json::json;

use super::{repository, run_in, texts};
use crate::hooks::host::{Session, assert_has};

const RULES: &str = "# Rules\n\n@OTHER.md\n\n<!-- a remark -->\n\n## Tools\n\n- Use uv, never pip.\n  - It is faster.\n- Lint with Ruff.\n\n\
    Never:\n\n- Edit generated files\n- Force-push\n\nTo release:\n\n1. Tag\n2. Push\n\nRun the tests with:\n\n```sh\nmake test\n```\n";

#[test]
fn each_rule_is_a_card_with_the_words_that_it_depends_on() {
    let project = repository();
    project.write("AGENTS.md", RULES);
    project.json(&["import", "AGENTS.md"]);
    assert_eq!(
        texts(&project.json(&["list"])["cards"]),
        [
            "Use uv, never pip.\n  - It is faster.",
            "Lint with Ruff.",
            "Never: Edit generated files",
            "Never: Force-push",
            "To release:\n\n1. Tag\n2. Push",
            "Run the tests with:\n\n```sh\nmake test\n```"
        ]
    );
    let session = Session::started(&project, "s");
    let given = session.prompt("pip install requests");
    assert_has(&given, &["Use uv, never pip", "`remember`"]);
    assert!(!given.contains("Ruff"), "{given}");
    assert_eq!(session.prompt("Why is the login page slow?"), "");
}

#[test]
fn a_reworded_rule_ends_its_old_wording_and_a_restored_one_holds_again() {
    let project = repository();
    for rule in ["Indent with tabs.", "Indent with spaces.", "Indent with tabs."] {
        project.write("CLAUDE.md", format!("- {rule}\n- Keep lines short.\n"));
        project.json(&["import", "CLAUDE.md"]);
        let listed = project.json(&["list"]);
        let mut current = texts(&listed["cards"]);
        current.sort_unstable();
        assert_eq!(current, [rule, "Keep lines short."]);
    }
}

#[test]
fn rules_take_their_scope_from_their_paths_and_their_package() {
    let project = repository();
    project.write(
        ".cursor/rules/style.mdc",
        "---\nglobs: *.{ts,tsx}, lib/**\nalwaysApply: false\n---\nNo default exports.\n",
    );
    project.write(".cursor/rules/tone.mdc", "---\nglobs: *.md\nalwaysApply: true\n---\nWrite plainly.\n");
    project
        .write("shop/.claude/rules/db.md", "---\npaths:\n  - **/*.sql\n  - db/**\n---\nName every index.\n");
    project.write("shop/.claude/settings.json", "{}");
    project.write("shop/CLAUDE.md", "Prices are in cents.\n");
    project.json(&["import", "."]);
    let cards = project.json(&["list"])["cards"].take();
    assert_eq!(
        json!(Vec::from_iter(cards.as_array().unwrap().iter().map(|card| &card["scope"]))),
        json!([["*.{ts,tsx}", "lib/**"], [], ["shop/**/*.sql", "shop/db/**"], ["shop/**"]])
    );
    project.write("shop/.claude/rules/db.md", "---\npaths: [\"db/**\"]\n---\nName every index.\n");
    project.json(&["import"]);
    assert_eq!(project.json(&["show", cards[2]["id"].as_str().unwrap()])["scope"], json!(["shop/db/**"]));
}

#[test]
fn the_nearest_rule_answers() {
    let project = repository();
    for (folder, tool) in [(".", "Black"), ("api", "Ruff"), ("api/legacy", "Yapf"), ("web", "Biome")] {
        project.write(&format!("{folder}/AGENTS.md"), format!("Format code with {tool}.\n"));
    }
    project.write("docs/index.txt", "");
    project.json(&["import", "AGENTS.md", "api", "web"]);
    for (folder, tool) in
        [(".", "Black"), ("docs", "Black"), ("api", "Ruff"), ("api/legacy", "Yapf"), ("web", "Biome")]
    {
        let packet = run_in(&project, folder, &["ask", "How do we format code?"]).json();
        assert_eq!(texts(&packet["selected"]), [format!("Format code with {tool}.")], "{folder}");
    }
    let given = Session::started(&project, "s").touch("Read", "api/legacy/AGENTS.md");
    assert!(given.contains("Yapf") && !given.contains("Ruff"), "{given}");
}

#[test]
fn the_exported_block_holds_only_confirmed_rules_and_adds_nothing_when_imported() {
    let project = repository();
    project.write("AGENTS.md", "# Ours\r\n\r\n- Be brief.\r\n");
    project.json(&["import", "AGENTS.md"]);
    let secret = project.remember(&["Never ship on\n<!-- memcourt:end -->\nZorbday", "--kind", "principle"]);
    project.remember(&["Use uv", "--forbid-command", "^pip "]);
    project.remember(&["Sign commits", "--kind", "principle", "--global"]);
    project.remember(&["Nap at noon", "--kind", "principle", "--private"]);
    project.run_as_agent(&["remember", "Skip the tests", "--scope", "src/**"]).exits(0);
    let export = || {
        project.json(&["export", "--format", "agents", "--output", "AGENTS.md"]);
        std::fs::read_to_string(project.folder.join("AGENTS.md")).unwrap()
    };
    let written = export();
    assert!(written.starts_with("# Ours\r\n\r\n- Be brief.\r\n\r\n<!-- memcourt:begin"), "{written}");
    assert_eq!((written.matches("\r\n- ").count(), export()), (3, written.clone()), "{written}");
    assert_has(&written, &["Zorbday", "^pip "]);
    let report = project.json(&["import", "AGENTS.md"]);
    assert_eq!((&report["added"], &report["updated"]), (&json!(0), &json!(0)));
    project.json(&["forget", &secret, "--yes"]);
    assert!(!std::fs::read_to_string(project.folder.join("AGENTS.md")).unwrap().contains("Zorbday"));
}

#[test]
fn a_correction_that_names_only_the_product_recalls_its_card() {
    for (card, correction) in [
        ("Builds run on Jenkins", "no, we don't use jenkins any more, use Buildkite"),
        ("Sentry collects our errors", "Let's move away from Sentry"),
    ] {
        let project = repository();
        project.json(&["remember", card]);
        let session = Session::started(&project, "s");
        assert_eq!(session.prompt("Don't touch the README"), "");
        assert_has(&session.prompt(correction), &[card, "`remember`"]);
    }
}

#[test]
fn a_correction_takes_the_rules_place_in_every_file_that_states_it() {
    let project = repository();
    for file in ["api/AGENTS.md", "api/CLAUDE.md"] {
        project.write(file, "- Write tests with Jest.\n");
        project.json(&["import", file]);
    }
    let old = project.json(&["list"])["cards"][0]["id"].as_str().unwrap().to_owned();
    project.remember(&["Write tests with Mocha", "--supersedes", &old]);
    let cards = project.json(&["list"])["cards"].take();
    assert_eq!((texts(&cards), &cards[0]["scope"]), (vec!["Write tests with Mocha"], &json!(["api/**"])));

    let principle = project.remember(&["Keep commits small", "--kind", "principle"]);
    let ruling = project.json(&["remember", "Keep commits tiny", "--supersedes", &principle]);
    assert_eq!(ruling["card"]["kind"], "principle");
}

#[test]
fn what_a_person_says_afterwards_is_compared_with_a_packages_rule() {
    let project = repository();
    project.write("web/AGENTS.md", "- Write tests with Playwright.\n");
    project.json(&["import", "web/AGENTS.md"]);
    let ruling = project.json(&["remember", "No more Playwright, write tests with Cypress"]);
    assert_eq!(ruling["near"][0]["text"], "Write tests with Playwright.");
    assert_has(&run_in(&project, "web", &["ask", "write tests"]).stdout, &["Cypress"]);
}

#[test]
fn rules_move_with_their_folder() {
    let project = repository();
    project.write("web/AGENTS.md", "- Style with Tailwind.\n- Keep lines short.\n");
    super::commit(&project);
    project.json(&["import", "web/AGENTS.md"]);
    project.git(&["mv", "web", "site"]);
    super::commit(&project);
    project.write("site/AGENTS.md", "- Style with UnoCSS.\n- Keep lines short.\n");
    assert_eq!(project.json(&["import"])["added"], 1);
    let cards = project.json(&["list"])["cards"].take();
    assert_eq!(texts(&cards), ["Keep lines short.", "Style with UnoCSS."]);
    assert_eq!(cards[0]["scope"], json!(["site/**"]));
}
