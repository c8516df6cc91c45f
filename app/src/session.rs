//! Who is signed in.

use leptos::prelude::*;
use model::{
    people::{Me, Permission, Preferences, Role},
    units::UnitSystem,
};

/// The user whom the page is for. Only their preferences change while it is open.
#[derive(Clone, Copy)]
pub struct Session {
    name: StoredValue<String>,
    pub role: Role,
    pub preferences: RwSignal<Preferences>,
}

impl Session {
    /// Takes the user from the server's context, and carries them to the browser in the page.
    pub fn provide() {
        if let Some(me) = SharedValue::new(use_context::<Me>).into_inner() {
            provide_context(Self {
                name: StoredValue::new(me.name),
                role: me.role,
                preferences: RwSignal::new(me.preferences),
            });
        }
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn name(self) -> String {
        self.name.get_value()
    }

    pub fn may(self, permission: Permission) -> bool {
        self.role.may(permission)
    }

    /// Not tracked: the page that changes preferences shows no quantities.
    pub fn units(self) -> UnitSystem {
        self.preferences.get_untracked().units
    }

    /// The user's Revit release, if it is too old to open a file saved by `saved_by`.
    pub fn too_old_for(self, saved_by: Option<u16>) -> Option<u16> {
        let own = self.preferences.get_untracked().revit_version?;
        (own < saved_by?).then_some(own)
    }
}
