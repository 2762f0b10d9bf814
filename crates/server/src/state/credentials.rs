//! Tokens, sign-in links and sign-ins. Only a secret's hash is kept.
//!
//! A sign-in carries the ID of what opened it, so revoking a token ends its sign-ins too.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use memcourt_core::{Actor, Digest, GroupId, NextStep, Nonce, schema, secrets, text, words};
use memcourt_service::{Error, ErrorKind, Result, keys, require_person};
use schemars::JsonSchema;
use serde::Serialize;

use super::ServerState;
use super::sql::Row;
use crate::Role;

const NAME_CHARACTERS: usize = 40;
/// Stands for whoever signs in by an admin's link, so that their hearings outlast the link.
pub const OWNER: &str = "owner";
const LINK_LIFE: SignedDuration = SignedDuration::from_hours(24);
const SIGN_IN_LIFE: SignedDuration = SignedDuration::from_hours(14 * 24);
const COLUMNS: &str = "id, role, name, created, expires, revoked, workspace";

words! {
    Kind, "kind of credential" {
        Token = "token",
        Link = "link",
        SingleUseLink = "single_use_link",
        SignIn = "browser",
    }
}

/// A token, without its secret.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Token {
    pub id: String,
    pub role: Role,
    /// Recorded in the events that the token writes.
    pub name: Option<String>,
    #[schemars(with = "schema::Time")]
    pub created: Timestamp,
    #[schemars(with = "Option<schema::Time>")]
    pub expires: Option<Timestamp>,
    #[schemars(with = "Option<schema::Time>")]
    pub revoked: Option<Timestamp>,
    pub workspace: String,
}

/// A new token with its secret, which cannot be had again.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Grant {
    pub token: String,
    #[serde(flatten)]
    pub about: Token,
}

impl ServerState {
    pub fn create_token(
        &self,
        actor: &Actor,
        role: Role,
        name: Option<String>,
        expires: Option<Timestamp>,
    ) -> Result<Grant> {
        self.create_token_once(actor, role, name, expires, keys::nonce()?)
    }

    /// The token's ID follows from `request`, so a repeat is refused. Its secret does not.
    pub(crate) fn create_token_once(
        &self,
        actor: &Actor,
        role: Role,
        name: Option<String>,
        expires: Option<Timestamp>,
        request: Nonce,
    ) -> Result<Grant> {
        require_person(actor, "create a token")?;
        // The name goes into signed events, where nothing can erase it.
        let is_fit = |name: &str| {
            (1..=NAME_CHARACTERS).contains(&name.chars().count())
                && name == name.trim()
                && name.chars().all(|c| text::is_word_char(c) || " ._-'’・".contains(c))
                && secrets::redact(name).found.is_empty()
        };
        if name.as_deref().is_some_and(|name| !is_fit(name)) {
            return Err(Error::invalid(format!(
                "a token's name is 1 to {NAME_CHARACTERS} letters, digits, spaces, dots or dashes, such as Build server"
            )));
        }
        if expires.is_some_and(|expires| expires <= Timestamp::now()) {
            return Err(Error::invalid("the token would have expired already; give a time in the future"));
        }
        let id = GroupId(Digest::of(&[&request.0]).prefix()).to_string();
        let token = Token { id, ..self.token(role, expires)? };
        self.issue(Kind::Token, Token { name: Some(name.unwrap_or_else(|| unnamed(&token.id))), ..token })
    }

