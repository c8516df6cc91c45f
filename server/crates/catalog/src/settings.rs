//! What people set for the warehouses: sites, rules and the item list.

use sqlx::any::AnyRow;

use crate::{Address, Catalog, Error, Written, columns::Columns, objects};

impl Catalog {
    /// Each as JSON.
    pub async fn sites(&self) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar("SELECT definition FROM sites");
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn has_site(&self, id: &str) -> Result<bool, Error> {
        let query = sqlx::query("SELECT 1 FROM sites WHERE id = $1").bind(id);
        Ok(query.fetch_optional(&self.pool).await?.is_some())
    }

    /// A new site's log starts above any that a recovery may have missed under the same id.
    pub async fn put_site(&self, id: &str, json: &str) -> Result<(), Error> {
        let query = sqlx::query(
            "INSERT INTO sites (id, definition, logged)
             SELECT $1, $2, value FROM counters WHERE name = 'recovered'
             ON CONFLICT (id) DO UPDATE SET definition = $2",
        );
        self.write(query.bind(id).bind(json)).await?;
        Ok(())
    }

    /// Each as JSON.
    pub async fn rules(&self) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar("SELECT definition FROM rules");
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn put_rule(&self, id: &str, json: &str) -> Result<(), Error> {
        let query = sqlx::query(
            "INSERT INTO rules (id, definition) VALUES ($1, $2)
             ON CONFLICT (id) DO UPDATE SET definition = $2",
        );
        self.write(query.bind(id).bind(json)).await?;
        Ok(())
    }

    pub async fn delete_rule(&self, id: &str) -> Result<(), Error> {
        let query = sqlx::query("DELETE FROM rules WHERE id = $1");
        self.write(query.bind(id)).await?;
        Ok(())
    }

    /// The objects of the item list, each with its number, in order.
    pub async fn item_lists(&self) -> Result<Vec<(i64, Address)>, Error> {
        let query = sqlx::query(
            "SELECT list_number, group_name, object_key
             FROM item_lists JOIN objects USING (object_key) ORDER BY list_number",
        )
        .try_map(|row: AnyRow| Ok((row.number("list_number")?, Address::from_row(&row)?)));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// It takes the place of those numbered above `after`.
    pub async fn add_item_list(
        &self,
        after: i64,
        number: i64,
        object: &Written,
    ) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        object.make_live(&mut transaction).await?;
        sqlx::query("INSERT INTO item_lists (list_number, object_key) VALUES ($1, $2)")
            .bind(number)
            .bind(object.key.as_str())
            .execute(&mut *transaction)
            .await?;
        let replaced: Vec<String> = sqlx::query_scalar(
            "DELETE FROM item_lists WHERE list_number > $1 AND list_number < $2
             RETURNING object_key",
        )
        .bind(after)
        .bind(number)
        .fetch_all(&mut *transaction)
        .await?;
        objects::give_up(&mut transaction, &replaced).await?;
        Ok(transaction.commit().await?)
    }
}
