//! This server's key, and the cards of all the servers in its network.

use sqlx::any::AnyRow;

use crate::{Catalog, Error, batch::Batch, columns::Columns};

impl Catalog {
    /// The secret key, and the address at which others reach this server.
    pub async fn identity(&self) -> Result<Option<(String, String)>, Error> {
        let query = sqlx::query("SELECT secret, url FROM own_key");
        let query = query.try_map(|row: AnyRow| Ok((row.parsed("secret")?, row.parsed("url")?)));
        Ok(query.fetch_optional(&self.pool).await?)
    }

    /// The first key stays.
    pub async fn put_identity(&self, secret: &str, url: &str) -> Result<(), Error> {
        let query = sqlx::query(
            "INSERT INTO own_key (id, secret, url) VALUES (1, $1, $2)
             ON CONFLICT (id) DO UPDATE SET url = $2",
        );
        self.write(query.bind(secret).bind(url)).await?;
        Ok(())
    }

    pub async fn server_cards(&self) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar("SELECT card FROM server_cards");
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn change_server_cards(
        &self,
        cards: &[(i64, String)],
        gone: &[i64],
    ) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        let put = Batch::rows(
            "INSERT INTO server_cards (server, card) VALUES {}
             ON CONFLICT (server) DO UPDATE SET card = excluded.card",
            2,
        );
        put.execute(&mut transaction, cards, |statement, (server, card)| {
            statement.bind(*server).bind(card.clone())
        })
        .await?;
        Batch::list("DELETE FROM server_cards WHERE server IN ({})")
            .execute(&mut transaction, gone, |statement, id| statement.bind(*id))
            .await?;
        Ok(transaction.commit().await?)
    }
}
