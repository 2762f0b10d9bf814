//! Leases on named tasks. They tell agents what others are doing, and no rule reads them.

use jiff::Timestamp;
use memcourt_agent::mcp::Claims;
use memcourt_core::{GroupId, secrets, text};
use memcourt_service::team::{Claim, ClaimAnswer, ClaimRequest, USUAL_CLAIM_SECONDS};
use memcourt_service::{Error, Result, Service};

use super::ServerState;
use super::sql::Row;
use crate::caller::Caller;

const NAME_BYTES: usize = 200;
const LONGEST_SECONDS: u32 = 24 * 60 * 60;
const MOST_CLAIMS: i64 = 1_000;
const COLUMNS: &str = "task, member, session, expires, holder";

/// One token's way to its workspace's claims.
#[derive(Clone)]
pub struct TokenClaims {
    state: ServerState,
    token: String,
    member: String,
}

impl ServerState {
    pub(crate) fn claims_of(&self, caller: &Caller) -> TokenClaims {
        let member = caller.member.clone().unwrap_or_else(|| caller.id.clone());
        TokenClaims { state: self.clone(), token: caller.id.clone(), member }
    }

    pub(crate) fn claims(&self) -> Result<Vec<Claim>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM claims WHERE workspace = $1 AND expires > $2 ORDER BY expires, task"
        );
        self.sql.read(&sql, &[&self.workspace, &Timestamp::now().as_second()])?.iter().map(claim).collect()
    }
}

impl TokenClaims {
    pub fn claim(&self, request: &ClaimRequest, now: Timestamp) -> Result<ClaimAnswer> {
        let (task, session) =
            (checked(&request.task)?, checked(request.session.as_deref().unwrap_or_default())?);
        if task.is_empty() || request.seconds > LONGEST_SECONDS {
            return Err(Error::invalid(
                "a claim names a task, and lasts at most a day; claim it again to renew it",
            ));
        }
        let (workspace, key, holder) = (&self.state.workspace, text::fold(&task), self.holder(request.seat));
        self.state.sql.transaction(Some(&format!("claims {workspace}")), |run| {
            run("DELETE FROM claims WHERE workspace = $1 AND expires <= $2", &[workspace, &now.as_second()])?;
            let held = run(
                &format!("SELECT {COLUMNS} FROM claims WHERE workspace = $1 AND key = $2"),
                &[workspace, &key],
            )?;
            if let Some(row) = held.first()
                && (row.get::<String>(4)? != holder || row.get::<String>(2)? != session)
            {
                return Ok(ClaimAnswer { granted: false, claim: Some(claim(row)?) });
            }
            run("DELETE FROM claims WHERE workspace = $1 AND key = $2", &[workspace, &key])?;
            if request.seconds == 0 {
                return Ok(ClaimAnswer { granted: true, claim: None });
            }
            let expires = now.as_second() + i64::from(request.seconds);
            let sql = format!(
                "INSERT INTO claims SELECT $1, $2, $3, $4, $5, $6, $7
                 WHERE (SELECT count(*) FROM claims WHERE workspace = $1) < {MOST_CLAIMS} RETURNING {COLUMNS}"
            );
            let taken = run(&sql, &[workspace, &key, &task, &holder, &self.member, &session, &expires])?;
            let full =
                || Error::invalid(format!("{MOST_CLAIMS} tasks are claimed already; release some first"));
            Ok(ClaimAnswer { granted: true, claim: Some(claim(taken.first().ok_or_else(full)?)?) })
        })
    }

    /// A handoff ends its session's claims, and those that the same laptop made with no session.
    pub fn release(&self, seat: Option<GroupId>, session: &str) -> Result<()> {
        let sql = "DELETE FROM claims WHERE workspace = $1 AND holder = $2 AND session IN ('', $3)";
        let session = checked(session).unwrap_or_default();
        self.state.sql.write(sql, &[&self.state.workspace, &self.holder(seat), &session]).map(drop)
    }

    fn holder(&self, seat: Option<GroupId>) -> String {
        seat.map_or_else(|| self.token.clone(), |seat| format!("{} {seat}", self.token))
    }
}

impl Claims for TokenClaims {
    fn take(&self, _: &Service, task: &str, session: Option<String>) -> Result<ClaimAnswer> {
        let request =
            ClaimRequest { task: task.to_owned(), seconds: USUAL_CLAIM_SECONDS, seat: None, session };
        self.claim(&request, Timestamp::now())
    }

    fn end(&self, session: &str) -> Result<()> {
        self.release(None, session)
    }
}

fn checked(name: &str) -> Result<String> {
    if name.len() > NAME_BYTES || name.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "a task or session is named in one line of at most {NAME_BYTES} bytes; shorten it"
        )));
    }
    Ok(secrets::redact(name.trim()).text.into_owned())
}

fn claim(row: &Row) -> Result<Claim> {
    Ok(Claim {
        task: row.get(0)?,
        member: row.get(1)?,
        session: Some(row.get::<String>(2)?).filter(|session| !session.is_empty()),
        expires: Timestamp::from_second(row.get(3)?).unwrap_or_default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_is_renewed_by_its_holder_and_passes_on_when_it_expires() {
        let state = ServerState::transient().unwrap();
        let granted =
            [("a", 0), ("b", 59), ("a", 59), ("b", 60), ("b", 119), ("a", 120)].map(|(token, at)| {
                let request = ClaimRequest { task: "Upgrade".into(), seconds: 60, seat: None, session: None };
                let now = Timestamp::from_second(at).unwrap();
                let claims_of =
                    TokenClaims { state: state.clone(), token: token.into(), member: token.into() };
                claims_of.claim(&request, now).unwrap().granted
            });
        assert_eq!(granted, [true, false, true, false, true, false]);
    }
}
