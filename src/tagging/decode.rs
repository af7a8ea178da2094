//! Tag probabilities to spans: the primary labels first, then the secondary ones in the words left over.

use std::ops::Range;

use super::probabilities::Probabilities;
use super::readings::Readings;
use super::stretch::{SplitText, Stretch};
use super::tags::TagSet;

// A tagging is dropped under this share of the best one's probability, since no rule could make it win.
/// Six nats.
pub const CUTOFF: f32 = 2.5e-3;
/// Nine nats, for stronger rules.
pub const LOW_CUTOFF: f32 = 1.234e-4;
/// No rule weighs secondary labels, so their other taggings only refine a span's confidence.
const SECONDARY_CUTOFF: f32 = 0.05;

/// A labelled part of the text.
#[derive(Debug, Clone)]
pub struct Tagged {
    pub stretch: Stretch,
    /// The share, by weight, of the likely readings that give exactly these words this label.
    pub confidence: f32,
}

/// Its buffers are reused for each text.
#[derive(Default)]
pub struct SpanDecoder {
    pub probabilities: Probabilities,
    primary: Readings,
    secondary: Readings,
}

impl SpanDecoder {
    /// Weighs the likely readings of `text`, whose `probabilities` must be set.
    /// `plausibility` gives in nats what is known of a stretch besides the model.
    pub fn read(
        &mut self,
        text: SplitText,
        tags: &TagSet,
        cutoff: f32,
        plausibility: impl Fn(&Stretch) -> f32,
    ) {
        self.primary.list(text, 0..text.words.len(), &self.probabilities, &tags.primary, cutoff);
        self.primary.reweigh(text, plausibility);
    }

    /// Sets `spans` to those of the likeliest reading, in order. Returns the probability of its primary ones.
    pub fn spans(&mut self, text: SplitText, tags: &TagSet, spans: &mut Vec<Tagged>) -> f32 {
        let Self { probabilities, primary, secondary } = self;
        let mut fill_gap = |gap: Range<usize>, spans: &mut Vec<Tagged>| {
            let could_have_label = |word| {
                let row = probabilities.of(word);
                let secondary = row[tags.primary.outside] - row[tags.outside];
                secondary > row[tags.outside].max(CUTOFF)
            };
            if gap.clone().any(could_have_label) {
                secondary.list(text, gap, probabilities, &tags.secondary, SECONDARY_CUTOFF);
                secondary
                    .stretches()
                    .for_each(|(stretch, confidence)| push_or_join(spans, stretch, confidence));
            }
        };
        spans.clear();
        let mut gap_start = 0;
        for (stretch, confidence) in primary.stretches() {
            fill_gap(gap_start..stretch.words.start, spans);
            spans.push(Tagged { stretch: stretch.clone(), confidence });
            gap_start = stretch.words.end;
        }
        fill_gap(gap_start..text.words.len(), spans);
        primary.probability()
    }
}

