/// A unit vector, held as one signed byte a dimension and a scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    scale: f32,
    /// Within `i8`, but widened once here so that a scan multiplies 16-bit lanes.
    steps: Vec<i16>,
}

impl Embedding {
    /// Keeps the direction of `values`. A vector without one is similar to nothing.
    pub(crate) fn quantised(values: &[f32]) -> Self {
        let peak = values.iter().fold(0.0_f32, |peak, value| peak.max(value.abs()));
        let steps: Vec<i16> = values.iter().map(|value| (value / peak * 127.0).round() as i16).collect();
        let length = steps.iter().map(|&step| f32::from(step).powi(2)).sum::<f32>().sqrt();
        Self { scale: if length > 0.0 { length.recip() } else { 0.0 }, steps }
    }

    /// `None` for bytes that [`Embedding::to_bytes`] did not give.
    pub fn from_bytes(stored: &[u8]) -> Option<Self> {
        let (scale, steps) = stored.split_first_chunk()?;
        Some(Self {
            scale: f32::from_le_bytes(*scale),
            steps: steps.iter().map(|&step| (step as i8).into()).collect(),
        })
    }

    pub fn values(&self) -> Vec<f32> {
        self.steps.iter().map(|&step| f32::from(step) * self.scale).collect()
    }

    /// The stored form: the scale as a little-endian `f32`, then a byte for each dimension.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.scale.to_le_bytes().into_iter().chain(self.steps.iter().map(|&step| step as u8)).collect()
    }
}

/// The cosine of `query` and a vector stored by [`Embedding::to_bytes`], from -1 to 1.
///
/// Bytes that are not a vector of the same size score 0.
pub fn similarity(query: &Embedding, stored: &[u8]) -> f32 {
    let Some((scale, steps)) = stored.split_first_chunk() else { return 0.0 };
    let scale = f32::from_le_bytes(*scale);
    if steps.len() != query.steps.len() || !scale.is_finite() {
        return 0.0;
    }
    // Wrapping arithmetic keeps the loop vectorised where overflow checks are on; the sum is far below 2^31.
    let products =
        query.steps.iter().zip(steps).map(|(&a, &b)| i32::from(a).wrapping_mul(i32::from(b as i8)));
    (products.fold(0, i32::wrapping_add) as f32 * query.scale * scale).clamp(-1.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_cosine() {
        let query = Embedding::quantised(&[3.0, -4.0]);
        for (other, cosine) in [([6.0, -8.0], 1.0), ([-3.0, 4.0], -1.0), ([4.0, 3.0], 0.0), ([0.1, 0.0], 0.6)]
        {
            let got = similarity(&query, &Embedding::quantised(&other).to_bytes());
            assert!((got - cosine).abs() < 0.005, "{other:?} scored {got}");
        }
    }

    #[test]
    fn the_stored_form_is_stable() {
        let bytes = Embedding::quantised(&[0.0, -2.0]).to_bytes();
        assert_eq!(bytes, [4, 2, 1, 60, 0, 129]);
    }

    #[test]
    fn what_is_not_a_vector_of_the_same_size_scores_zero() {
        let query = Embedding::quantised(&[1.0, 1.0]);
        let stored = |values: &[f32]| Embedding::quantised(values).to_bytes();
        for bytes in [vec![], vec![255; 6], stored(&[1.0; 3]), stored(&[0.0; 2]), stored(&[f32::NAN; 2])] {
            assert_eq!(similarity(&query, &bytes), 0.0, "{bytes:?}");
        }
    }
}
