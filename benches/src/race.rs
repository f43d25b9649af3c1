//! Times contestants in turns, so that a machine's changing speed touches them alike.

use std::time::{Duration, Instant};

const ROUNDS: usize = 21;
const TURN: Duration = Duration::from_millis(4);

/// Contestants that each handle the same number of items per run.
#[derive(Default)]
pub struct Race<'r> {
    contestants: Vec<(String, Box<dyn FnMut() + 'r>)>,
}

/// Each contestant's median, in nanoseconds per item.
pub struct Times(Vec<(String, f64)>);

impl<'r> Race<'r> {
    pub fn enter(&mut self, name: impl Into<String>, run: impl FnMut() + 'r) {
        self.contestants.push((name.into(), Box::new(run)));
    }

    pub fn run(self, items: usize) -> Times {
        self.run_rounds(ROUNDS, items)
    }

    /// For contestants that take seconds.
    pub fn run_rounds(mut self, rounds: usize, items: usize) -> Times {
        let mut samples = vec![Vec::new(); self.contestants.len()];
        for _ in 0..rounds {
            for ((_, run), samples) in self.contestants.iter_mut().zip(&mut samples) {
                // The last contestant has evicted this one's data and code.
                run();
                let (start, mut runs) = (Instant::now(), 0);
                while runs == 0 || start.elapsed() < TURN {
                    run();
                    runs += 1;
                }
                samples.push(start.elapsed().as_secs_f64() * 1e9 / (runs * items) as f64);
            }
        }
        let median = |mut samples: Vec<f64>| {
            samples.sort_by(f64::total_cmp);
            samples[rounds / 2]
        };
        Times(
            self.contestants
                .into_iter()
                .map(|(name, _)| name)
                .zip(samples.into_iter().map(median))
                .collect(),
        )
    }
}

impl Times {
    /// The best time among these contestants, of which at least one ran.
    pub fn best(&self, names: &[&str]) -> f64 {
        let times =
            self.0.iter().filter(|(name, _)| names.contains(&name.as_str())).map(|(_, time)| *time);
        times.min_by(f64::total_cmp).expect("a contestant of that name")
    }
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