/// Neighbouring parts with one secondary label make one span.
fn push_or_join(spans: &mut Vec<Tagged>, stretch: &Stretch, confidence: f32) {
    match spans.last_mut() {
        Some(last)
            if last.stretch.label == stretch.label && last.stretch.words.end == stretch.words.start =>
        {
            last.stretch.words.end = stretch.words.end;
            last.confidence = last.confidence.min(confidence);
        }
        _ => spans.push(Tagged { stretch: stretch.clone(), confidence }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tagging::Folded;

    // A word's probabilities of `O`, `B-x` and `I-x`, then of `B-y` and `I-y`, which are secondary.
    const O: [f32; 5] = [1.0, 0.0, 0.0, 0.0, 0.0];
    const B: [f32; 5] = [0.0, 1.0, 0.0, 0.0, 0.0];
    const I: [f32; 5] = [0.0, 0.0, 1.0, 0.0, 0.0];
    const B_SECONDARY: [f32; 5] = [0.0, 0.0, 0.0, 1.0, 0.0];
    const RATHER_OUTSIDE: [f32; 5] = primary(0.6, 0.0, 0.4);

    const fn primary(outside: f32, begin: f32, inside: f32) -> [f32; 5] {
        [outside, begin, inside, 0.0, 0.0]
    }

    /// Each span's text and confidence, and the reading's.
    fn decoded<'a>(text: &'a str, probabilities: &[[f32; 5]]) -> (Vec<(&'a str, f32)>, f32) {
        let mut folded = Folded::default();
        folded.push(text, true);
        assert_eq!(folded.words.len(), probabilities.len());
        let words = SplitText { text, words: &folded.words };
        let tags = TagSet::new(&["O", "B-x", "I-x", "B-y", "I-y"], &["y".into()]).unwrap();
        let logits: Vec<_> =
            probabilities.iter().map(|word| word.map(|share| share.ln().max(-50.0))).collect();

        let mut decoder = SpanDecoder::default();
        decoder.probabilities.set(logits.iter().map(|word| &word[..]), &tags, |_, _| {});
        decoder.read(words, &tags, LOW_CUTOFF, |stretch| f32::from(words.slice(&stretch.words) == "Le Mans"));
        let mut spans = Vec::new();
        let confidence = decoder.spans(words, &tags, &mut spans);
        let spans =
            spans.iter().map(|span| (&text[words.offsets(&span.stretch.words).bytes()], span.confidence));
        (spans.collect(), confidence)
    }

    fn spans<'a>(text: &'a str, probabilities: &[[f32; 5]]) -> Vec<&'a str> {
        decoded(text, probabilities).0.into_iter().map(|(text, _)| text).collect()
    }

    #[test]
    fn the_best_valid_tagging_wins_over_each_words_best_tag() {
        let words = [primary(0.6, 0.4, 0.0), primary(0.1, 0.0, 0.9), primary(0.75, 0.0, 0.25)];
        let (spans, confidence) = decoded("rue xqzwk haute", &words);
        assert_eq!(spans[0].0, "rue xqzwk");
        assert!((confidence - 0.4 * 0.9 * 0.75).abs() < 1e-5);
    }

    #[test]
    fn a_span_is_as_likely_as_all_the_readings_that_hold_it() {
        let (spans, confidence) =
            decoded("haute , basse", &[B, primary(0.5, 0.0, 0.5), primary(0.5, 0.5, 0.0)]);
        assert!((spans[0].1 - 1.0).abs() < 1e-5);
        assert!(confidence < 0.96);
    }

    #[test]
    fn a_text_cannot_open_inside_a_span() {
        assert_eq!(spans("rue", &[primary(0.1, 0.2, 0.7)]), ["rue"]);
    }

    #[test]
    fn a_plausible_value_tips_a_close_choice() {
        assert_eq!(spans("Le Mans", &[B, RATHER_OUTSIDE]), ["Le Mans"]);
        assert_eq!(spans("Le Mens", &[B, RATHER_OUTSIDE]), ["Le"]);
    }

    #[test]
    fn a_hyphenated_name_is_not_cut_on_a_doubt() {
        assert_eq!(spans("St-Lô", &[B, I, RATHER_OUTSIDE]), ["St-Lô"]);
        assert_eq!(spans("St - Lô", &[B, I, RATHER_OUTSIDE]), ["St"]);
        assert_eq!(spans("Lyon-5", &[B, I, RATHER_OUTSIDE]), ["Lyon"]);
    }

    #[test]
    fn a_primary_label_is_not_repeated_on_a_doubt() {
        assert_eq!(spans("Caen ou Brest", &[B, O, primary(0.2, 0.8, 0.0)]), ["Caen"]);
        assert_eq!(spans("Caen ou Brest", &[B, O, B]), ["Caen", "Brest"]);
    }

    #[test]
    fn spans_keep_no_stray_punctuation_or_bracket() {
        assert_eq!(spans("(St-Lô) -", &[B, I, I, I, I, B]), ["St-Lô"]);
        assert_eq!(spans("Lilas (rue)", &[B, I, I, O]), ["Lilas (rue)"]);
        assert_eq!(spans("Ferme « Rose »", &[B, I, I, O]), ["Ferme « Rose »"]);
        assert_eq!(spans("rue Haute (face mairie)", &[B, I, I, I, O, O]), ["rue Haute"]);
        assert_eq!(spans("(rue Haute) bas", &[O, B, I, I, I]), ["rue Haute"]);
    }

    #[test]
    fn doubt_about_a_secondary_label_costs_no_confidence() {
        let (spans, confidence) = decoded("Mairie Caen", &[[0.4, 0.0, 0.0, 0.6, 0.0], B]);
        assert_eq!([spans[0].0, spans[1].0], ["Mairie", "Caen"]);
        assert!((spans[0].1 - 0.6).abs() < 1e-5 && confidence > 0.9999);
    }

    #[test]
    fn a_secondary_label_repeats_freely_and_neighbours_are_joined() {
        assert_eq!(
            spans("Mme Durand Caen Mairie", &[B_SECONDARY, B_SECONDARY, B, B_SECONDARY]),
            ["Mme Durand", "Caen", "Mairie"]
        );
    }
}
