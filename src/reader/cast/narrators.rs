//! Finds who tells each chapter: someone whom others call by name, and the narration does not.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Cast;
use super::sighting::Cue;
use crate::ledger::{CONFIDENT, EntityId, EntityKind, Passage};
use crate::manuscript::Manuscript;
use crate::reader::Parsed;
use crate::reader::scorer::{Choice, Question, Scorer, Site};

/// In per cent of paragraphs: a story with fewer of "I" or "you" than these is not told by either.
const FIRST_PERSON: usize = 10;
const SECOND_PERSON: usize = 20;
const MOST_CANDIDATES: usize = 5;
/// Nobody tells a chapter whose narration names them in more paragraphs than this.
const MOST_NARRATED: usize = 4;
/// As a share of the chapters.
const SELDOM: f32 = 0.25;

/// How one person's names are used where "I" tells the story.
#[derive(Clone, Copy, Default)]
struct Uses {
    called: usize,
    /// Called in a turn next to one of the narrator's.
    answered: usize,
    called_by_narrator: usize,
    spoken_of: usize,
    /// In paragraphs.
    narrated: usize,
    last_narrated: Option<usize>,
    speaks: usize,
    presents_self: usize,
    heads_chapter: usize,
}

impl Uses {
    fn add(&mut self, other: &Uses) {
        self.called += other.called;
        self.answered += other.answered;
        self.called_by_narrator += other.called_by_narrator;
        self.spoken_of += other.spoken_of;
        self.narrated += other.narrated;
        self.speaks += other.speaks;
        self.presents_self += other.presents_self;
        self.heads_chapter += other.heads_chapter;
    }

    /// Only for choosing whom to weigh.
    fn promise(&self) -> usize {
        100 * (2 * self.called + self.spoken_of + 8 * (self.presents_self + self.heads_chapter)) / (4 + self.narrated)
    }

    fn describe(&self, choice: &mut Choice, scope: &'static str) {
        // One paragraph that names the narrator may be the very slip to be caught.
        let narrated = self.narrated.saturating_sub(1);
        let counts = [
            ("called", self.called),
            ("answered", self.answered),
            ("called by the narrator", self.called_by_narrator),
            ("spoken of", self.spoken_of),
            ("narrated", narrated),
            ("speaks", self.speaks),
            ("presents self", self.presents_self),
            ("heads a chapter", self.heads_chapter),
        ];
        for (name, count) in counts {
            choice.add(scope, name, (count as f32).ln_1p());
        }
        choice.add(scope, "share narrated", narrated as f32 / (1 + narrated + self.called + self.spoken_of) as f32);
        choice.add(scope, "called and never narrated", f32::from(self.called > 0 && self.narrated == 0));
    }
}

type Tally = FxHashMap<EntityId, Uses>;

fn share(paragraphs: &[&Parsed], uses: fn(&Parsed) -> bool) -> usize {
    paragraphs.iter().filter(|it| uses(it)).count() * 100 / paragraphs.len().max(1)
}

pub fn is_told_as_you(paragraphs: &[&Parsed]) -> bool {
    let second = share(paragraphs, |it| it.narrates_as_you);
    second >= SECOND_PERSON && second > share(paragraphs, |it| it.narrates_as_i)
}

