//! Words that are alternatives to one another.

use crate::terms::WordTable;

/// Each group starts with its name. Products of one kind compete wherever they are used; kinds that share
/// the part before a `/` compete only for a stated purpose. A `!` marks qualities that exclude one another
/// after any verb.
static FAMILIES: WordTable = WordTable::new(
    "data/database postgresql mysql mariadb sqlite mongodb dynamodb cassandra cockroachdb oracle mssql couchdb
       firestore spanner aurora neo4j;
     data/cache redis memcached valkey;
     data/search elasticsearch opensearch solr meilisearch algolia typesense;
     data/queue kafka rabbitmq sqs nats pulsar activemq kinesis;
     data/warehouse snowflake bigquery redshift clickhouse databricks duckdb;
     data/storage s3 gcs minio dropbox onedrive sharepoint glacier;
     host/cloud aws gcp azure heroku vercel netlify digitalocean hetzner linode cloudflare fly.io;
     host/orchestrator kubernetes nomad ecs swarm fargate lambda openshift;
     host/distribution ubuntu debian alpine fedora centos rhel arch nixos;
     host/platform linux windows macos ios android;
     code/language python java rust go javascript typescript ruby php kotlin swift scala elixir c c++ c# perl
       haskell r julia matlab node stata spss;
     ui/framework react vue angular svelte ember solidjs htmx;
     web/framework django flask fastapi rails laravel express spring axum actix;
     learning/framework pytorch tensorflow jax keras;
     test/framework jest vitest mocha pytest unittest junit;
     browser/framework playwright cypress selenium puppeteer;
     build/ci jenkins circleci travis buildkite teamcity actions;
     build/forge github gitlab bitbucket gitea;
     build/vcs git mercurial svn perforce;
     build/bundler webpack vite rollup esbuild parcel;
     build/tool maven gradle bazel cmake meson;
     package/manager npm yarn pnpm bun pip poetry uv conda pipenv;
     infrastructure/tool terraform pulumi cloudformation ansible puppet opentofu;
     web/proxy nginx haproxy traefik caddy envoy;
     watch/monitoring datadog prometheus grafana splunk newrelic honeycomb cloudwatch loki;
     work/tracker jira linear trello asana youtrack;
     work/wiki confluence notion obsidian;
     work/chat slack teams discord mattermost zulip;
     text/editor vim neovim emacs vscode intellij sublime helix zed;
     text/shell bash zsh fish powershell;
     text/markup markdown latex asciidoc restructuredtext typst;
     pay/provider stripe paypal adyen braintree paddle;
     mail/provider sendgrid mailgun postmark ses mailchimp;
     wire/format json xml yaml toml csv protobuf avro parquet;
     wire/protocol rest grpc graphql soap;
     wire/transport tcp udp;
     image/format png jpeg webp svg tiff avif;
     book/format epub pdf mobi docx;
     secret/algorithm bcrypt argon2 scrypt pbkdf2 md5 sha1 sha256;
     legal/license mit apache gpl agpl lgpl bsd mpl;
     type/font garamond helvetica arial baskerville caslon palatino georgia calibri futura minion roboto inter;
     cite/style apa mla harvard ieee ap;
     speech/language english french german spanish italian portuguese dutch japanese chinese korean russian;
     spelling/variety british american canadian australian;
     nation/country germany france spain italy portugal netherlands uk usa america canada mexico brazil japan china
       india australia ireland sweden norway poland switzerland austria england scotland europe asia africa;
     town/city london paris berlin frankfurt munich amsterdam dublin madrid lisbon rome vienna prague zurich stockholm
       tokyo seoul beijing shanghai singapore sydney mumbai toronto vancouver chicago boston seattle austin;
     compass/region east west north south central northeast northwest southeast southwest;
     money/currency usd eur gbp jpy chf dollar euro pound yen;
     maker/car toyota honda ford tesla bmw audi volvo volkswagen subaru mazda;
     taste/drink tea coffee;
     !/color red green blue yellow orange purple pink black white gray brown navy teal silver gold;
     !/theme dark light;
     !/indentation tab space;
     !/case camelcase snake kebab pascalcase uppercase lowercase;
     !/visibility public private;
     !/audience internal external;
     !/timing synchronous asynchronous;
     !/trigger manual manually automatic automatically automated;
     !/direction ascending descending;
     !/side left right;
     !/state stateless stateful;
     !/mutability mutable immutable;
     !/orientation portrait landscape;
     !/finish matte gloss glossy;
     !/binding hardcover paperback ebook audiobook;
     !/tense past present future;
     !/level debug info warn warning error trace;
     !/priority low medium high critical;
     !/presence remote remotely onsite hybrid;
     !/diet vegan vegetarian pescatarian;
     !/marital single married divorced;
     !/multiplicity double triple;
     !/system metric imperial;
     !/structure monolith microservice;
     !/length concise verbose terse detailed;
     !/register formal informal casual;
     !/season summer autumn winter;
     !/daytime morning afternoon evening night;
     !/merge squash rebase",
);

/// Words that pick out different things of one kind: a question about one is not answered by another.
pub(super) static CONTRASTS: WordTable = WordTable::new(
    "production staging development sandbox qa; minimum maximum average median; start end; open close;
     read write; upload download; input output; import export; inbound outbound; frontend backend;
     first second third fourth fifth last; primary secondary replica; width height depth weight;
     north south east west; arrive depart; weekday weekend; domestic international; mobile desktop web;
     mother father sister brother wife husband son daughter; breakfast lunch dinner; cat dog; adult child student;
     daily weekly monthly quarterly annual; training validation; control treatment; home office;
     live work born study; editor design translate illustrate publish narrate print",
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Family(&'static str);

impl Family {
    /// `concept` is the form that `synonyms::concept` gives.
    pub(super) fn of(concept: &str) -> Option<Self> {
        FAMILIES.head(concept).or_else(|| FAMILIES.head(concept.strip_suffix('s')?)).map(Self)
    }

    /// The noun for a member: "database".
    pub(super) fn noun(self) -> &'static str {
        self.0.split_once('/').map_or(self.0, |(_, noun)| noun)
    }

    pub(super) fn is_quality(self) -> bool {
        self.0.starts_with('!')
    }

    pub(super) fn can_replace(self, other: Self) -> bool {
        self == other || (!self.is_quality() && self.0.split('/').next() == other.0.split('/').next())
    }
}
