//! API tokens. Each acts for its owner, in a role that is never above the owner's present one.
//!
//! A site token lives in a reader's settings, where many can see it. It never gives a [`Caller`],
//! so nothing that asks for one can be reached with it.

use model::people::{CreatedToken, NewToken, Permission, Role, Token};
use sqlx::{Row, any::AnyRow};

use crate::{Access, Caller, Error, Secret, caller::role_in, name, secret};

/// Lets people and secret scanners recognise a token.
const PREFIX: &str = "tly_";
const SITE_PREFIX: &str = "tlysite_";
const TOKENS_PER_USER: i64 = 100;
/// Noting every use would turn each read into a synced write.
const LAST_USE_STEP_MS: i64 = 60_000;

/// Leave to post one site's reads and sensor values, and to ask what to write to its tags.
#[derive(Clone, Debug)]
pub struct SiteToken {
    pub name: String,
    pub site: String,
}

impl Secret {
    /// Judges by its form alone.
    pub fn is_site_token(&self) -> bool {
        self.reveal().starts_with(SITE_PREFIX)
    }
}

impl Access {
    pub async fn token_caller(&self, token: &Secret) -> Result<Option<Caller>, Error> {
        if self.admin_token == Some(token.hash()) {
            return Ok(Some(Caller::admin_token()));
        }
        let row = sqlx::query(
            "SELECT users.*, tokens.name AS token_name, tokens.role AS token_role, last_used_at
             FROM tokens JOIN users ON users.id = tokens.user_id
             WHERE secret_hash = $1 AND disabled = 0 AND site IS NULL",
        )
        .bind(token.stored())
        .fetch_optional(self.catalog.pool())
        .await?;
        let Some(row) = row else { return Ok(None) };
        self.note_use(token, row.try_get("last_used_at")?).await;
        let mut caller = Caller::from_row(&row)?;
        caller.me.role = within_both(caller.me.role, role_in(&row, "token_role")?);
        caller.token = Some(row.try_get("token_name")?);
        Ok(Some(caller))
    }

    /// It counts for as long as its owner may supervise.
    pub async fn site_token(&self, token: &Secret) -> Result<Option<SiteToken>, Error> {
        let row = sqlx::query(
            "SELECT tokens.name, site, last_used_at, users.role
             FROM tokens JOIN users ON users.id = tokens.user_id
             WHERE secret_hash = $1 AND disabled = 0 AND site IS NOT NULL",
        )
        .bind(token.stored())
        .fetch_optional(self.catalog.pool())
        .await?;
        let Some(row) = row else { return Ok(None) };
        if !role_in(&row, "role")?.may(Permission::Supervise) {
            return Ok(None);
        }
        self.note_use(token, row.try_get("last_used_at")?).await;
        Ok(Some(SiteToken {
            name: row.try_get("name")?,
            site: row.try_get("site")?,
        }))
    }

    /// The caller's own tokens, with every site token for a supervisor, or everyone's for an admin.
    /// Newest first.
    pub async fn tokens(&self, caller: &Caller) -> Result<Vec<Token>, Error> {
        let all = caller.me.role.may(Permission::Administer);
        let rows = sqlx::query(
            "SELECT tokens.*, users.name AS owner, users.role AS owner_role
             FROM tokens JOIN users ON users.id = tokens.user_id
             WHERE $1 = 1 OR user_id = $2 OR ($3 = 1 AND site IS NOT NULL)
             ORDER BY tokens.created_at DESC, tokens.id",
        )
        .bind(i64::from(all))
        .bind(caller.user_id().unwrap_or_default())
        .bind(i64::from(caller.me.role.may(Permission::Supervise)))
        .fetch_all(self.catalog.pool())
        .await?;
        Ok(rows.iter().map(token_from).collect::<Result<_, _>>()?)
    }

