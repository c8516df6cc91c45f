//! Whoever a request comes from.

use model::{
    people::{Me, Preferences, Role},
    units::UnitSystem,
};
use sqlx::{Row, any::AnyRow};

use crate::{Access, Error};

/// Someone whose credentials have been checked.
#[derive(Clone, Debug)]
pub struct Caller {
    pub me: Me,
    /// The name of the API token, when the credential was one.
    pub token: Option<String>,
    /// Absent for the admin token of the server's environment.
    user_id: Option<String>,
    /// Present when the credential was a session.
    pub(crate) session_hash: Option<String>,
}

impl Caller {
    pub(crate) fn admin_token() -> Self {
        Self {
            me: Me {
                name: "TALLYARD_ADMIN_TOKEN".to_owned(),
                role: Role::Admin,
                preferences: Preferences::default(),
            },
            token: None,
            user_id: None,
            session_hash: None,
        }
    }

    /// Reads a row of `users`.
    pub(crate) fn from_row(row: &AnyRow) -> Result<Self, sqlx::Error> {
        let units = match row.try_get::<String, _>("units")?.as_str() {
            "imperial" => UnitSystem::Imperial,
            _ => UnitSystem::Metric,
        };
        let revit_version: Option<i64> = row.try_get("revit_version")?;
        Ok(Self {
            me: Me {
                name: row.try_get("name")?,
                role: role_in(row, "role")?,
                preferences: Preferences {
                    units,
                    revit_version: revit_version.and_then(|year| year.try_into().ok()),
                },
            },
            token: None,
            user_id: Some(row.try_get("id")?),
            session_hash: None,
        })
    }

    pub(crate) fn user_id(&self) -> Result<&str, Error> {
        self.user_id.as_deref().ok_or(Error::NoAccount)
    }
}

pub(crate) fn role_in(row: &AnyRow, column: &str) -> Result<Role, sqlx::Error> {
    let name: String = row.try_get(column)?;
    Role::named(&name).ok_or_else(|| sqlx::Error::Decode(format!("unknown role {name:?}").into()))
}

impl Access {
    pub async fn set_preferences(
        &self,
        caller: &Caller,
        preferences: Preferences,
    ) -> Result<Me, Error> {
        if let Some(year) = preferences
            .revit_version
            .filter(|year| !model::family::REVIT_VERSIONS.contains(year))
        {
            return Err(Error::BadRevitVersion(year));
        }
        sqlx::query("UPDATE users SET units = $1, revit_version = $2 WHERE id = $3")
            .bind(match preferences.units {
                UnitSystem::Metric => "metric",
                UnitSystem::Imperial => "imperial",
            })
            .bind(preferences.revit_version.map(i64::from))
            .bind(caller.user_id()?)
            .execute(self.catalog.pool())
            .await?;
        Ok(Me {
            preferences,
            ..caller.me.clone()
        })
    }
}
