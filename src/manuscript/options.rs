//! How a played story is treated differently from a novel. It is chosen once, and the rest of the code asks for one option.

#[derive(Debug)]
pub struct Options {
    /// A paragraph that starts with `>` is the player's move, and a model reads a turn at a time.
    pub has_moves: bool,
    /// “You” is a character.
    pub addresses_player: bool,
    /// A journal note takes the place of any fact that it speaks against.
    pub notes_overrule: bool,
    /// The journal is all that the narrator remembers, so it lists more.
    pub journal_is_memory: bool,
    /// The state card lists whoever was in the last few paragraphs, even in an earlier scene.
    pub card_spans_scenes: bool,
    /// A fact is shown with the chapter that it comes from.
    pub names_chapters: bool,
    /// What a model has read of a chapter still counts after an edit. In play, other text is another take.
    pub keeps_outdated_readings: bool,
}

impl Options {
    pub const NOVEL: Options = Options {
        has_moves: false,
        addresses_player: false,
        notes_overrule: false,
        journal_is_memory: false,
        card_spans_scenes: false,
        names_chapters: true,
        keeps_outdated_readings: true,
    };

    pub const PLAY: Options = Options {
        has_moves: true,
        addresses_player: true,
        notes_overrule: true,
        journal_is_memory: true,
        card_spans_scenes: true,
        names_chapters: false,
        keeps_outdated_readings: false,
    };
}
