//! Keeps what laptops report of cited files, which a team's servers do not have.

use memcourt_service::Result;
use memcourt_service::team::DriftReport;
use postgres::types::Type;

use crate::database::{column, mangled};
use crate::{Deployment, Parameter};

/// A laptop that has been silent for longer no longer speaks for the files.
const IS_RECENT: &str = "reported > now() - interval '7 days'";

impl Deployment {
    /// Takes the place of the same laptop's last report.
    pub fn keep_drift(&self, workspace: &str, token: &str, report: &DriftReport) -> Result<()> {
        let laptop = format!("{token} {}", report.seat);
        let (citations, statuses): (Vec<String>, Vec<&str>) =
            report.checked()?.iter().map(|each| (each.citation.to_string(), each.status.as_str())).unzip();
        let values: [Parameter; 4] = [
            (&workspace, Type::TEXT),
            (&laptop, Type::TEXT),
            (&citations, Type::TEXT_ARRAY),
            (&statuses, Type::TEXT_ARRAY),
        ];
        let mut connection = self.database().begin()?;
        connection.query(
            &format!("DELETE FROM drift WHERE workspace = $1 AND (laptop = $2 OR NOT {IS_RECENT})"),
            &values[..2],
        )?;
        connection.query("INSERT INTO drift SELECT $1, $2, * FROM unnest($3, $4)", &values)?;
        connection.commit()?;
        drop(connection);
        self.load_drift(workspace)
    }

    /// Brings this server up to date with the reports that any server has taken.
    pub fn load_drift(&self, workspace: &str) -> Result<()> {
        let sql = format!(
            "SELECT citation, status FROM drift WHERE workspace = $1 AND {IS_RECENT} ORDER BY reported"
        );
        let read = |row| {
            let (citation, status) =
                (column::<&str>(row, 0)?.parse().ok(), column::<&str>(row, 1)?.parse().ok());
            citation.zip(status).ok_or_else(mangled)
        };
        let rows = self.database().read(&sql, &[(&workspace, Type::TEXT)])?;
        self.projection(workspace)?.drift.replace(rows.iter().map(read).collect::<Result<_>>()?);
        Ok(())
    }
}
