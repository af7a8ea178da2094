//! Maps a model's own probabilities to how often it is right on real text.

use serde::{Deserialize, Serialize};

/// A straight line in log-odds (Platt scaling). The default changes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub slope: f32,
    pub offset: f32,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { slope: 1.0, offset: 0.0 }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CalibrationError {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("slope must be positive, and both numbers finite")]
    NotRising,
}

impl Calibration {
    pub const FILE: &str = "calibration.json";

    pub fn from_json(json: &[u8]) -> Result<Self, CalibrationError> {
        let line: Self = serde_json::from_slice(json)?;
        let is_rising = line.slope > 0.0 && line.slope.is_finite() && line.offset.is_finite();
        if is_rising { Ok(line) } else { Err(CalibrationError::NotRising) }
    }

    pub fn apply(self, probability: f32) -> f32 {
        // Most spans are certain, and are spared the logarithm.
        if probability == 1.0 {
            return probability;
        }
        let log_odds = (probability / (1.0 - probability)).ln();
        1.0 / (1.0 + (-self.slope * log_odds - self.offset).exp())
    }

    /// Logistic regression by Newton's method, on probabilities and whether each parse was right.
    /// `None` when the outcomes cannot show that a higher probability is more often right.
    pub fn fit(outcomes: &[(f32, bool)]) -> Option<Self> {
        let mut slope = 0.0;
        let mut offset = 0.0;
        for _ in 0..50 {
            // Of the log-likelihood, by the slope and by the offset. The Hessian's sign is reversed.
            let mut gradient = [0.0_f64; 2];
            let mut hessian = [[0.0; 2]; 2];
            for &(probability, is_right) in outcomes {
                let probability = f64::from(probability).clamp(1e-7, 1.0 - 1e-7);
                let inputs = [(probability / (1.0 - probability)).ln(), 1.0];
                let predicted = 1.0 / (1.0 + (-slope * inputs[0] - offset).exp());
                for row in 0..2 {
                    gradient[row] += (f64::from(is_right) - predicted) * inputs[row];
                    for column in 0..2 {
                        hessian[row][column] += predicted * (1.0 - predicted) * inputs[row] * inputs[column];
                    }
                }
            }
            let [[a, b], [c, d]] = hessian;
            let determinant = a * d - b * c;
            let slope_step = (d * gradient[0] - b * gradient[1]) / determinant;
            let offset_step = (a * gradient[1] - c * gradient[0]) / determinant;
            slope += slope_step;
            offset += offset_step;
            if slope_step.abs() < 1e-6 && offset_step.abs() < 1e-6 {
                return (slope > 0.0).then_some(Self { slope: slope as f32, offset: offset as f32 });
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(groups: &[(f32, usize)]) -> Vec<(f32, bool)> {
        groups.iter().flat_map(|&(claimed, right)| (0..100).map(move |row| (claimed, row < right))).collect()
    }

    #[test]
    fn an_overconfident_model_is_lowered_to_its_accuracy() {
        let line = Calibration::fit(&outcomes(&[(0.9, 60), (0.999, 95)])).unwrap();
        assert!((line.apply(0.9) - 0.6).abs() < 1e-3 && (line.apply(0.999) - 0.95).abs() < 1e-3);
        assert_eq!([0.0, 1.0].map(|certain| line.apply(certain)), [0.0, 1.0]);
    }

    #[test]
    fn outcomes_that_show_no_trend_give_no_line() {
        for groups in [&[][..], &[(0.9, 100), (0.99, 100)], &[(0.6, 0), (0.9, 100)], &[(0.6, 90), (0.9, 50)]]
        {
            assert_eq!(Calibration::fit(&outcomes(groups)), None, "{groups:?}");
        }
    }
}
