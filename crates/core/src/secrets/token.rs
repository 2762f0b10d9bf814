//! Credentials that announce themselves with a prefix.

use super::{CharacterMix, FoundSecret, ends_at_break, is_base64, is_base64url, run};

/// How much of a body is read to judge it.
const SAMPLE: usize = 96;
const JWT_SAMPLE: usize = 512;

pub(super) struct TokenFormat {
    pub kind: &'static str,
    pub prefixes: &'static [&'static str],
    pub body: TokenBody,
}

/// What must follow a prefix. Lengths are well under the real ones: issuers change them, and a
/// token that was cut short still should not be kept.
#[derive(Clone, Copy)]
pub(super) enum TokenBody {
    /// After a prefix that means nothing else: anything but a few words.
    Any,
    /// After a prefix that names also have, as in `sk-learn`: a long or clearly generated string.
    Random,
    /// Capitals and digits.
    Capitals,
    /// Generated parts joined by dots.
    Dotted,
    /// Base64 of any JSON object begins as a JWT does, so a second part must follow.
    Jwt,
    /// The rest of a URL that is itself the credential.
    Path,
}

const fn format(kind: &'static str, body: TokenBody, prefixes: &'static [&'static str]) -> TokenFormat {
    TokenFormat { kind, prefixes, body }
}

/// The first row that matches names the kind.
pub(super) const FORMATS: &[TokenFormat] = &[
    format("memcourt-token", TokenBody::Random, &["mct_"]),
    format("github-token", TokenBody::Any, &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"]),
    format("gitlab-token", TokenBody::Any, &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"]),
    format("aws-access-key", TokenBody::Capitals, &["AKIA", "ASIA", "ABIA", "ACCA"]),
    format("anthropic-key", TokenBody::Any, &["sk-ant-"]),
    format("openrouter-key", TokenBody::Any, &["sk-or-v1-"]),
    format("openai-key", TokenBody::Any, &["sk-proj-", "sk-svcacct-", "sk-admin-"]),
    format("openai-key", TokenBody::Random, &["sk-"]),
    format("google-key", TokenBody::Any, &["AIza", "GOCSPX-"]),
    format("google-token", TokenBody::Dotted, &["ya29."]),
    format(
        "slack-token",
        TokenBody::Any,
        &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"],
    ),
    format("slack-webhook", TokenBody::Path, &["hooks.slack.com/"]),
    format(
        "discord-webhook",
        TokenBody::Path,
        &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
    ),
    format("stripe-key", TokenBody::Any, &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"]),
    format("npm-token", TokenBody::Random, &["npm_"]),
    format("pypi-token", TokenBody::Random, &["pypi-"]),
    format("rubygems-key", TokenBody::Random, &["rubygems_"]),
    format("docker-token", TokenBody::Any, &["dckr_pat_", "dckr_oat_"]),
    format("huggingface-token", TokenBody::Random, &["hf_"]),
    format("groq-key", TokenBody::Random, &["gsk_"]),
    format("xai-key", TokenBody::Random, &["xai-"]),
    format("perplexity-key", TokenBody::Random, &["pplx-"]),
    format("replicate-token", TokenBody::Random, &["r8_"]),
    format("sendgrid-key", TokenBody::Dotted, &["SG."]),
    format("digitalocean-token", TokenBody::Any, &["dop_v1_", "doo_v1_", "dor_v1_"]),
    format("shopify-token", TokenBody::Any, &["shpat_", "shpss_", "shpca_", "shppa_"]),
    format("square-token", TokenBody::Any, &["sq0atp-", "sq0csp-"]),
    format("atlassian-token", TokenBody::Any, &["ATATT3"]),
    format("linear-key", TokenBody::Any, &["lin_api_"]),
    format("notion-token", TokenBody::Random, &["ntn_"]),
    format("postman-key", TokenBody::Any, &["PMAK-"]),
    format("grafana-token", TokenBody::Random, &["glsa_", "glc_"]),
    format("sentry-token", TokenBody::Any, &["sntrys_", "sntryu_"]),
    format("supabase-key", TokenBody::Random, &["sbp_", "sb_secret_"]),
    format("tailscale-key", TokenBody::Random, &["tskey-"]),
    format("vault-token", TokenBody::Dotted, &["hvs.", "hvb."]),
    format("age-key", TokenBody::Any, &["AGE-SECRET-KEY-1"]),
    format("jwt", TokenBody::Jwt, &["eyJ"]),
];

/// For each ASCII byte, the set of bytes that follow it at the start of some prefix.
static OPENINGS: [u128; 256] = {
    let mut openings = [0; 256];
    let mut row = 0;
    while row < FORMATS.len() {
        let mut index = 0;
        while index < FORMATS[row].prefixes.len() {
            let prefix = FORMATS[row].prefixes[index].as_bytes();
            openings[prefix[0] as usize] |= 1 << prefix[1];
            index += 1;
        }
        row += 1;
    }
    openings
};

pub(super) fn may_start(first: u8, second: u8) -> bool {
    second.is_ascii() && OPENINGS[usize::from(first)] >> second & 1 == 1
}

pub(super) fn at(text: &[u8], start: usize) -> Option<FoundSecret> {
    let (preceding, rest) = text.split_at(start);
    let begins_word = ends_at_break(preceding);
    // Inside a word only the likes of `ghp_` count, which spares most of the table most of the time.
    if !begins_word && rest.get(3) != Some(&b'_') {
        return None;
    }
    FORMATS.iter().find_map(|format| {
        let prefix = format.prefixes.iter().find(|prefix| {
            prefix.as_bytes().first_chunk::<3>() == rest.first_chunk() && rest.starts_with(prefix.as_bytes())
        })?;
        let body = &rest[prefix.len()..];
        if !begins_word {
            let texture = CharacterMix::of(run(body, SAMPLE, |byte| byte.is_ascii_alphanumeric()));
            (texture.is_mixed() && texture.stretch >= 30).then_some(())?;
        }
        let length = format.body.length(body)?;
        Some(FoundSecret { kind: format.kind, span: start..start + prefix.len() + length })
    })
}

impl TokenBody {
    fn admits(self, byte: u8) -> bool {
        match self {
            Self::Any | Self::Random => is_base64url(byte),
            Self::Capitals => byte.is_ascii_alphanumeric(),
            Self::Dotted | Self::Jwt => is_base64url(byte) || byte == b'.',
            Self::Path => is_base64url(byte) || is_base64(byte),
        }
    }

    /// The length of the body that the text begins with, if it does.
    fn length(self, text: &[u8]) -> Option<usize> {
        let sample = run(text, SAMPLE, |byte| self.admits(byte));
        let texture = CharacterMix::of(sample);
        let is_generated = texture.stretch >= 20
            || (sample.len() >= 16 && texture.is_mixed() && texture.stretch >= 12)
            || (sample.len() >= if texture.digit { 32 } else { 40 } && texture.lower && texture.upper);
        let is_credential = match self {
            Self::Any => {
                is_generated
                    || texture.stretch >= 16
                    || (sample.len() >= 12 && texture.digit && texture.stretch >= 6)
            }
            Self::Random => is_generated || (texture.stretch >= 16 && texture.digit),
            Self::Capitals => {
                (12..=24).contains(&sample.len()) && !texture.lower && (texture.digit || sample.len() >= 15)
            }
            Self::Dotted => is_generated && (texture.digit || sample.len() >= 40),
            Self::Jwt => is_jwt(run(text, JWT_SAMPLE, |byte| self.admits(byte))),
            Self::Path => sample.len() >= 20 && (texture.digit || texture.stretch >= 16),
        };
        is_credential.then(|| without_final_dots(run(text, usize::MAX, |byte| self.admits(byte))).len())
    }
}

fn is_jwt(body: &[u8]) -> bool {
    match body.splitn(3, |&byte| byte == b'.').collect::<Vec<_>>().as_slice() {
        [header, claims, _] => header.len() >= 7 && (claims.len() >= 3 || header.len() >= 20),
        [header, claims] => header.len() >= 7 && claims.starts_with(b"eyJ"),
        _ => false,
    }
}

pub(super) fn without_final_dots(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., b'.'] = text {
        text = rest;
    }
    text
}