    pub async fn create_token(
        &self,
        caller: &Caller,
        new: NewToken,
    ) -> Result<CreatedToken, Error> {
        let user_id = caller.user_id()?;
        let name = name::checked(&new.name)?;
        let (role, prefix) = match (&new.site, new.role) {
            (None, role) => (role.unwrap_or(caller.me.role), PREFIX),
            (Some(_), None) => (Role::Supervisor, SITE_PREFIX),
            (Some(_), Some(_)) => return Err(Error::SiteAndRole),
        };
        if !caller.me.role.covers(role) {
            return Err(Error::RoleTooHigh(caller.me.role));
        }
        let (id, secret, now_ms) = (
            secret::new_id()?,
            Secret::generate(prefix)?,
            catalog::now_ms(),
        );
        let inserted = sqlx::query(
            "INSERT INTO tokens (id, secret_hash, user_id, name, role, created_at, site)
             SELECT $1, $2, $3, $4, $5, $6, $7
             WHERE (SELECT count(*) FROM tokens WHERE user_id = $3) < $8",
        )
        .bind(&id)
        .bind(secret.stored())
        .bind(user_id)
        .bind(&name)
        .bind(role.as_str())
        .bind(now_ms)
        .bind(new.site.clone())
        .bind(TOKENS_PER_USER)
        .execute(self.catalog.pool())
        .await?;
        if inserted.rows_affected() == 0 {
            return Err(Error::TooManyTokens(TOKENS_PER_USER));
        }
        Ok(CreatedToken {
            token: Token {
                id,
                name,
                owner: caller.me.name.clone(),
                role,
                site: new.site,
                created_at: catalog::from_ms(now_ms),
                last_used_at: None,
            },
            secret: secret.reveal().to_owned(),
        })
    }

    /// A token of a lesser role cannot revoke its owner's greater ones.
    pub async fn revoke_token(&self, caller: &Caller, id: &str) -> Result<Token, Error> {
        let mut tokens = self.tokens(caller).await?.into_iter();
        let token = tokens.find(|token| token.id == id && caller.me.role.covers(token.role));
        let token = token.ok_or(Error::NoSuchToken)?;
        sqlx::query("DELETE FROM tokens WHERE id = $1")
            .bind(id)
            .execute(self.catalog.pool())
            .await?;
        Ok(token)
    }

    /// A catalog that cannot be written, as on a full disk, must not stop a token from reading.
    async fn note_use(&self, token: &Secret, last_used_ms: Option<i64>) {
        let now_ms = catalog::now_ms();
        if last_used_ms.is_some_and(|last| now_ms - last < LAST_USE_STEP_MS) {
            return;
        }
        let noted = sqlx::query("UPDATE tokens SET last_used_at = $1 WHERE secret_hash = $2")
            .bind(now_ms)
            .bind(token.stored())
            .execute(self.catalog.pool())
            .await;
        if let Err(error) = noted {
            tracing::warn!(%error, "a token's use could not be noted");
        }
    }
}

/// The greatest role that allows nothing which either forbids.
fn within_both(owner: Role, token: Role) -> Role {
    if owner.covers(token) {
        token
    } else if token.covers(owner) {
        owner
    } else {
        Role::Viewer
    }
}

fn token_from(row: &AnyRow) -> Result<Token, sqlx::Error> {
    Ok(Token {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        owner: row.try_get("owner")?,
        role: within_both(role_in(row, "owner_role")?, role_in(row, "role")?),
        site: row.try_get("site")?,
        created_at: catalog::from_ms(row.try_get("created_at")?),
        last_used_at: row
            .try_get::<Option<i64>, _>("last_used_at")?
            .map(catalog::from_ms),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_allows_only_what_both_roles_allow() {
        for (owner, token) in Role::ALL
            .into_iter()
            .flat_map(|a| Role::ALL.map(|b| (a, b)))
        {
            for permission in [
                Permission::Read,
                Permission::EditLibrary,
                Permission::Supervise,
                Permission::Administer,
            ] {
                let both = owner.may(permission) && token.may(permission);
                assert_eq!(
                    within_both(owner, token).may(permission),
                    both,
                    "{owner:?} {token:?}"
                );
            }
        }
    }
}
