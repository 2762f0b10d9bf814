//! Samples are put together at run time, so that the repository holds nothing shaped like a token.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::token::{FORMATS, TokenBody};
use super::*;

fn generated(length: usize) -> String {
    "q7Zk2Rw9Xb4Tn6Vd".chars().cycle().take(length).collect()
}

/// `«` and `»` mark the credential.
fn check(marked: &str, kind: &str) {
    let (start, rest) = marked.split_once('«').unwrap();
    let (secret, end) = rest.split_once('»').unwrap();
    let text = [start, secret, end].concat();
    let redacted = redact(&text);
    assert_eq!(redacted.text, format!("{start}[redacted {kind}]{end}"));
    assert_eq!(redacted.found, [kind]);
    assert_eq!(redact(&redacted.text), Redacted { text: redacted.text.clone(), found: vec![] });
}

#[test]
fn every_format_is_found_wherever_it_stands() {
    for format in FORMATS {
        let bodies = match format.body {
            TokenBody::Any => vec![generated(14), generated(300), "a".repeat(36)],
            TokenBody::Random => vec![generated(20), format!("{0}-{0}_{0}-{0}", generated(10))],
            TokenBody::Capitals => vec![generated(16).to_uppercase(), generated(15).to_uppercase()],
            TokenBody::Dotted | TokenBody::Jwt => vec![format!("{0}.{0}.{0}", generated(22))],
            TokenBody::Path => vec![format!("services/T01/B02/{}", generated(24))],
        };
        for (prefix, body) in
            format.prefixes.iter().flat_map(|prefix| bodies.iter().map(move |body| (prefix, body)))
        {
            for (start, end) in [
                ("", ""),
                ("use ", "."),
                ("鍵は", "です"),
                ("API_KEY=", " x"),
                ("\"a\\n", "\""),
                ("Bearer ", ""),
            ] {
                check(&format!("{start}«{prefix}{body}»{end}"), format.kind);
            }
        }
    }
}

#[test]
fn credentials_are_found_by_what_surrounds_them() {
    let cases = [
        ("postgres://app:«hunter2»@db.example/x", "url-password"),
        ("redis://:«p@ss/wörd»@cache:6379/0", "url-password"),
        ("curl -s -u admin:«hunter2» example.com", "password"),
        ("Authorization: Bearer «RANDOM».", "bearer-token"),
        ("{\"Authorization\": \"Basic «RANDOM==»\"}", "basic-credentials"),
        ("aws_secret_access_key = «/RANDOM+a»", "aws-secret-key"),
        ("AccountName=a;AccountKey=«RANDOM==»;EndpointSuffix=b", "azure-key"),
        ("https://example.com/?access_token=«RANDOM»&page=2", "token"),
        ("export SERVICE_API_KEY=«0123456789abcdef»", "api-key"),
        ("**API key:** `«RANDOM»`", "api-key"),
        ("config['clientSecret'] = '«RANDOM»'", "secret"),
        ("{\\\"password\\\": \\\"«swordfish»\\\"}", "password"),
        ("DB_PASSWORD=«swordfish»", "password"),
        ("password: «hunter2x9», as before", "password"),
        ("passphrase = \"«purple walrus eats lamps»\"", "password"),
        ("The staging password is «Tr0ub&dor».", "password"),
        ("login --password «hunter2x9» --verbose", "password"),
        ("Use mysql -u root -p«S3cr3tPassw0rd1» to connect", "password"),
        ("mysqldump -h db \\\n  -p'«two words»' shop", "password"),
        ("docker exec db /usr/bin/mariadb -p«swordfish».", "password"),
        ("mysql --password=«abc» shop", "password"),
        ("sshpass -p «swordfish» ssh -p 2222 host", "password"),
        ("`redis-cli -h cache -a «swordfish»`", "password"),
        ("docker login -u ci -p «swordfish» registry.example", "password"),
        ("sqlcmd -S db -U sa -P \"«Pa55 word»\"", "password"),
        ("smbclient //files/share -U ana%«swordfish»", "password"),
        ("curl -uadmin:«swordfish» example.com", "password"),
        ("openssl enc -aes256 -pass pass:«swordfish»", "password"),
        ("CREATE USER app IDENTIFIED BY '«swordfish»';", "password"),
        ("alter role app with password '«swordfish»'", "password"),
        ("echo «swordfish» | docker login -u ci --password-stdin", "password"),
        ("echo 'ana:«swordfish»' | sudo chpasswd", "password"),
        ("mysqladmin -u root password «swordfish»", "password"),
        ("lftp -u ana,«swordfish» files.example", "password"),
        ("db_pass: «Summer2024»", "password"),
        ("db_pass: «CorrectHorse2»", "password"),
    ];
    for (marked, kind) in cases {
        check(&marked.replace("RANDOM", &generated(32)), kind);
    }
}

