//! Signing in with a password, and the sessions that browsers then hold.

use std::{
    net::IpAddr,
    time::{Duration, Instant},
};

use model::people::{FormError, PasswordChange};
use sqlx::AnyConnection;

use crate::{
    Access, Caller, Error, Secret, name,
    throttle::{self, Guess},
    users,
};

pub const SESSION_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// One more ends the oldest.
const SESSIONS_PER_USER: i64 = 100;

/// An account whose password has just been given.
struct Verified {
    user_id: String,
    password_hash: String,
}

impl Verified {
    /// The password may have been changed while it was being checked. It also notes where it came from.
    async fn still_holds(
        &self,
        transaction: &mut AnyConnection,
        from: IpAddr,
    ) -> Result<bool, Error> {
        let current =
            sqlx::query("UPDATE users SET last_network = $1 WHERE id = $2 AND password_hash = $3")
                .bind(throttle::network(from).to_string())
                .bind(&self.user_id)
                .bind(&self.password_hash);
        Ok(current.execute(transaction).await?.rows_affected() > 0)
    }
}

impl Access {
    /// An unknown name, a disabled account and a wrong password get the same refusal.
    pub async fn sign_in(&self, name: &str, password: &str, from: IpAddr) -> Result<Secret, Error> {
        let verified = self.verify(name, password, from).await?;
        let verified = verified.ok_or(FormError::WrongPassword)?;
        let mut transaction = self.catalog.begin().await?;
        if !verified.still_holds(&mut transaction, from).await? {
            return Err(FormError::WrongPassword.into());
        }
        let session = insert(&mut transaction, &verified.user_id).await?;
        transaction.commit().await?;
        Ok(session)
    }

    /// Signs in a user who has proved who they are in some other way.
    pub async fn start_session(&self, user_id: &str) -> Result<Secret, Error> {
        let mut transaction = self.catalog.begin().await?;
        let session = insert(&mut transaction, user_id).await?;
        transaction.commit().await?;
        Ok(session)
    }

    pub async fn session_caller(&self, session: &Secret) -> Result<Option<Caller>, Error> {
        let hash = session.stored();
        let row = sqlx::query(
            "SELECT users.* FROM sessions JOIN users ON users.id = sessions.user_id
             WHERE secret_hash = $1 AND expires_at > $2 AND disabled = 0",
        )
        .bind(&hash)
        .bind(catalog::now_ms())
        .fetch_optional(self.catalog.pool())
        .await?;
        let Some(row) = row else { return Ok(None) };
        let mut caller = Caller::from_row(&row)?;
        caller.session_hash = Some(hash);
        Ok(Some(caller))
    }

    pub async fn sign_out(&self, session: &Secret) -> Result<(), Error> {
        sqlx::query("DELETE FROM sessions WHERE secret_hash = $1")
            .bind(session.stored())
            .execute(self.catalog.pool())
            .await?;
        Ok(())
    }

    /// Ends the caller's other sessions. Their tokens stay.
    pub async fn change_password(
        &self,
        caller: &Caller,
        change: PasswordChange,
        from: IpAddr,
    ) -> Result<(), Error> {
        let user_id = caller.user_id()?;
        let verified = self.verify(&caller.me.name, &change.current, from).await?;
        let verified = verified.ok_or(Error::WrongCurrentPassword)?;
        let hash = self.hasher.hash(&change.new).await?;
        let mut transaction = self.catalog.begin().await?;
        if !verified.still_holds(&mut transaction, from).await? {
            return Err(Error::WrongCurrentPassword);
        }
        users::set_password(
            &mut transaction,
            user_id,
            &hash,
            caller.session_hash.as_deref(),
        )
        .await?;
        Ok(transaction.commit().await?)
    }

    /// A duty. Expired sessions are refused whether or not it has run.
    pub async fn forget_expired_sessions(&self) -> Result<(), Error> {
        sqlx::query("DELETE FROM sessions WHERE expires_at <= $1")
            .bind(catalog::now_ms())
            .execute(self.catalog.pool())
            .await?;
        Ok(())
    }

