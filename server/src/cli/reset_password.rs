//! `tallyard reset-password`: the way back in for whoever can read the server's data.

use access::{Access, AuditLog};
use anyhow::bail;
use catalog::Catalog;
use model::{audit::AuditEntry, people::Role};

use super::serve::Place;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The account's name. Leave it out to see the admins' names
    name: Option<String>,
    #[command(flatten)]
    place: Place,
}

/// Takes no lock on the data folder, so the server may keep running.
pub(super) async fn run(Args { name, place }: Args) -> anyhow::Result<()> {
    let catalog = Catalog::open(&place.existing_catalog()?).await?;
    let audit = AuditLog::start(catalog.clone());
    let outcome = reset(&Access::new(catalog.clone(), None), &audit, name).await;
    catalog.close().await;
    outcome
}

async fn reset(access: &Access, audit: &AuditLog, name: Option<String>) -> anyhow::Result<()> {
    let Some(name) = name else {
        bail!(
            "Give the name of the account to reset. {}",
            admins(access).await?
        );
    };
    let (user, password) = match access.reset_password(&name).await {
        Err(access::Error::NoSuchUser) => bail!(
            "There is no account named {name}. {}",
            admins(access).await?
        ),
        outcome => outcome?,
    };
    let entry = AuditEntry {
        note: Some(format!("Changed {}: new password", user.name)),
        ..access::deed("the server's command line", "people", "reset_password")
    };
    audit.record(entry).await;
    println!(
        "The new password of {} is\n\n  {}\n",
        user.name,
        password.reveal()
    );
    println!("Its sessions have ended. Sign in, then choose a password on the account page.");
    if user.disabled {
        println!("The account is disabled, so an admin must enable it first.");
    }
    Ok(())
}

async fn admins(access: &Access) -> anyhow::Result<String> {
    let users = access.users().await?.into_iter();
    let admins = users.filter(|user| user.role == Role::Admin && !user.disabled);
    let names: Vec<_> = admins.map(|user| user.name).collect();
    Ok(if names.is_empty() {
        "There is no admin yet: start the server, and open the link that it prints.".to_owned()
    } else {
        format!("The admins are: {}", names.join(", "))
    })
}
