//! The addresses that `psql` takes, a standby, and a pooler.

use std::path::Path;

use postgres::{Client, NoTls};
use serde_json::json;

use super::site::Site;
use super::support::{Project, Run};
use super::{card, provisioned, setting};

/// A file that `scripts/postgres` made.
fn made(name: &str) -> String {
    Path::new(&setting("MEMCOURT_TEST_FOLDER")).join(name).to_str().unwrap().to_owned()
}

fn port_of(server: &str) -> String {
    std::fs::read_to_string(made(&format!("{server}.port"))).unwrap().trim().to_owned()
}

/// The same database, through another of the test's servers.
fn through(server: &str, url: &str) -> String {
    url.replace(&format!(":{}/", port_of("primary")), &format!(":{}/", port_of(server)))
}

fn list(project: &Project, options: &[String], address: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = project.command(&["team", "list", "--database", address, "--signing-key", &options[3]]);
    let run = Run::of(command.envs(variables.iter().copied()), "");
    assert!(!run.stderr.contains("postgres://memcourt"), "{run:?}");
    run
}

/// Returns once the standbys have all that the primary has.
fn replicate(url: &str) {
    let mut primary = Client::connect(url, NoTls).unwrap();
    let written: String = primary.query_one("SELECT pg_current_wal_insert_lsn()::text", &[]).unwrap().get(0);
    primary.batch_execute("SELECT txid_current(); SELECT pg_switch_wal()").unwrap();
    let sql = "SELECT count(*) FROM pg_stat_replication WHERE replay_lsn >= $1::text::pg_lsn";
    let has_arrived = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        primary.query_one(sql, &[&written]).unwrap().get::<_, i64>(0) == 2
    };
    assert!((0..600).any(has_arrived));
}

#[test]
fn a_safeguard_that_cannot_be_kept_is_named_and_not_passed_over() {
    let (project, options) = provisioned();
    let checked = format!("{}?sslmode=verify-full&sslrootcert={}", options[1], made("ca.crt"));
    for (address, variable, named) in [
        (checked.clone(), ("PGSERVICE", "shop"), "`service`"),
        (checked.clone(), ("PGSSLCRL", "revoked.crl"), "`sslcrl`"),
        (format!("{}?sslmode=prefer", options[1]), ("PGSSLROOTCERT", "system"), "`sslmode`"),
    ] {
        assert!(list(&project, &options, &address, &[variable]).exits(2).stderr.contains(named), "{named}");
    }
}

#[test]
fn each_sslmode_checks_what_psql_checks() {
    let (project, options) = provisioned();
    list(&project, &options, &options[1], &[]).exits(0);
    replicate(&options[1]);
    for (server, host, mode, roots, works) in [
        ("primary", "127.0.0.1", "disable", "", true),
        ("primary", "127.0.0.1", "allow", "", true),
        ("primary", "127.0.0.1", "prefer", "", true),
        ("primary", "127.0.0.1", "verify-full", "", false),
        ("primary", "127.0.0.1", "verify-full", "ca.crt", true),
        ("primary", "localhost", "verify-full", "ca.crt", false),
        ("primary", "localhost", "verify-ca", "ca.crt", true),
        ("primary", "127.0.0.1", "require", "self-signed.crt", false),
        ("self-signed", "127.0.0.1", "require", "", true),
        ("self-signed", "localhost", "verify-full", "self-signed.crt", true),
        ("self-signed", "127.0.0.1", "verify-full", "self-signed.crt", false),
        ("self-signed", "localhost", "verify-ca", "ca.crt", false),
        ("chained", "localhost", "verify-full", "ca.crt", true),
        ("chained", "localhost", "verify-ca", "self-signed.crt", false),
    ] {
        let roots = if roots.is_empty() { String::new() } else { made(roots) };
        let url = through(server, &options[1]).replace("127.0.0.1", host);
        let run = list(&project, &options, &format!("{url}?sslmode={mode}&sslrootcert={roots}"), &[])
            .exits(i32::from(!works));
        assert!(works || run.stderr.contains("certificate"), "{run:?}");
    }
    let by_the_system = format!("{}?sslmode=verify-full", options[1]);
    list(&project, &options, &by_the_system, &[("SSL_CERT_FILE", &made("ca.crt"))]).exits(0);
}

