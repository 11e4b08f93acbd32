//! Where the author left off, and how much they wrote that day. It is this machine's, so it is not in the record.

use serde::{Deserialize, Serialize};

use super::Folder;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub file: String,
    pub byte: usize,
    pub day: String,
    /// Words added on that day, less those taken out.
    pub words: isize,
    /// The ids of the findings and reviews that there were, by which new ones are told.
    pub seen: Option<Vec<String>>,
}

impl Folder {
    pub fn last_place(&self) -> Option<Place> {
        serde_json::from_slice(&std::fs::read(self.private().join("place.json")).ok()?).ok()
    }

    pub fn keep_place(&self, place: &Place) {
        // Losing the cursor's place is not worth an error, or a sync.
        let _ = serde_json::to_vec(place).map(|bytes| std::fs::write(self.private().join("place.json"), bytes));
    }
}
