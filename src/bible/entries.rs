//! Writing scenes' times, secrets, threads and mutes.

use anyhow::{Result, anyhow, bail};

use super::{Amender, Amendment, phrases};
use crate::check::Rule;
use crate::ledger::{Anchor, Mute, Point, SceneDate, SceneKind, SceneMark, Secret, Thread, stable_id};
use crate::manuscript::one_line;

impl Amender<'_> {
    /// What is not given stays, and so does a point whose chapter is given again.
    fn revised(&self, old: &Option<Point>, text: &Option<String>) -> Result<Option<Point>> {
        let chapter = old.as_ref().map(|it| it.place(&self.analysis.book, &mut Vec::new()).chapter.to_string());
        text.as_ref()
            .filter(|text| chapter.as_deref() != Some(text.trim()))
            .map_or(Ok(old.clone()), |text| self.point(text))
    }

    fn number(&self, old: Option<u32>, text: &Option<String>) -> Result<Option<u32>> {
        let point = self.revised(&old.map(Point::Chapter), text)?;
        Ok(point.map(|(Point::Chapter(chapter) | Point::Quoted { chapter, .. })| chapter))
    }

    pub(super) fn secret(&self, name: &str) -> Secret {
        let known =
            self.analysis.work.canon.secrets.iter().find(|it| it.name.eq_ignore_ascii_case(name) || it.id == name);
        known.cloned().unwrap_or(Secret { id: stable_id(&["secret", name]), name: name.into(), ..Secret::default() })
    }

    pub(super) fn amend_plot(&mut self, amendment: &Amendment) -> Result<String> {
        let (book, canon) = (&self.analysis.book, &self.analysis.work.canon);
        match amendment {
            Amendment::Scene { scene, kind, date, before } => {
                let passage = self.point(scene)?.and_then(|point| point.place(book, &mut Vec::new()).passage);
                let paragraph =
                    passage.ok_or_else(|| anyhow!("there is no prose at `{scene}` to mark"))?.quote.paragraph;
                let wanted = kind.trim().to_lowercase().replace([' ', '-'], "");
                let Some(kind) = SceneKind::ALL.into_iter().find(|it| it.key().replace('-', "").starts_with(&wanted))
                else {
                    bail!("`{kind}` is no kind of scene. Say present, flashback, dream or flash-forward")
                };
                let date = (!date.trim().is_empty())
                    .then(|| SceneDate::try_from(date.clone()))
                    .transpose()
                    .map_err(anyhow::Error::msg)?;
                let (own, before) = (book.scene_around(paragraph), self.point(before)?);
                let marked =
                    canon.scenes.iter().find(|it| it.at.find(book).is_some_and(|it| own.contains(&it.paragraph)));
                let at = Anchor::of(book, book.opening(paragraph));
                let id = marked.map_or_else(|| stable_id(&["scene", &at.before, &at.quote]), |it| it.id.clone());
                if kind == SceneKind::Present && date.is_none() && before.is_none() {
                    self.contents.discard(&id)?;
                } else {
                    self.contents.keep(&SceneMark { id, kind, date, before, at })?;
                }
                Ok(format!("Mark a scene in {} as {}", book.chapter_of(paragraph).label, kind.key()))
            }
            Amendment::Secret { name, phrases: words, known, established } if !name.trim().is_empty() => {
                let old = self.secret(&one_line(name));
                let mut secret = Secret { established: self.revised(&old.established, established)?, ..old.clone() };
                secret.phrases = words.as_deref().map_or(old.phrases, phrases);
                if let Some(known) = known {
                    (secret.known, secret.unaware) = Default::default();
                    for entry in phrases(&known.replace(',', ";")) {
                        let (who, when) =
                            entry.rsplit_once(' ').ok_or_else(|| anyhow!("write `{entry}` as “Ionescu 14”"))?;
                        let who = self
                            .analysis
                            .entity(who)
                            .map(|it| self.analysis.record.name(it).to_owned())
                            .or_else(|_| self.introduce(who))?;
                        match (when != "never")
                            .then(|| self.revised(&old.known.get(&who).cloned(), &Some(when.into())))
                            .transpose()?
                        {
                            Some(Some(point)) => drop(secret.known.insert(who, point)),
                            _ => secret.unaware.push(who),
                        }
                    }
                }
                self.contents.keep(&secret)?;
                Ok(format!("Record the secret “{}”", secret.name))
            }
            Amendment::Thread { text, planted, earliest, deadline, paid, phrases: words }
                if !text.trim().is_empty() =>
            {
                let text = one_line(text);
                let known = canon.threads.iter().find(|it| it.text.eq_ignore_ascii_case(&text) || it.id == text);
                let old = known.cloned().unwrap_or(Thread { id: stable_id(&[&text]), text, ..Thread::default() });
                let thread = Thread {
                    planted: self.revised(&old.planted, planted)?,
                    earliest: self.number(old.earliest, earliest)?,
                    deadline: self.number(old.deadline, deadline)?,
                    paid: self.revised(&old.paid, paid)?,
                    phrases: words.as_deref().map_or(old.phrases.clone(), phrases),
                    ..old
                };
                let planted = thread.planted.as_ref().map(|it| it.place(book, &mut Vec::new()).chapter);
                if thread.deadline.is_some() && thread.deadline < planted.max(thread.earliest) {
                    bail!("its deadline comes before it is planted or may resolve");
                }
                self.contents.keep(&thread)?;
                Ok(format!("Record the thread “{}”", thread.text))
            }
            _ => bail!("it needs a name"),
        }
    }

    pub(super) fn mute(&mut self, rule: Option<&str>, entity: Option<&str>) -> Result<String> {
        if let Some(unknown) = rule.filter(|name| Rule::named(name).is_none()) {
            bail!(Rule::unknown(unknown));
        }
        let entity = entity.map(|name| self.analysis.entity(name)).transpose()?.map(|it| self.analysis.record.name(it));
        let id = stable_id(&["mute", rule.unwrap_or_default(), entity.unwrap_or_default()]);
        self.contents.keep(&Mute { id, rule: rule.map(Into::into), entity: entity.map(Into::into) })?;
        Ok(format!("Mute {} for {}", rule.unwrap_or("every rule"), entity.unwrap_or("the whole book")))
    }
}
