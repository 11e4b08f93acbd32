//! Multinomial logistic regression, with the weights held near zero, by L-BFGS.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::FOLDS;
use super::examples::Example;

/// A feature that fewer texts have than this would only learn those texts.
const FEWEST_TEXTS: usize = 3;
const MOST_STEPS: usize = 200;
const STEPS_REMEMBERED: usize = 12;
const SMALLEST_WEIGHT: f64 = 0.01;
/// These are earlier probabilities, which are believed until the labels say otherwise.
const BELIEVED: [&str; 2] = ["the sentence alone", "both ties hold"];

/// An option's features by their numbers, and whether it is right.
type Row = (Vec<(u32, f32)>, bool);

pub struct Problem<'a> {
    names: Vec<&'a str>,
    /// Each example with its options.
    rows: Vec<(&'a Example, Vec<Row>)>,
    shrinkage: f64,
}

impl<'a> Problem<'a> {
    pub fn new(examples: &'a [Example], shrinkage: f64) -> Self {
        let mut texts: FxHashMap<&str, (usize, &str)> = FxHashMap::default();
        for example in examples {
            for (name, _) in example.options.iter().flat_map(|(features, _)| features) {
                let (count, last) = texts.entry(name).or_default();
                *count += if example.fold == FOLDS { FEWEST_TEXTS } else { usize::from(*last != example.text) };
                *last = &example.text;
            }
        }
        let mut names: Vec<&str> =
            texts.into_iter().filter(|(_, it)| it.0 >= FEWEST_TEXTS).map(|(name, _)| name).collect();
        names.sort_unstable();
        let numbers: FxHashMap<&str, u32> = names.iter().copied().zip(0..).collect();
        let row = |(features, is_right): &(Vec<(String, f32)>, bool)| {
            (
                features.iter().filter_map(|(name, value)| Some((*numbers.get(name.as_str())?, *value))).collect(),
                *is_right,
            )
        };
        let rows = examples.iter().map(|example| (example, example.options.iter().map(row).collect())).collect();
        Problem { names, rows, shrinkage }
    }

    /// The weights that fit every example outside a fold, as the text of their file.
    pub fn weights(&self, held_out: usize) -> String {
        let priors: Vec<f64> = self.names.iter().map(|name| f64::from(BELIEVED.contains(name))).collect();
        // A common feature takes smaller steps than a rare one.
        let mut stiffness = vec![self.shrinkage; priors.len()];
        for (_, options) in &self.rows {
            for &(feature, value) in options.iter().flat_map(|(features, _)| features) {
                stiffness[feature as usize] += f64::from(value * value) / 30.0;
            }
        }
        let weights = minimise(priors.clone(), &stiffness, |weights| self.loss(weights, &priors, held_out));
        let kept = self.names.iter().zip(weights).filter(|(_, weight)| weight.abs() >= SMALLEST_WEIGHT);
        kept.map(|(name, weight)| format!("{name}\t{weight:.3}\n")).collect()
    }

    /// With its gradient.
    fn loss(&self, weights: &[f64], priors: &[f64], held_out: usize) -> (f64, Vec<f64>) {
        let mut slope: Vec<f64> = weights.iter().zip(priors).map(|(it, prior)| self.shrinkage * (it - prior)).collect();
        let mut loss = dot(&slope, &slope) / self.shrinkage / 2.0;
        for (example, options) in self.rows.iter().filter(|(it, _)| it.fold != held_out || held_out == FOLDS) {
            let times = example.weight;
            let score = |(features, _): &Row| {
                features.iter().map(|&(at, value)| weights[at as usize] * f64::from(value)).sum::<f64>()
            };
            let odds: Vec<f64> = options.iter().map(|it| score(it).clamp(-200.0, 200.0).exp()).collect();
            let total = 1.0 + odds.iter().sum::<f64>();
            let right = odds
                .iter()
                .zip(options)
                .filter(|(_, it)| it.1)
                .map(|(odds, _)| *odds)
                .reduce(|a, b| a + b)
                .unwrap_or(1.0);
            loss += times * (total / right).ln();
            for (odds, (features, is_right)) in odds.iter().zip(options) {
                let error = times * (odds / total - if *is_right { odds / right } else { 0.0 });
                for &(at, value) in features {
                    slope[at as usize] += error * f64::from(value);
                }
            }
        }
        (loss, slope)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plus(a: &[f64], times: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + times * b).collect()
}

fn minimise(mut at: Vec<f64>, stiffness: &[f64], loss_at: impl Fn(&[f64]) -> (f64, Vec<f64>)) -> Vec<f64> {
    let softened = |slope: &[f64]| -> Vec<f64> { slope.iter().zip(stiffness).map(|(it, stiff)| it / stiff).collect() };
    let (mut loss, mut slope) = loss_at(&at);
    // Each step, and how it changed the slope.
    let mut past: VecDeque<(Vec<f64>, Vec<f64>)> = VecDeque::new();
    for _ in 0..MOST_STEPS {
        let (mut direction, mut shares) = (slope.clone(), Vec::new());
        for (step, change) in past.iter().rev() {
            let share = dot(step, &direction) / dot(step, change);
            direction = plus(&direction, -share, change);
            shares.push(share);
        }
        let scale = past.back().map_or(1.0, |(step, change)| dot(step, change) / dot(change, &softened(change)));
        direction = softened(&direction).iter().map(|it| it * scale).collect();
        for ((step, change), share) in past.iter().zip(shares.iter().rev()) {
            direction = plus(&direction, share - dot(change, &direction) / dot(step, change), step);
        }

        let trials = (0..20).map(|halvings| plus(&at, -(0.5f64.powi(halvings)), &direction));
        let Some((next, (lower, next_slope))) =
            trials.map(|it| (loss_at(&it), it)).find(|it| it.0.0 < loss).map(|it| (it.1, it.0))
        else {
            break;
        };
        let (step, change) = (plus(&next, -1.0, &at), plus(&next_slope, -1.0, &slope));
        if dot(&step, &change) > 0.0 {
            past.push_back((step, change));
        }
        if past.len() > STEPS_REMEMBERED {
            past.pop_front();
        }
        (at, loss, slope) = (next, lower, next_slope);
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_that_is_right_three_times_in_four_gets_those_odds() {
        let example = |at: usize| Example {
            text: at.to_string(),
            fold: 0,
            weight: 1.0,
            options: vec![(vec![("seen".into(), 1.0), (format!("only in {at}"), 1.0)], !at.is_multiple_of(4))],
        };
        let examples: Vec<Example> = (0..400).map(example).collect();
        assert_eq!(Problem::new(&examples, 0.001).weights(FOLDS), format!("seen\t{:.3}\n", 3f32.ln()));
        assert_eq!(Problem::new(&examples, 0.001).weights(0), "");
    }
}
