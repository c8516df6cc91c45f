//! The first admin, who proves to be the server's owner with a code that only its console shows.

use model::people::{FormError, Role, User};
use sqlx::AnyConnection;

use crate::{Access, Error, Secret, name, users};

impl Access {
    /// True until there is an admin's account. The last admin stays, so it never turns true again.
    pub async fn needs_setup(&self) -> Result<bool, Error> {
        let mut connection = self.catalog.pool().acquire().await?;
        Ok(!users::has_admin(&mut connection).await?)
    }

    /// Makes a code that replaces any earlier one, unless set-up is over.
    pub async fn new_setup_code(&self) -> Result<Option<Secret>, Error> {
        if !self.needs_setup().await? {
            return Ok(None);
        }
        let code = Secret::generate("")?;
        sqlx::query("UPDATE ownership SET setup_code_hash = $1")
            .bind(code.stored())
            .execute(self.catalog.pool())
            .await?;
        Ok(Some(code))
    }

    /// Makes the first admin. The code is spent only if that succeeds.
    pub async fn set_up(&self, code: &Secret, name: &str, password: &str) -> Result<User, Error> {
        // A stranger is turned away here, before costing a hash or a write.
        check_code(&mut *self.catalog.pool().acquire().await?, code).await?;
        let name = name::checked(name)?;
        let hash = self.hasher.hash(password).await?;

        let mut transaction = self.catalog.begin().await?;
        users::take_turn(&mut transaction).await?;
        check_code(&mut transaction, code).await?;
        let admin = users::insert(&mut transaction, name, &hash, Role::Admin).await?;
        sqlx::query("UPDATE ownership SET setup_code_hash = NULL")
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(admin)
    }
}

async fn check_code(connection: &mut AnyConnection, code: &Secret) -> Result<(), Error> {
    if users::has_admin(connection).await? {
        return Err(FormError::AlreadySetUp.into());
    }
    sqlx::query("SELECT id FROM ownership WHERE setup_code_hash = $1")
        .bind(code.stored())
        .fetch_optional(connection)
        .await?
        .ok_or(FormError::WrongCode)?;
    Ok(())
}
