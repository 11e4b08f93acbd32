//! What a command costs.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// In seconds, as is `processor`.
    pub time: f64,
    pub processor: f64,
    /// The peak resident size, in MiB.
    pub memory: f64,
}

impl Cost {
    /// Each figure is the median of its own.
    pub fn of(command: &mut Command, runs: usize) -> anyhow::Result<Cost> {
        let mut costs = Vec::new();
        for _ in 0..runs {
            let start = Instant::now();
            let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
            anyhow::ensure!(ended.status.success(), "{command:?} failed");
            let (time, used) = (start.elapsed().as_secs_f64(), ended.rusage);
            costs.push([time, (used.utime + used.stime).as_secs_f64(), used.maxrss as f64 / f64::from(1 << 20)]);
        }
        let [time, processor, memory] = [0, 1, 2].map(|at| {
            costs.sort_by(|a, b| a[at].total_cmp(&b[at]));
            costs[runs / 2][at]
        });
        Ok(Cost { time, processor, memory })
    }

    pub fn of_check(path: &std::path::Path, runs: usize) -> anyhow::Result<Cost> {
        Cost::of(
            Command::new(env!("CARGO_BIN_EXE_throughline")).arg("check").arg(path).args(["--fail-on", "never"]),
            runs,
        )
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:>6.3} s, {:>6.3} s of processor, {:>4.0} MiB", self.time, self.processor, self.memory)
    }
}
