//! Byte-level BPE over one run of folded text.
//!
//! Folding has already split the text, so this is all that is left of a tokenizer. The `tokenizers`
//! crate would take half of the time that an address has outside the encoder; tests hold this to it.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;

/// The `model` of `tokenizer.json`.
#[derive(Deserialize)]
pub struct Description<'a> {
    #[serde(borrow)]
    vocab: HashMap<Piece<'a>, u32>,
    #[serde(borrow)]
    merges: Vec<[Piece<'a>; 2]>,
}

/// A token, with each of its bytes written as one printable character.
#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Piece<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Clone, Copy, PartialEq)]
struct Merge {
    /// The lowest is made first.
    rank: u32,
    id: u32,
}

const NO_MERGE: Merge = Merge { rank: u32::MAX, id: 0 };

pub struct Bpe {
    byte_ids: [u32; 256],
    merges: HashMap<[u32; 2], Merge>,
    /// Most words are a token of their own, and merging their bytes would only lead to it.
    whole_words: HashMap<Box<[u8]>, u32>,
}

/// For each token of the run in hand, its merge with the next.
#[derive(Default)]
pub struct Scratch(Vec<Merge>);

impl Bpe {
    pub fn new(Description { vocab, merges }: &Description, size: usize) -> Result<Self, &'static str> {
        if vocab.len() != size || vocab.values().any(|&id| id as usize >= size) {
            return Err("its ids are not those of the model's vocab_size");
        }
        let id_of = |text: &str| vocab.get(&Piece(text.into())).copied();
        let mut byte_ids = [0; 256];
        let mut byte_of = [0; 512];
        for (byte, character) in (0..=u8::MAX).zip(byte_characters()) {
            let id = id_of(character.encode_utf8(&mut [0; 4]));
            byte_ids[usize::from(byte)] = id.ok_or("its vocabulary lacks a byte")?;
            byte_of[character as usize] = byte;
        }

        let mut bpe = Self {
            byte_ids,
            merges: HashMap::with_capacity(merges.len()),
            whole_words: HashMap::with_capacity(merges.len()),
        };
        let mut joined = String::new();
        for ([Piece(left), Piece(right)], rank) in merges.iter().zip(0..) {
            joined.clear();
            joined.extend([&**left, right]);
            let (Some(left), Some(right), Some(id)) = (id_of(left), id_of(right), id_of(&joined)) else {
                return Err("one of its merges is not in its vocabulary");
            };
            bpe.merges.insert([left, right], Merge { rank, id });
            let bytes = joined.chars().map(|character| byte_of.get(character as usize).copied());
            bpe.whole_words.insert(bytes.collect::<Option<_>>().ok_or("it is not byte-level")?, id);
        }
        Ok(bpe)
    }

    /// Appends the tokens of `run`.
    pub fn encode(&self, run: &[u8], ids: &mut Vec<u32>, Scratch(merges): &mut Scratch) {
        if let Some(&id) = self.whole_words.get(run) {
            return ids.push(id);
        }
        let start = ids.len();
        ids.extend(run.iter().map(|&byte| self.byte_ids[usize::from(byte)]));
        merges.clear();
        merges.extend(ids[start..].array_windows().map(|&pair| self.merge(pair)));
        while let Some((at, &merge)) = merges.iter().enumerate().min_by_key(|(_, merge)| merge.rank)
            && merge != NO_MERGE
        {
            ids[start + at] = merge.id;
            ids.remove(start + at + 1);
            merges.remove(at);
            if at > 0 {
                merges[at - 1] = self.merge([ids[start + at - 1], merge.id]);
            }
            if at < merges.len() {
                merges[at] = self.merge([merge.id, ids[start + at + 1]]);
            }
        }
    }

    fn merge(&self, pair: [u32; 2]) -> Merge {
        self.merges.get(&pair).copied().unwrap_or(NO_MERGE)
    }
}

/// GPT-2's alphabet: a printable byte stands for itself, and the others take U+0100 onwards.
fn byte_characters() -> impl Iterator<Item = char> {
    let mut spare = '\u{100}'..;
    (0..=u8::MAX).filter_map(move |byte| match byte {
        b'!'..=b'~' | 0xa1..=0xac | 0xae..=0xff => Some(byte.into()),
        _ => spare.next(),
    })
}
