//! The workspaces of one database, and a server's way into each.

use postgres::types::Type;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use memcourt_core::ledger::Event;
use memcourt_core::{Actor, NextStep, Nonce, PublicKey};
use memcourt_service::team::Projection;
use memcourt_service::{Error, ErrorKind, Home, Result, RotateKey, Service, keys, require_person};

use crate::database::{column, lock, mangled};
use crate::ledger::{Keys, Ledger, put};
use crate::{Connection, Database};

pub const DEFAULT_WORKSPACE: &str = "default";
const NAME_BYTES: usize = 40;
const EVENTS_PER_PUT: usize = 500;
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Deployment {
    database: Database,
    keys: Arc<Keys>,
    projections: PathBuf,
    opened: Mutex<HashMap<String, Projection>>,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct TeamWorkspace {
    pub name: String,
    pub ledger: Nonce,
    pub events: u64,
    /// The key that is due to sign its next event.
    pub signer: PublicKey,
}

impl Deployment {
    /// New workspaces are signed by the last of `key_files`.
    pub fn open(url: &str, key_files: &[PathBuf], home: &Home) -> Result<Self> {
        let mut others = key_files.iter().map(|file| signing_key(file)).collect::<Result<Vec<_>>>()?;
        let first = others.pop().ok_or_else(|| {
            Error::invalid("a team's database was named, but not its servers' key")
                .then(NextStep::GiveSigningKey)
                .then(NextStep::CreateKey)
        })?;
        Ok(Self {
            database: Database::open(url)?,
            keys: Arc::new(Keys { first, others }),
            projections: home.folder().join("projections"),
            opened: Mutex::default(),
        })
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    pub fn workspaces(&self) -> Result<Vec<TeamWorkspace>> {
        let sql = "SELECT name, ledger, seq, signer FROM workspaces, LATERAL (
            SELECT seq, signer FROM events WHERE workspace = id ORDER BY seq DESC LIMIT 1) AS head ORDER BY name";
        let described = |row| {
            let (ledger, signer) = (parsed(row, 1)?, parsed(row, 3)?);
            Ok(TeamWorkspace {
                name: column(row, 0)?,
                ledger,
                events: column::<i64>(row, 2)?.cast_unsigned(),
                signer,
            })
        };
        self.database.read(sql, &[])?.iter().map(described).collect()
    }

    /// Fails if a workspace is due to be signed by a key that was not given.
    pub fn check_keys(&self) -> Result<()> {
        self.workspaces()?.iter().try_for_each(|workspace| {
            let signer = self.projection(&workspace.name)?.upstream.signer(workspace.signer).map(drop);
            signer.map_err(|error| Error::invalid(format!("{}: {error}", workspace.name)))
        })
    }

    /// Founds an empty workspace unless the name is taken. Says whether it did.
    pub fn create(&self, actor: &Actor, name: &str) -> Result<bool> {
        require_person(actor, "create a team's workspace")?;
        let genesis = Service::genesis(actor, &self.keys.first)?;
        let Some((mut connection, id)) = self.register(name, genesis.envelope.ledger)? else {
            return Ok(false);
        };
        put(&mut connection, id, &[genesis])?;
        connection.commit().map(|()| true)
    }

    /// Founds a workspace with the whole history of `memory`, whose key hands over to the servers'.
    pub fn create_from(&self, actor: &Actor, name: &str, service: &Service) -> Result<()> {
        service.hand_over(actor, self.keys.first.public(), |ledger| {
            let (mut connection, id) = self.register(name, ledger.head().ledger)?.ok_or_else(|| {
                Error::invalid("the database has a workspace of that name, or with this ledger")
                    .then(NextStep::ListTeams)
            })?;
            let salts: String = ledger.salts()?.iter().map(|salt| format!(" {salt}")).collect();
            connection.query(
                "UPDATE workspaces SET salts = salts || $1::text WHERE id = $2",
                &[(&salts, Type::TEXT), (&id, Type::INT8)],
            )?;
            let mut batch: Vec<Event> = Vec::new();
            ledger.each_verified_event(|event| {
                batch.push(event.clone());
                if batch.len() < EVENTS_PER_PUT {
                    Ok(())
                } else {
                    put(&mut connection, id, &std::mem::take(&mut batch))
                }
            })?;
            put(&mut connection, id, &batch)?;
            connection.commit()
        })
    }

    /// Hands every workspace to the key in `next`. Gives those that changed, so a repeat finishes the job.
    pub fn rotate(&self, actor: &Actor, next: &Path) -> Result<(PublicKey, Vec<String>)> {
        require_person(actor, "rotate a key")?;
        let (next, mut rotated) = (signing_key(next)?.public(), Vec::new());
        for workspace in self.workspaces()?.into_iter().filter(|workspace| workspace.signer != next) {
            self.projection(&workspace.name)?.open(PATIENCE)?.call(actor, RotateKey(next))?;
            rotated.push(workspace.name);
        }
        Ok((next, rotated))
    }

    pub fn projection(&self, name: &str) -> Result<Projection> {
        if let Some(projection) = lock(&self.opened).get(name) {
            return Ok(projection.clone());
        }
        let rows = self.database.read(
            "SELECT id, ledger, salts FROM workspaces WHERE name = $1",
            &[(&checked(name)?, Type::TEXT)],
        )?;
        let row = rows.first().ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("there is no workspace `{name}`"))
                .then(NextStep::CreateTeam)
        })?;
        let ledger: Nonce = parsed(row, 1)?;
        let salts = column::<&str>(row, 2)?
            .split(' ')
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map_err(|_| mangled())?;
        let upstream =
            Arc::new(Ledger::new(self.database.clone(), column(row, 0)?, ledger, self.keys.clone(), salts));
        let projection = Projection {
            folder: self.projections.join(ledger.to_string()),
            upstream,
            drift: Default::default(),
        };
        Ok(lock(&self.opened).entry(name.to_owned()).or_insert(projection).clone())
    }

    /// `None` if the name or the ledger is there already.
    fn register(&self, name: &str, ledger: Nonce) -> Result<Option<(Connection<'_>, i64)>> {
        let mut connection = self.database.begin()?;
        let sql = "INSERT INTO workspaces (name, ledger) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
        let rows =
            connection.query(sql, &[(&checked(name)?, Type::TEXT), (&ledger.to_string(), Type::TEXT)])?;
        rows.first().map(|row| Ok((connection, column(row, 0)?))).transpose()
    }
}

fn signing_key(file: &Path) -> Result<memcourt_core::ledger::Signer> {
    keys::load(file).map_err(|_| {
        Error::invalid(format!("{} cannot be read as a signing key; check the path", file.display()))
            .then(NextStep::CreateKey)
    })
}

fn checked(name: &str) -> Result<&str> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'));
    (is_plain && (1..=NAME_BYTES).contains(&name.len())).then_some(name).ok_or_else(|| {
        Error::invalid(format!(
            "a workspace's name is 1 to {NAME_BYTES} lower-case letters, digits, dots, dashes or underscores"
        ))
    })
}

fn parsed<T: std::str::FromStr>(row: &postgres::Row, at: usize) -> Result<T> {
    column::<&str>(row, at)?.parse().map_err(|_| mangled())
}
