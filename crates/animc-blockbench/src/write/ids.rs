//! UUIDs that are the same in every export.

use uuid::Uuid;

pub(super) struct Ids(Uuid);

impl Ids {
    pub fn new(project: &str) -> Self {
        Self(Uuid::new_v5(&Uuid::NAMESPACE_OID, project.as_bytes()))
    }

    pub fn of(&self, kind: &str, name: &str) -> String {
        Uuid::new_v5(&self.0, format!("{kind} {name}").as_bytes()).to_string()
    }
}
