//! Keeps a model's reasoning out of its answer, where the server leaves it in the text between tags.

const TAGS: [(&str, &str); 3] = [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("[THINK]", "[/THINK]")];

#[derive(Default)]
pub struct Answer {
    shown: String,
    /// Not yet looked through, or perhaps the start of a tag.
    held: String,
    /// The tag that ends the reasoning now under way.
    awaited: Option<&'static str>,
    has_reasoned: bool,
}

impl Answer {
    /// The answer so far. It can shrink: some templates supply the opening tag, so only the closing one tells.
    pub fn text(&self) -> &str {
        self.shown.trim_start()
    }

    pub fn push(&mut self, chunk: &str) {
        self.held += chunk;
        let mut done = 0;
        while let Some(next) = self.held[done..].chars().next() {
            let rest = &self.held[done..];
            let mut tags = TAGS.iter().flat_map(|(open, close)| [(*open, Some(*close)), (*close, None)]);
            let counts = |tag: &str| self.awaited.is_none_or(|awaited| awaited == tag);
            match tags.find(|(tag, _)| counts(tag) && (rest.starts_with(tag) || tag.starts_with(rest))) {
                Some((tag, _)) if rest.len() < tag.len() => break,
                Some((tag, closing)) => {
                    if closing.is_none() && !self.has_reasoned {
                        self.shown.clear();
                    }
                    (self.awaited, self.has_reasoned, done) = (closing, true, done + tag.len());
                }
                None => {
                    self.shown.extend(self.awaited.is_none().then_some(next));
                    done += next.len_utf8();
                }
            }
        }
        self.held.drain(..done);
    }

    pub fn finish(mut self) -> String {
        if self.awaited.is_none() {
            self.shown += &self.held;
        }
        self.shown.trim().to_owned()
    }
}