#[test]
fn a_password_may_come_from_the_environment_and_what_is_not_supported_is_named() {
    let (project, options) = provisioned();
    let (password, name) =
        (std::fs::read_to_string(made("password")).unwrap(), options[1].rsplit('/').next().unwrap());
    let pairs =
        format!("host=127.0.0.1 port={} user=memcourt dbname={name} gssencmode=disable", port_of("primary"));
    list(&project, &options, &pairs, &[]).exits(1);
    list(&project, &options, &pairs, &[("PGPASSWORD", password.trim())]).exits(0);
    for pair in [
        "sslmode=strict",
        "target_session_attrs=best",
        "gssencmode=require",
        "service=shop",
        "sslmode=require&sslrootcert=nowhere",
    ] {
        let parameter = pair.rsplit('&').next().unwrap().split('=').next().unwrap();
        let run = list(&project, &options, &format!("{}?{pair}", options[1]), &[]).exits(2);
        assert!(run.stderr.contains(&format!("`{parameter}`")), "{run:?}");
    }
}

#[test]
fn a_role_needs_only_a_schema_of_its_own() {
    for schema in ["memcourt", "\"Our Notes\""] {
        let (project, mut options) = provisioned();
        let role = options[1].rsplit('/').next().unwrap().to_owned();
        let mut admin = Client::connect(&options[1], NoTls).unwrap();
        admin.batch_execute(&format!("CREATE ROLE {role} LOGIN PASSWORD 'own'")).unwrap();
        options[1] = format!("postgres://{role}:own@{}", options[1].split_once('@').unwrap().1);
        assert!(list(&project, &options, &options[1], &[]).exits(1).stderr.contains("CREATE SCHEMA"));
        admin.batch_execute(&format!("CREATE SCHEMA {schema} AUTHORIZATION {role}")).unwrap();
        let site = Site::start(project, options);
        site.api(&site.token("ana", "editor"), "cards", card("Tests run nightly."));
        assert_eq!(admin.query(&format!("SELECT 1 FROM {schema}.events"), &[]).unwrap().len(), 2);
    }
}

#[test]
fn a_standby_answers_questions_but_is_not_ready_and_the_target_chooses_among_servers() {
    let primary = super::site();
    let (token, url) = (primary.token("ana", "editor"), &primary.options[1]);
    primary.api(&token, "cards", card("Tests run nightly."));
    replicate(url);
    let both = url.replace("@127.0.0.1:", &format!("@127.0.0.1:{},127.0.0.1:", port_of("chained")));
    for (target, status) in [
        ("any", 503),
        ("read-write", 200),
        ("read-only", 503),
        ("primary", 200),
        ("standby", 503),
        ("prefer-standby", 503),
    ] {
        let mut options = primary.options.clone();
        options[1] = format!("{both}?target_session_attrs={target}");
        let site = Site::start(Project::bare(), options);
        assert_eq!(
            site.api(&token, "ask", Some(json!({ "question": "When do tests run?" })))["status"],
            "answered"
        );
        assert_eq!(
            (site.call("", "/readyz", None).0, site.call(&token, "/api/v1/cards", card(target)).0),
            (status, status),
            "{target}"
        );
    }
    let only_primary = |target| {
        list(&primary.project, &primary.options, &format!("{url}?target_session_attrs={target}"), &[])
    };
    only_primary("prefer-standby").exits(0);
    assert!(only_primary("standby").exits(1).stderr.contains("target_session_attrs"));
}

#[test]
fn servers_share_a_pooler_that_gives_each_transaction_another_session() {
    let (project, mut options) = provisioned();
    options[1] = through("pooler", &options[1]);
    let sites = [Site::start(project, options.clone()), Site::start(Project::bare(), options)];
    let token = sites[0].token("ana", "admin");
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let (site, token) = (&sites[writer % 2], &token);
            scope.spawn(move || {
                (0..5).for_each(|n| drop(site.api(token, "cards", card(&format!("Note w{writer}n{n}")))))
            });
        }
    });
    assert_eq!(
        sites[0].api(&token, "claims", Some(json!({ "task": "Tidy", "seconds": 60 })))["granted"],
        true
    );
    assert_eq!(sites[1].api(&token, "verify", None)["events"], 31);
}
