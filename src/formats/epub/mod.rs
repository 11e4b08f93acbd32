//! EPUB: versions 2 and 3 in, and 3 out.

mod page;
mod read;
mod write;

pub use page::read_alone;
pub use read::read;
pub use write::write;

/// Classes of our own, by which a book that comes back is read as it went out.
const TITLE_PAGE: &str = "throughline-title";
const QUOTATION: &str = "throughline-quotation";
const LINE: &str = "throughline-line";
const STANZA: &str = "throughline-stanza";
const UNDERSCORED: &str = "underscored";
