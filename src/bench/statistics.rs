//! The few statistics that a comparison needs.

const RESAMPLES: usize = 2000;

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    ratio(values.into_iter().map(|it| (it, 1.0)))
}

/// The sum of the firsts over the sum of the seconds.
pub fn ratio(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let (over, under) = pairs.into_iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    (under > 0.0).then_some(over / under)
}

/// The 95% percentile bootstrap of `ratio`. It is seeded, so a report is the same each time. One story gives none.
pub fn interval(pairs: &[(f64, f64)]) -> Option<[f64; 2]> {
    let mut random = (pairs.len() > 1).then(|| fastrand::Rng::with_seed(1))?;
    let resample = |_| ratio((0..pairs.len()).map(|_| pairs[random.u32(..pairs.len() as u32) as usize]));
    let mut all: Vec<f64> = (0..RESAMPLES).map(resample).collect::<Option<_>>()?;
    all.sort_by(f64::total_cmp);
    Some([all[RESAMPLES / 40], all[RESAMPLES - 1 - RESAMPLES / 40]])
}

/// `None` where either side never varies.
pub fn pearson(pairs: &[(f64, f64)]) -> Option<f64> {
    let (x, y) = (mean(pairs.iter().map(|it| it.0))?, mean(pairs.iter().map(|it| it.1))?);
    let sum = |term: &dyn Fn(f64, f64) -> f64| pairs.iter().map(|it| term(it.0 - x, it.1 - y)).sum::<f64>();
    let spread = (sum(&|a, _| a * a) * sum(&|_, b| b * b)).sqrt();
    (spread > 0.0).then(|| sum(&|a, b| a * b) / spread)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bootstrap_of_a_fair_coin_is_the_binomials_interval() {
        // The 2.5% and 97.5% points of 100 tosses are 40 and 60 heads.
        let [low, high] = interval(&[(0.0, 1.0), (1.0, 1.0)].repeat(50)).unwrap();
        assert!((low - 0.40).abs() < 0.011 && (high - 0.60).abs() < 0.011, "{low} {high}");
        assert_eq!((interval(&[(3.0, 2.0); 4]), interval(&[(3.0, 2.0)])), (Some([1.5, 1.5]), None));
    }
}
