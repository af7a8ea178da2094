//! Holds the fast encoders to the reference, on random weights of any shape.

mod common;

use common::random::{POSITIONS, Random};
use facteur::encoder::{Batch, Encoder, Reference, cpu};
use facteur::model::Weights;
use proptest::collection::vec;
use proptest::proptest;

fn check(weights: Weights, lengths: &[usize]) {
    let batch = Random::new().batch(lengths);
    let expected = Reference(weights.clone()).forward(&batch).unwrap();
    for encoder in [cpu::portable(&weights), cpu::fastest(&weights)] {
        let together = encoder.forward(&batch).unwrap();
        common::assert_close(&together, &expected, 2e-4);
        let alone: Vec<f32> =
            batch.sequences().flat_map(|ids| encoder.forward(&Batch::from_iter([ids])).unwrap()).collect();
        assert!(together == alone, "{}: a sequence's logits depend on its batch", encoder.device());
    }
}

proptest! {
    #![proptest_config(common::seeded(40))]

    #[test]
    fn odd_shapes_and_ragged_batches_match_the_reference(
        layers in 1..3usize,
        heads in 1..5usize,
        head_size in 3..27usize,
        wide in 1..70usize,
        tags in 1..35usize,
        lengths in vec(1..40usize, 0..9),
    ) {
        check(Random::new().weights(layers, heads, heads * head_size, wide, tags), &lengths);
    }
}

#[test]
fn the_longest_sequence_matches_the_reference() {
    check(Random::new().weights(1, 2, 16, 16, 3), &[3, POSITIONS, 1]);
}

#[test]
fn a_hidden_size_past_256_matches_the_reference() {
    check(Random::new().weights(1, 5, 320, 64, 17), &[5, 9]);
}

#[test]
fn the_wide_shape_matches_the_reference() {
    check(Random::new().weights(6, 8, 128, 3072, 17), &[5, 9]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn avx2_is_chosen_where_the_processor_has_it() {
    let expected = if is_x86_feature_detected!("avx2") { "cpu (avx2)" } else { "cpu (portable)" };
    assert_eq!(cpu::fastest(&Random::new().weights(1, 1, 1, 1, 1)).device(), expected);
}