#[test]
fn private_keys_go_whole_however_they_were_pasted() {
    let line = generated(64);
    for label in ["", "RSA ", "OPENSSH "] {
        let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} {label}PRIVATE KEY-----"));
        for gap in ["\n", "\r\n", "\\n", "\\\\n", " ", "\n> ", "\\n\" +\n  \""] {
            check(&format!("key «{}» done", [&begin, &line, &line, "abcd", &end].join(gap)), "private-key");
            check(&format!("«{}»\n\nThat was the key.", [&*begin, &line, &line].join(gap)), "private-key");
        }
        check(
            &format!("«{begin}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES,01\n\n{line}\n{end}»"),
            "private-key",
        );
        check(&format!("«{begin}\n{line}\n(lines left out)\n{line}\n{end}»"), "private-key");
        assert!(redact(&format!("It lies between '{begin}' and '{end}'.")).found.is_empty());
        assert!(redact(&format!("A key file starts with {begin} and has several lines.")).found.is_empty());
    }
}

#[test]
fn ordinary_text_passes() {
    let texts = [
        "Use sk-learn, task-management-and-scheduling2024, npm_config_registry and hf_hub_download.",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 550e8400-e29b-41d4-a716-446655440000",
        "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "TOKEN=${TOKEN} password=<password> API_KEY=$API_KEY secret: {{ vault.secret }} API_KEY=your-key-here",
        "Tokens start with ghp_ or sk-ant-, like ghp_... or sk-ant-api03-your-key-goes-here.",
        "https://example.com:8080/@user ssh://git@example.com:22/a postgres://user:password@localhost/db",
        "postgres://app:${DB_PASSWORD}@db mysql://root:***@db http://[::1]:80/a@b",
        "token_limit=4000 max_token: 128000 password_policy=rotate bypass=abc12345 PWD=/home/me/src2",
        "The password is required. The password is base64-encoded. Password: argon2id. First pass: 2024-01-05.",
        "password = os.environ['DB_PASS1']; token = lexer.next_token(); password=self.password",
        "password: DB_PASSWORD_V2, secret: /run/secrets/db1, auth: OAuth2PasswordBearer, token: ERC-20",
        "password = \"Please enter your password\"",
        "Bearer authentication beats basic authentication in the ASIAPACIFIC region.",
        "private_key = Ed25519PrivateKey.generate(); wait for the \"password:\" prompt and then type in",
        "arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-Ab12Cd",
        "docker run -u 1000:1000 image",
        "mysql -u root -p shop; mysql -P3306 -p$MYSQL_PWD; mkdir -pv mysql && cp -pr a b",
        "docker run --name mysql -p3306:3306 mysql; docker run --name mongo -p 27017:27017 mongo",
        "Use mysql for orders and run find . -print afterwards",
        "echo $TOKEN | docker login --password-stdin; echo done | sudo -s",
        "Plugins are stored as Box<RenderPass: 'static>",
        "fn draw<'a>(render_pass: &RenderPass<'a>, password: &'a str, secret: &[u8]) where LintPass: 'static + Send",
        "trait LatePass: 'static + Debug + 'a {} impl<ShadowPass: Send+Sync> X for RenderPass::new2",
        "struct Frame { main_pass: Box<DepthPass3>, shadowPass: ShadowPass }",
    ];
    for text in texts {
        assert_eq!(redact(text).text, text);
        assert!(matches!(redact(text).text, Cow::Borrowed(_)));
    }
}

#[test]
fn fields_are_judged_by_name_and_value() {
    for (name, value) in [("password", "hunter2x9"), ("dbPass", "swordfish"), ("api_key", &generated(12))] {
        assert!(is_secret_field(name, value), "{name}");
    }
    let plain = [
        ("token_limit", "4000"),
        ("password_policy", "rotate"),
        ("password", "required"),
        ("auth", "oauth2"),
        ("password", "[redacted password]"),
    ];
    for (name, value) in plain {
        assert!(!is_secret_field(name, value), "{name}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn redaction_is_idempotent_and_keeps_characters_whole(
        text in r#"(password|token|ghp_|eyJ|Bearer |://|q7Zk2Rw9Xb|[=:@.&"' \n\\é鍵]){0,16}"#
    ) {
        let once = redact(&text).text;
        prop_assert!(!once.contains(char::REPLACEMENT_CHARACTER));
        prop_assert_eq!(redact(&once).text, once.clone());
    }

    #[test]
    fn any_memcourt_token_is_found(body in "[A-Za-z0-9_-]{43}") {
        prop_assert_eq!(redact(&format!("mct_{body}")).found, ["memcourt-token"]);
    }
}