/// For each chapter, its narrator if it has one with a name.
pub fn find(cast: &Cast, book: &Manuscript, paragraphs: &[&Parsed], scorer: &Scorer) -> Vec<Option<EntityId>> {
    let mut told: Vec<(usize, Tally)> = Vec::new();
    let mut whole = Tally::default();
    for (at, chapter) in book.chapters.iter().enumerate() {
        let start = chapter.heading.unwrap_or(chapter.paragraphs.start) as usize;
        let range = start.min(paragraphs.len())..(chapter.paragraphs.end as usize).min(paragraphs.len());
        if !range.is_empty()
            && (cast.told_as_you || share(&paragraphs[range.clone()], |it| it.narrates_as_i) >= FIRST_PERSON)
        {
            let own = tally(cast, paragraphs, range, &chapter.title);
            for (id, uses) in &own {
                whole.entry(*id).or_default().add(uses);
            }
            told.push((at, own));
        }
    }
    let mut narrators = vec![None; book.chapters.len()];
    let leading = likeliest(&whole);
    let mut elsewhere: FxHashMap<EntityId, usize> = FxHashMap::default();
    for (id, _) in told.iter().flat_map(|(_, own)| own).filter(|(_, uses)| uses.narrated > 1) {
        *elsewhere.entry(*id).or_default() += 1;
    }
    let mut chosen: FxHashMap<EntityId, usize> = FxHashMap::default();
    let mut headed = Vec::new();
    for (place, (at, own)) in told.iter().enumerate() {
        let mut candidates = leading.clone();
        candidates.extend(likeliest(own).into_iter().filter(|id| !leading.contains(id)));
        candidates
            .retain(|id| own.get(id).is_none_or(|uses| uses.narrated <= MOST_NARRATED || uses.narrated < uses.called));
        // To be spoken of is no sign. And whoever is "you" has no lines under a name of their own.
        candidates.retain(|id| {
            let uses = whole[id];
            uses.called + uses.presents_self + uses.heads_chapter > 0 && !(cast.told_as_you && uses.speaks > 1)
        });
        // A long book's chapters are all one case, so only a few are put up for labels.
        let opening = book.whole(book.chapters[*at].paragraphs.start.min(paragraphs.len() as u32 - 1));
        let site = place.is_multiple_of(told.len() / 8 + 1).then(|| Site::at(Passage::whole(opening)));
        let mut choice = scorer.ask(Question::Narrator, site, String::new);
        for id in &candidates {
            let narrated_in = elsewhere.get(id).map_or(0.0, |&it| it as f32 / told.len() as f32);
            choice.option("narrator", || cast.answers(*id));
            own.get(id).copied().unwrap_or_default().describe(&mut choice, "in the chapter");
            // One who is narrated in other chapters can only be one of several narrators, so the book says nothing.
            if narrated_in < SELDOM {
                whole[id].describe(&mut choice, "in the book");
                choice.flag("leads the book", leading.first() == Some(id));
            } else {
                choice.flag("is narrated elsewhere", true);
            }
        }
        let heads = own.iter().find(|(_, uses)| uses.heads_chapter > 0 && uses.narrated <= 1).map(|(id, _)| *id);
        headed.extend(heads);
        let best = heads.map(|id| (id, 1.0)).or(choice.best().map(|(chosen, share)| (candidates[chosen], share)));
        narrators[*at] = best.filter(|it| it.1 >= CONFIDENT).map(|it| it.0);
        *chosen.entry(best.map_or(EntityId::WORLD, |it| it.0)).or_default() += 1;
    }
    // In a book with one narrator, a chapter that gives no sign of who tells it is theirs too.
    let is_only = |(id, count): &(&EntityId, &usize)| {
        **id != EntityId::WORLD
            && **count * 2 >= told.len()
            && told.len() * 2 >= book.chapters.len()
            && (elsewhere.get(id).copied().unwrap_or(0) as f32) < SELDOM * told.len() as f32
    };
    if let Some((only, _)) = chosen.iter().filter(is_only).max_by_key(|(id, count)| (**count, **id))
        && headed.iter().all(|id| id == only)
    {
        narrators.fill(Some(*only));
    }
    narrators
}

fn likeliest(tally: &Tally) -> Vec<EntityId> {
    let mut people: Vec<EntityId> = tally.iter().filter(|(_, uses)| uses.promise() > 0).map(|(id, _)| *id).collect();
    people.sort_by_key(|id| (std::cmp::Reverse(tally[id].promise()), *id));
    people.truncate(MOST_CANDIDATES);
    people
}

fn tally(cast: &Cast, paragraphs: &[&Parsed], chapter: Range<usize>, title: &str) -> Tally {
    let mut tally = Tally::default();
    let person = |sighting| {
        cast.meaning(sighting).map(|(_, ids)| ids[0]).filter(|id| cast.entity(*id).kind == EntityKind::Character)
    };
    let title = title.rsplit([':', '—', '.']).next().unwrap_or_default();
    if let Some(id) = cast.named(title).filter(|id| cast.entity(*id).kind == EntityKind::Character) {
        tally.entry(id).or_default().heads_chapter = 1;
    }
    for at in chapter.filter(|&at| !paragraphs[at].is_heading) {
        let by_narrator = paragraphs[at].spoken_by_i;
        let is_beside =
            [at.wrapping_sub(1), at + 1].iter().any(|&it| paragraphs.get(it).is_some_and(|it| it.spoken_by_i));
        for sighting in &paragraphs[at].sightings {
            let Some(id) = person(sighting) else { continue };
            let uses = tally.entry(id).or_default();
            if sighting.has(Cue::PresentsSelf) && (by_narrator || !sighting.in_speech) {
                uses.presents_self += 1;
            } else if !sighting.in_speech {
                uses.narrated += usize::from(uses.last_narrated.replace(at) != Some(at));
                uses.speaks += usize::from(sighting.has(Cue::Speaks));
            } else if by_narrator {
                uses.called_by_narrator += 1;
            } else if sighting.has(Cue::Called) {
                uses.called += 1;
                uses.answered += usize::from(is_beside);
            } else {
                uses.spoken_of += 1;
            }
        }
    }
    tally
}