    /// Oldest first, with those that have expired or were revoked.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM credentials WHERE kind = $1 AND workspace = $2 ORDER BY created, id"
        );
        self.sql.read(&sql, &[&Kind::Token.as_str(), &self.workspace])?.iter().map(Token::from_row).collect()
    }

    pub fn revoke_token(&self, actor: &Actor, id: &str) -> Result<Token> {
        require_person(actor, "revoke a token")?;
        self.sql.write(
            "UPDATE credentials SET revoked = coalesce(revoked, $1) WHERE id = $2 AND workspace = $3 AND id <> $4",
            &[&Timestamp::now().as_second(), &id, &self.workspace, &OWNER],
        )?;
        self.tokens()?.into_iter().find(|token| token.id == id).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, "there is no token with that ID").then(NextStep::ListTokens)
        })
    }

    /// The secret of a new sign-in link.
    pub(crate) fn create_link(&self, role: Role, single_use: bool) -> Result<String> {
        let link = self.token(role, Some(Timestamp::now() + LINK_LIFE))?;
        let id = if role == Role::Admin { OWNER.to_owned() } else { link.id.clone() };
        let kind = if single_use { Kind::SingleUseLink } else { Kind::Link };
        Ok(self.issue(kind, Token { id, ..link })?.token)
    }

    /// Trades a link's secret or a token for a sign-in.
    pub(crate) fn sign_in(&self, secret: &str) -> Result<Option<Grant>> {
        let opener = match self.find(secret, &[Kind::Token, Kind::Link])? {
            Some(opener) => Some(opener),
            None => match self.find(secret, &[Kind::SingleUseLink])? {
                Some(link) if self.discard(secret)? => Some(link),
                _ => None,
            },
        };
        let Some(opener) = opener else { return Ok(None) };
        let end = Timestamp::now() + SIGN_IN_LIFE;
        let expires =
            if secret.starts_with(Kind::Token.prefix()) { opener.expires.unwrap_or(end) } else { end };
        self.issue(Kind::SignIn, Token { expires: Some(expires.min(end)), ..opener }).map(Some)
    }

    /// Ends a sign-in or a link. Says whether there was one.
    pub(crate) fn discard(&self, secret: &str) -> Result<bool> {
        let sql = "DELETE FROM credentials WHERE hash = $1 AND kind <> $2 RETURNING id";
        Ok(!self.sql.write(sql, &[&hash(secret), &Kind::Token.as_str()])?.is_empty())
    }

    pub(crate) fn bearer(&self, secret: &str) -> Result<Option<Token>> {
        self.find(secret, &[Kind::Token])
    }

    pub(crate) fn signed_in(&self, secret: &str) -> Result<Option<Token>> {
        self.find(secret, &[Kind::SignIn])
    }

    fn find(&self, secret: &str, kinds: &[Kind]) -> Result<Option<Token>> {
        let found = self
            .sql
            .read(&format!("SELECT {COLUMNS}, kind FROM credentials WHERE hash = $1"), &[&hash(secret)])?;
        let Some(row) = found.first() else { return Ok(None) };
        let (mut token, kind) = (Token::from_row(row)?, row.get::<String>(7)?);
        if kind == Kind::Token.as_str() {
            token.name.get_or_insert_with(|| unnamed(&token.id));
        }
        Ok(Some(token).filter(|token| token.is_live() && kinds.iter().any(|wanted| wanted.as_str() == kind)))
    }

    fn issue(&self, kind: Kind, about: Token) -> Result<Grant> {
        let secret = new_secret(kind.prefix())?;
        let (created, expires) = (about.created.as_second(), about.expires.map(Timestamp::as_second));
        self.sql.transaction(Some("credentials"), |run| {
            run(
                "DELETE FROM credentials WHERE kind <> $1 AND expires <= $2",
                &[&Kind::Token.as_str(), &Timestamp::now().as_second()],
            )?;
            let Token { id, role, name, workspace, .. } = &about;
            if kind == Kind::Token && !run("SELECT id FROM credentials WHERE id = $1", &[id])?.is_empty() {
                return Err(Error::invalid(format!(
                    "this request has made the token {id} already, and its secret cannot be shown again; if that was lost, revoke it and make another"
                )));
            }
            run(
                "INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6, $7, NULL, $8)",
                &[&hash(&secret), id, &kind.as_str(), &role.as_str(), name, &created, &expires, workspace],
            )
        })?;
        Ok(Grant { token: secret, about })
    }

    fn token(&self, role: Role, expires: Option<Timestamp>) -> Result<Token> {
        let whole_seconds = |time: Timestamp| Timestamp::from_second(time.as_second()).unwrap_or(time);
        Ok(Token {
            id: GroupId(keys::random()?).to_string(),
            role,
            name: None,
            created: whole_seconds(Timestamp::now()),
            expires: expires.map(whole_seconds),
            revoked: None,
            workspace: self.workspace.clone(),
        })
    }
}

impl Kind {
    fn prefix(self) -> &'static str {
        if self == Self::Token { "mct_" } else { "" }
    }
}

impl Token {
    pub fn is_live(&self) -> bool {
        self.revoked.is_none() && self.expires.is_none_or(|expires| Timestamp::now() < expires)
    }

    fn from_row(row: &Row) -> Result<Self> {
        // A mangled row grants the least: the lowest role, and a time long past.
        let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default();
        Ok(Self {
            id: row.get(0)?,
            role: row.get::<String>(1)?.parse().unwrap_or(Role::Reader),
            name: row.get(2)?,
            created: time(row.get(3)?),
            expires: row.get::<Option<i64>>(4)?.map(time),
            revoked: row.get::<Option<i64>>(5)?.map(time),
            workspace: row.get(6)?,
        })
    }
}

/// Every event that a token writes says which token that was.
fn unnamed(id: &str) -> String {
    format!("token-{id}")
}

/// 256 bits from the operating system.
pub fn new_secret(prefix: &str) -> Result<String> {
    Ok(format!("{prefix}{}", URL_SAFE_NO_PAD.encode(keys::random::<32>()?)))
}

fn hash(secret: &str) -> [u8; 32] {
    Digest::of(&[secret.as_bytes()]).0
}

#[cfg(test)]
mod tests {
    use memcourt_core::Door;

    use super::*;

    #[test]
    fn a_token_and_its_sign_ins_end_together() {
        let (state, person) = (ServerState::transient().unwrap(), Actor::person(Door::Cli));
        let grant = state.create_token(&person, Role::Editor, None, None).unwrap();
        let sign_in = state.sign_in(&grant.token).unwrap().unwrap().token;
        assert_eq!(state.signed_in(&sign_in).unwrap().unwrap().role, Role::Editor);
        state.revoke_token(&person, &grant.about.id).unwrap();
        assert_eq!((state.bearer(&grant.token), state.signed_in(&sign_in)), (Ok(None), Ok(None)));
    }

    #[test]
    fn an_expired_token_opens_nothing() {
        let state = ServerState::transient().unwrap();
        let old =
            state.issue(Kind::Token, state.token(Role::Admin, Some(Timestamp::now())).unwrap()).unwrap();
        assert!(state.bearer(&old.token).unwrap().is_none() && state.sign_in(&old.token).unwrap().is_none());
    }

    #[test]
    fn each_secret_opens_only_its_own_door() {
        let state = ServerState::transient().unwrap();
        let link = state.create_link(Role::Admin, true).unwrap();
        assert_eq!((state.bearer(&link), state.signed_in(&link)), (Ok(None), Ok(None)));
        let sign_in = state.sign_in(&link).unwrap().unwrap().token;
        assert!(state.sign_in(&link).unwrap().is_none(), "the link was for one use");
        assert!(state.bearer(&sign_in).unwrap().is_none() && state.sign_in(&sign_in).unwrap().is_none());
    }
}
