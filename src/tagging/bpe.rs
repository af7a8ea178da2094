//! Byte-level BPE over one run of folded text.
//!
//! Folding has already split the text, so this is all that is left of a tokenizer. The `tokenizers`
//! crate would take half of the time that an address has outside the encoder; `tests/transformers.rs`
//! checks this against what Python gives.

use std::borrow::Cow;
use std::iter::successors;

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

#[derive(Clone, Copy)]
struct Merge {
    /// The lowest is made first.
    rank: u32,
    id: u32,
}

const NO_MERGE: Merge = Merge { rank: u32::MAX, id: 0 };

pub struct Bpe {
    byte_ids: [u32; 256],
    /// By `pair`.
    merges: HashMap<u64, Merge>,
    /// By `short_key`. Most words are a token of their own, and merging their bytes would only lead to it.
    whole_words: HashMap<[u64; 2], u32>,
}

/// For each byte of the run in hand, the token that starts there.
#[derive(Default)]
pub struct Scratch(Vec<Part>);

/// Merging two parts leaves the second in place, but out of the chain.
#[derive(Clone, Copy)]
struct Part {
    id: u32,
    /// With the next part.
    merge: Merge,
    previous: usize,
    next: usize,
}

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
        let mut bytes = Vec::new();
        for ([Piece(left), Piece(right)], rank) in merges.iter().zip(0..) {
            joined.clear();
            joined.extend([&**left, right]);
            let (Some(left), Some(right), Some(id)) = (id_of(left), id_of(right), id_of(&joined)) else {
                return Err("one of its merges is not in its vocabulary");
            };
            bpe.merges.insert(pair(left, right), Merge { rank, id });
            bytes.clear();
            for character in joined.chars() {
                bytes.push(*byte_of.get(character as usize).ok_or("it is not byte-level")?);
            }
            bpe.whole_words.extend(short_key(&bytes).map(|key| (key, id)));
        }
        Ok(bpe)
    }

    /// Appends the tokens of `run`.
    #[inline]
    pub fn encode(&self, run: &[u8], ids: &mut Vec<u32>, scratch: &mut Scratch) {
        match short_key(run).and_then(|key| self.whole_words.get(&key)) {
            Some(&id) => ids.push(id),
            None => self.merge_bytes(run, ids, scratch),
        }
    }

    fn merge_bytes(&self, run: &[u8], ids: &mut Vec<u32>, Scratch(parts): &mut Scratch) {
        let id_of = |byte: u8| self.byte_ids[usize::from(byte)];
        parts.clear();
        parts.extend(run.iter().enumerate().map(|(at, &byte)| Part {
            id: id_of(byte),
            merge: run.get(at + 1).map_or(NO_MERGE, |&next| self.merge(id_of(byte), id_of(next))),
            previous: at.wrapping_sub(1),
            next: at + 1,
        }));
        // The rank and the place in one number, whose minimum needs no branch.
        let order = |(at, part): (usize, &Part)| pair(part.merge.rank, at as u32);
        while let Some(first) = parts.iter().enumerate().map(order).min()
            && first < pair(NO_MERGE.rank, 0)
        {
            let at = first as u32 as usize;
            let Part { merge: Merge { id, .. }, previous, next: absorbed, .. } = parts[at];
            let next = parts[absorbed].next;
            parts[absorbed].merge = NO_MERGE;
            parts[at] = Part { id, merge: NO_MERGE, previous, next };
            if let Some(after) = parts.get_mut(next) {
                after.previous = at;
                parts[at].merge = self.merge(id, after.id);
            }
            if let Some(before) = parts.get_mut(previous) {
                before.merge = self.merge(before.id, id);
            }
        }
        ids.extend(successors(parts.first(), |part| parts.get(part.next)).map(|part| part.id));
    }

    #[inline]
    fn merge(&self, left: u32, right: u32) -> Merge {
        self.merges.get(&pair(left, right)).copied().unwrap_or(NO_MERGE)
    }
}

fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Up to 15 bytes and their number, as two integers, which hash and compare faster than a string.
#[inline]
fn short_key(bytes: &[u8]) -> Option<[u64; 2]> {
    let length = bytes.len() as u64;
    // The first and the last few bytes, which overlap, hold them all.
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return (length < 16).then(|| [u64::from_le_bytes(first), u64::from_le_bytes(last) & !0xff | length]);
    }
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return Some([pair(u32::from_le_bytes(first), u32::from_le_bytes(last)), length]);
    }
    let three = [*bytes.first()?, bytes[bytes.len() / 2], *bytes.last()?, 0];
    Some([u32::from_le_bytes(three).into(), length])
}

/// GPT-2's alphabet: a printable byte stands for itself, and the others take U+0100 onwards.
fn byte_characters() -> impl Iterator<Item = char> {
    let mut spare = '\u{100}'..;
    (0..=u8::MAX).filter_map(move |byte| match byte {
        b'!'..=b'~' | 0xa1..=0xac | 0xae..=0xff => Some(byte.into()),
        _ => spare.next(),
    })
}
