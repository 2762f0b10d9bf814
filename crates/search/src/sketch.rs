//! A block of vectors at one bit a dimension, so that a million can be scanned for the few worth comparing.
//!
//! Each bit says on which side of the block's mean a value lies, since the vectors of one model have much in common.
//! The layout is the dimensions (`u16`), the usual distance from the mean (`f32`), the mean (an `f32` each), and for
//! each vector its place in the block and its bits.

use std::f32::consts::FRAC_PI_2;

use memcourt_embed::Embedding;

use crate::Doc;

/// A place in a block is one byte.
pub const BLOCK_DOCS: Doc = 256;

/// `vectors` are as they are stored, and all from one block and one model.
pub fn of(vectors: &[(Doc, Vec<u8>)]) -> Vec<u8> {
    let read = |(doc, stored): &(Doc, Vec<u8>)| Some((*doc, Embedding::from_bytes(stored)?.values()));
    let mut vectors: Vec<(Doc, Vec<f32>)> = vectors.iter().filter_map(read).collect();
    let dimensions = vectors.first().map_or(0, |(_, values)| values.len());
    vectors.retain(|(_, values)| values.len() == dimensions);
    let count = vectors.len() as f32;
    let mean = Vec::from_iter(
        (0..dimensions).map(|at| vectors.iter().map(|(_, values)| values[at]).sum::<f32>() / count),
    );
    let distances = vectors
        .iter()
        .flat_map(|(_, values)| values.iter().zip(&mean).map(|(value, mean)| (value - mean).abs()));
    let distance = distances.sum::<f32>() / (count * dimensions as f32);
    let mut sketch = Vec::from((dimensions as u16).to_le_bytes());
    sketch.extend([distance].iter().chain(&mean).flat_map(|number| number.to_le_bytes()));
    for (doc, values) in &vectors {
        let byte = |(values, means): (&[f32], &[f32])| {
            values
                .iter()
                .zip(means)
                .enumerate()
                .fold(0, |byte, (bit, (value, mean))| byte | u8::from(value > mean) << bit)
        };
        sketch.push((doc % BLOCK_DOCS) as u8);
        sketch.extend(values.chunks(8).zip(mean.chunks(8)).map(byte));
    }
    sketch
}

/// The difference of two unit vectors sums to less than 6 over eight values.
const STEPS: f32 = 5_000.0;

/// Visits each sketched vector with an estimate of its cosine with `values`. Bytes that are no sketch of vectors of
/// this size hold nothing.
pub(crate) fn estimate(values: &[f32], first: Doc, sketch: &[u8], mut visit: impl FnMut(Doc, f32)) {
    let rest = sketch.strip_prefix(&(values.len() as u16).to_le_bytes());
    let Some((numbers, entries)) = rest.and_then(|rest| rest.split_at_checked(4 * (1 + values.len()))) else {
        return;
    };
    let numbers = Vec::from_iter(numbers.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)));
    let (distance, mean) = (numbers[0], &numbers[1..]);
    let with_mean: f32 = mean.iter().zip(values).map(|(mean, value)| mean * value).sum();
    // What the question shares with the mean says nothing of which vector is nearest, and would only add noise.
    let apart = Vec::from_iter(values.iter().zip(mean).map(|(value, mean)| ((value - mean) * STEPS) as i16));
    let tables = Vec::from_iter(apart.chunks(8).map(sums_by_byte));
    // Signs keep 2/π of a product of normally distributed values.
    let scale = distance * FRAC_PI_2 / STEPS;
    for entry in entries.chunks_exact(1 + tables.len()) {
        let steps: i32 =
            entry[1..].iter().zip(&tables).map(|(byte, table)| i32::from(table[usize::from(*byte)])).sum();
        visit(first + Doc::from(entry[0]), with_mean + scale * steps as f32);
    }
}

/// For each byte, the sum of `eight` with its bits as their signs.
fn sums_by_byte(eight: &[i16]) -> [i16; 256] {
    let mut sums = [0; 256];
    sums[0] = eight.iter().fold(0, |sum: i16, value| sum.wrapping_sub(*value));
    for (bit, value) in eight.iter().enumerate() {
        let (without, with) = sums.split_at_mut(1 << bit);
        with.iter_mut()
            .zip(without)
            .for_each(|(with, without)| *with = without.wrapping_add(value.wrapping_mul(2)));
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_is_found_among_vectors_that_have_much_in_common() {
        let stored = |doc: Doc| {
            let steps = (0..100)
                .map(|at: u32| 60 + (((doc * 101 + at).pow(2).wrapping_mul(2_654_435_761)) >> 27) as u8);
            (doc, Vec::from_iter(0.0013_f32.to_le_bytes().into_iter().chain(steps)))
        };
        let sketch = of(&Vec::from_iter((256..512).map(stored)));
        let (values, mut found) = (Embedding::from_bytes(&stored(300).1).unwrap().values(), Vec::new());
        estimate(&values, 256, &sketch, |doc, cosine| found.push((cosine, doc)));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        assert_eq!((found.len(), found[0].1), (256, 300));
        estimate(&values, 256, &sketch[..50], |_, _| panic!("a cut sketch holds nothing"));
    }
}