    async fn verify(
        &self,
        name: &str,
        password: &str,
        from: IpAddr,
    ) -> Result<Option<Verified>, Error> {
        // No account has a name that is not allowed, nor an empty one.
        let key = name::key(&name::checked(name).unwrap_or_default());
        let account: Option<(String, String, Option<String>)> = sqlx::query_as(
            "SELECT id, password_hash, last_network FROM users WHERE name_key = $1 AND disabled = 0",
        )
        .bind(&key)
        .fetch_optional(self.catalog.pool())
        .await?;

        let network = throttle::network(from);
        let usual = matches!(&account, Some((_, _, Some(last))) if *last == network.to_string());
        let guess = Guess::new(&key, network, usual);
        self.throttle
            .spend(&guess, Instant::now())
            .map_err(Error::Throttled)?;
        let hash = account.as_ref().map(|(_, hash, _)| hash.clone());
        let outcome = self.hasher.verify(password, hash).await;
        if matches!(outcome, Ok(false)) {
            return Ok(None);
        }
        self.throttle.refund(&guess);
        outcome?;
        Ok(account.map(|(user_id, password_hash, _)| Verified {
            user_id,
            password_hash,
        }))
    }
}

async fn insert(connection: &mut AnyConnection, user_id: &str) -> Result<Secret, Error> {
    sqlx::query(
        "DELETE FROM sessions WHERE user_id = $1 AND secret_hash NOT IN
         (SELECT secret_hash FROM sessions WHERE user_id = $1 ORDER BY expires_at DESC LIMIT $2)",
    )
    .bind(user_id)
    .bind(SESSIONS_PER_USER - 1)
    .execute(&mut *connection)
    .await?;
    let session = Secret::generate("")?;
    sqlx::query("INSERT INTO sessions (secret_hash, user_id, expires_at) VALUES ($1, $2, $3)")
        .bind(session.stored())
        .bind(user_id)
        .bind(catalog::now_ms() + SESSION_LIFETIME.as_millis() as i64)
        .execute(connection)
        .await?;
    Ok(session)
}

pub(crate) async fn end_all(
    connection: &mut AnyConnection,
    user_id: &str,
    kept_session: Option<&str>,
) -> Result<(), sqlx::Error> {
    sqlx::query("DELETE FROM sessions WHERE user_id = $1 AND secret_hash <> $2")
        .bind(user_id)
        .bind(kept_session.unwrap_or_default())
        .execute(connection)
        .await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use catalog::Catalog;
    use model::people::{NewUser, Role};

    use super::*;

    async fn with_viewer() -> (tempfile::TempDir, Access, String) {
        let folder = tempfile::tempdir().unwrap();
        let url = Catalog::sqlite_url(&folder.path().join("catalog"));
        let access = Access::new(Catalog::open(&url).await.unwrap(), None);
        let viewer = NewUser {
            name: "viewer".to_owned(),
            password: "long enough".to_owned(),
            role: Role::Viewer,
        };
        let id = access.create_user(viewer).await.unwrap().id;
        (folder, access, id)
    }

    async fn age_sessions(access: &Access, by: Duration) {
        sqlx::query("UPDATE sessions SET expires_at = expires_at - $1")
            .bind(by.as_millis() as i64)
            .execute(access.catalog.pool())
            .await
            .unwrap();
    }

    async fn session_count(access: &Access) -> i64 {
        let count = sqlx::query_scalar("SELECT count(*) FROM sessions");
        count.fetch_one(access.catalog.pool()).await.unwrap()
    }

    #[tokio::test]
    async fn an_expired_session_is_refused_and_then_forgotten() {
        let (_folder, access, viewer) = with_viewer().await;
        let old = access.start_session(&viewer).await.unwrap();
        age_sessions(&access, SESSION_LIFETIME / 2).await;
        let new = access.start_session(&viewer).await.unwrap();
        assert!(access.session_caller(&old).await.unwrap().is_some());

        age_sessions(&access, SESSION_LIFETIME / 2).await;
        assert!(access.session_caller(&old).await.unwrap().is_none());
        access.forget_expired_sessions().await.unwrap();
        assert_eq!(session_count(&access).await, 1);
        assert!(access.session_caller(&new).await.unwrap().is_some());
    }

    #[tokio::test]
    async fn one_session_too_many_ends_the_oldest() {
        let (_folder, access, viewer) = with_viewer().await;
        let oldest = access.start_session(&viewer).await.unwrap();
        age_sessions(&access, Duration::from_secs(60)).await;
        for _ in 0..SESSIONS_PER_USER {
            access.start_session(&viewer).await.unwrap();
        }
        assert_eq!(session_count(&access).await, SESSIONS_PER_USER);
        assert!(access.session_caller(&oldest).await.unwrap().is_none());
    }
}
