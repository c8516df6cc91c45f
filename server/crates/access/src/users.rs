//! Accounts, as admins manage them.

use model::people::{FormError, NewUser, Role, User, UserChange};
use sqlx::{AnyConnection, Row, any::AnyRow};

use crate::{Access, Caller, Error, Secret, caller::role_in, name, secret, sessions};

impl Access {
    pub async fn users(&self) -> Result<Vec<User>, Error> {
        let rows = sqlx::query("SELECT * FROM users ORDER BY name_key")
            .fetch_all(self.catalog.pool())
            .await?;
        Ok(rows.iter().map(user_from).collect::<Result<_, _>>()?)
    }

    pub async fn create_user(&self, new: NewUser) -> Result<User, Error> {
        let name = name::checked(&new.name)?;
        let hash = self.hasher.hash(&new.password).await?;
        let mut transaction = self.catalog.begin().await?;
        let user = insert(&mut transaction, name, &hash, new.role).await?;
        transaction.commit().await?;
        Ok(user)
    }

    /// Changes all that `change` asks for, or nothing. A new password or a disabled account ends
    /// the user's sessions, other than the one that asked.
    pub async fn change_user(
        &self,
        caller: &Caller,
        id: &str,
        change: UserChange,
    ) -> Result<User, Error> {
        let hash = match &change.password {
            Some(password) => Some(self.hasher.hash(password).await?),
            None => None,
        };
        let mut transaction = self.catalog.begin().await?;
        take_turn(&mut transaction).await?;
        let row = sqlx::query("SELECT * FROM users WHERE id = $1")
            .bind(id)
            .fetch_optional(&mut *transaction)
            .await?;
        let mut user = user_from(&row.ok_or(Error::NoSuchUser)?)?;
        let was_admin = user.role == Role::Admin && !user.disabled;
        user.role = change.role.unwrap_or(user.role);
        user.disabled = change.disabled.unwrap_or(user.disabled);
        sqlx::query("UPDATE users SET role = $1, disabled = $2 WHERE id = $3")
            .bind(user.role.as_str())
            .bind(i64::from(user.disabled))
            .bind(id)
            .execute(&mut *transaction)
            .await?;
        if was_admin && !has_admin(&mut transaction).await? {
            return Err(Error::LastAdmin(user.name));
        }
        if let Some(hash) = hash {
            set_password(&mut transaction, id, &hash, caller.session_hash.as_deref()).await?;
        }
        if user.disabled {
            sessions::end_all(&mut transaction, id, None).await?;
        }
        transaction.commit().await?;
        Ok(user)
    }

    /// Gives the named user a random password. It asks for no credentials: it is for whoever can
    /// open the catalog itself.
    pub async fn reset_password(&self, name: &str) -> Result<(User, Secret), Error> {
        let row = sqlx::query("SELECT * FROM users WHERE name_key = $1")
            .bind(name::key(&name::checked(name)?))
            .fetch_optional(self.catalog.pool())
            .await?;
        let user = user_from(&row.ok_or(Error::NoSuchUser)?)?;
        let password = Secret::generate("")?;
        let hash = self.hasher.hash(password.reveal()).await?;
        let mut transaction = self.catalog.begin().await?;
        set_password(&mut transaction, &user.id, &hash, None).await?;
        transaction.commit().await?;
        Ok((user, password))
    }
}

pub(crate) async fn insert(
    connection: &mut AnyConnection,
    name: String,
    password_hash: &str,
    role: Role,
) -> Result<User, Error> {
    let (id, now_ms) = (secret::new_id()?, catalog::now_ms());
    let inserted = sqlx::query(
        "INSERT INTO users (id, name, name_key, password_hash, role, created_at)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (name_key) DO NOTHING",
    )
    .bind(&id)
    .bind(&name)
    .bind(name::key(&name))
    .bind(password_hash)
    .bind(role.as_str())
    .bind(now_ms)
    .execute(connection)
    .await?;
    if inserted.rows_affected() == 0 {
        return Err(FormError::NameTaken.into());
    }
    Ok(User {
        id,
        name,
        role,
        disabled: false,
        created_at: catalog::from_ms(now_ms),
    })
}

/// Also ends every session but `kept_session`: whoever knew the old password may hold one.
pub(crate) async fn set_password(
    connection: &mut AnyConnection,
    user_id: &str,
    password_hash: &str,
    kept_session: Option<&str>,
) -> Result<(), sqlx::Error> {
    sqlx::query("UPDATE users SET password_hash = $1 WHERE id = $2")
        .bind(password_hash)
        .bind(user_id)
        .execute(&mut *connection)
        .await?;
    sessions::end_all(connection, user_id, kept_session).await
}

/// Waits for other transactions that depend on who the admins are. Otherwise two admins could each
/// demote the other, or one set-up code make two admins.
pub(crate) async fn take_turn(transaction: &mut AnyConnection) -> Result<(), sqlx::Error> {
    sqlx::query("UPDATE ownership SET id = id")
        .execute(transaction)
        .await?;
    Ok(())
}

pub(crate) async fn has_admin(connection: &mut AnyConnection) -> Result<bool, sqlx::Error> {
    let admin = sqlx::query("SELECT id FROM users WHERE role = $1 AND disabled = 0 LIMIT 1")
        .bind(Role::Admin.as_str())
        .fetch_optional(connection)
        .await?;
    Ok(admin.is_some())
}

fn user_from(row: &AnyRow) -> Result<User, sqlx::Error> {
    Ok(User {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        role: role_in(row, "role")?,
        disabled: row.try_get::<i64, _>("disabled")? != 0,
        created_at: catalog::from_ms(row.try_get("created_at")?),
    })
}
