//! How the weights do on books that they were not fitted to.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::FOLDS;
use super::examples::Example;

#[derive(Default)]
struct Tally {
    count: usize,
    right: usize,
    /// The log loss.
    loss: f32,
    /// Of the questions whose answer is one of the options.
    answerable: usize,
    /// Those answered at 0.6 or more, and how many rightly; then those answered at 0.85 to 0.95.
    sure: (usize, usize),
    about_nine_tenths: (usize, usize),
}

/// A row for each context, from the examples of each fold under the weights that were fitted without it.
pub fn table(name: &str, examples: &[Example], files: &[&str]) -> String {
    let parse = |file: &'_ &str| -> FxHashMap<String, f32> {
        file.lines()
            .filter_map(|line| line.rsplit_once('\t'))
            .map(|(name, it)| (name.into(), it.parse().unwrap_or(0.0)))
            .collect()
    };
    let weights: Vec<_> = files.iter().map(parse).collect();
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for example in examples.iter().filter(|it| it.fold < FOLDS && !it.options.is_empty()) {
        let score = |features: &[(String, f32)]| {
            features.iter().map(|(name, value)| weights[example.fold].get(name).unwrap_or(&0.0) * value).sum::<f32>()
        };
        let odds: Vec<f32> = example.options.iter().map(|(features, _)| score(features).min(30.0).exp()).collect();
        let best = (0..odds.len()).max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or_default();
        let probability = odds[best] / (1.0 + odds.iter().sum::<f32>());
        let (is_right, is_answerable) = (example.options[best].1, example.options.iter().any(|it| it.1));
        let right = if is_answerable {
            odds.iter().zip(&example.options).filter(|it| it.1.1).map(|it| it.0).sum()
        } else {
            1.0
        };
        let context = example.options[0].0[0].0.split('/').next().unwrap_or_default();
        for row in ["all", if name == "kind" { "" } else { context }].into_iter().filter(|it| !it.is_empty()) {
            let tally = tallies.entry(row).or_default();
            tally.count += 1;
            tally.loss -= (right / (1.0 + odds.iter().sum::<f32>())).ln();
            tally.right += usize::from(if odds[best] > 1.0 { is_right } else { !is_answerable });
            tally.answerable += usize::from(is_answerable);
            for (band, range) in [(&mut tally.sure, 0.6..2.0), (&mut tally.about_nine_tenths, 0.85..0.95)] {
                if range.contains(&probability) {
                    *band = (band.0 + 1, band.1 + usize::from(is_right));
                }
            }
        }
    }
    let share = |part: usize, whole: usize| part as f32 / whole.max(1) as f32;
    let row = |(context, it): (&&str, &Tally)| {
        format!(
            "{name:<10}{context:<20}{:>6} labels  loss {:.3}  accuracy {:.2}  precision {:.2}  recall {:.2}  true at 0.9: {:.2} of {}\n",
            it.count,
            it.loss / it.count as f32,
            share(it.right, it.count),
            share(it.sure.1, it.sure.0),
            share(it.sure.1, it.answerable),
            share(it.about_nine_tenths.1, it.about_nine_tenths.0),
            it.about_nine_tenths.0
        )
    };
    tallies.iter().map(row).collect()
}
