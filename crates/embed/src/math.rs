//! The arithmetic of a transformer, in loops that the compiler can vectorise.

use std::f32::consts::FRAC_1_SQRT_2;

/// A view of `values` whose element (r, c) is at `r * row_step + c * column_step`.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> Matrix<'a> {
    pub(crate) fn new(values: &'a [f32], rows: usize, columns: usize, row_step: usize) -> Self {
        assert!(fits(values, rows, columns, row_step));
        Self { values, rows, columns, row_step, column_step: 1 }
    }

    pub(crate) fn transposed(self) -> Self {
        let Self { values, rows, columns, row_step, column_step } = self;
        Self { values, rows: columns, columns: rows, row_step: column_step, column_step: row_step }
    }
}

/// Whether the rows lie inside `values` without overlapping.
fn fits(values: &[f32], rows: usize, columns: usize, row_step: usize) -> bool {
    let end = rows.checked_sub(1).and_then(|last| last.checked_mul(row_step)?.checked_add(columns));
    columns <= row_step && end.is_some_and(|end| end <= values.len())
}

/// Adds `left × right` to `sum`, whose rows start `row_step` apart.
#[expect(unsafe_code, reason = "the matrix kernel takes raw pointers")]
pub(crate) fn add_product(sum: &mut [f32], row_step: usize, left: Matrix, right: Matrix) {
    assert!(left.columns == right.rows && fits(sum, left.rows, right.columns, row_step));
    // SAFETY: `fits` has bounded every element of all three matrices, and `sum` is borrowed exclusively.
    unsafe {
        matrixmultiply::sgemm(
            left.rows,
            left.columns,
            right.columns,
            1.0,
            left.values.as_ptr(),
            left.row_step as isize,
            left.column_step as isize,
            right.values.as_ptr(),
            right.row_step as isize,
            right.column_step as isize,
            1.0,
            sum.as_mut_ptr(),
            row_step as isize,
            1,
        );
    }
}

pub(crate) fn add(sum: &mut [f32], other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}

pub(crate) fn layer_norm(row: &mut [f32], gain: &[f32], bias: &[f32], epsilon: f32) {
    let count = row.len() as f32;
    let mean = reduce(row, 0.0, |value| value, |a, b| a + b) / count;
    let variance = reduce(row, 0.0, |value| (value - mean) * (value - mean), |a, b| a + b) / count;
    let scale = (variance + epsilon).sqrt().recip();
    for ((value, gain), bias) in row.iter_mut().zip(gain).zip(bias) {
        *value = (*value - mean) * scale * gain + bias;
    }
}

/// Replaces `row` with the softmax of `row * scale`.
pub(crate) fn softmax(row: &mut [f32], scale: f32) {
    // The series for e^(x/16), which is accurate wherever e^-x is large enough to matter.
    const SERIES: [f32; 6] = [1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0];
    let peak = reduce(row, f32::MIN, |value| value, f32::max);
    // The cap keeps weights clear of subnormal numbers, which are very slow to multiply.
    row.iter_mut().for_each(|value| *value = decay(((peak - *value) * scale).min(40.0) / 16.0, SERIES));
    let share = reduce(row, 0.0, |value| value, |a, b| a + b).recip();
    row.iter_mut().for_each(|value| *value *= share);
}

pub(crate) fn gelu(values: &mut [f32]) {
    // Abramowitz and Stegun 7.1.28 gives erfc within 3e-7.
    const ERFC: [f32; 6] =
        [7.052_308e-2, 4.228_201e-2, 9.270_527e-3, 1.520_143e-4, 2.765_672e-4, 4.306_38e-5];
    for value in values {
        let size = value.abs();
        *value = value.max(0.0) - 0.5 * size * decay((size * FRAC_1_SQRT_2).min(5.0), ERFC);
    }
}

/// `(1 + c₁x + … + c₆x⁶)⁻¹⁶`, which stands in for `exp` and `erfc` because library calls do not vectorise.
#[inline(always)]
fn decay(x: f32, [c1, c2, c3, c4, c5, c6]: [f32; 6]) -> f32 {
    let base = 1.0 + x * (c1 + x * (c2 + x * (c3 + x * (c4 + x * (c5 + x * c6)))));
    let fourth = (base * base) * (base * base);
    ((fourth * fourth) * (fourth * fourth)).recip()
}

/// Folds in independent lanes, since the compiler may not reorder floating-point sums itself.
fn reduce(values: &[f32], start: f32, map: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (groups, rest) = values.as_chunks::<8>();
    let mut lanes = [start; 8];
    for group in groups {
        lanes.iter_mut().zip(group).for_each(|(lane, &value)| *lane = join(*lane, map(value)));
    }
    rest.iter().map(|&value| map(value)).chain(lanes).fold(start, join)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(got: &[f32], expected: &[f32]) {
        assert_eq!(got.len(), expected.len());
        assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{got:?} is not {expected:?}");
    }

    #[test]
    fn gelu_follows_the_normal_distribution() {
        let mut values = [-50.0, -2.0, -1.0, 0.0, 0.5, 1.0, 3.0, 50.0];
        gelu(&mut values);
        assert_close(&values, &[0.0, -0.0455, -0.158_655, 0.0, 0.345_731, 0.841_345, 2.995_95, 50.0]);
    }

    #[test]
    fn softmax_matches_the_library_exponential() {
        let mut row = [400.0, 399.0, 395.0, 390.0, 380.0, 0.0, -1e9, 398.5, 397.0, 400.0_f32];
        let powers = row.map(|value| ((value - 400.0) * 0.5).exp());
        softmax(&mut row, 0.5);
        assert_close(&row, &powers.map(|power| power / powers.iter().sum::<f32>()));
    }

    #[test]
    fn products_respect_steps_and_transposition() {
        let left = Matrix::new(&[1.0, 2.0, 9.0, 3.0, 4.0], 2, 2, 3);
        let mut sum = [100.0, 0.0, 7.0, 0.0, 0.0];
        add_product(&mut sum, 3, left, left.transposed());
        assert_close(&sum, &[105.0, 11.0, 7.0, 11.0, 25.0]);
    }
}
