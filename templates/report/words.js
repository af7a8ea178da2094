// Text without case, accents, ligatures or punctuation.

/** @type {Record<string, string>} */
const REPLACEMENTS = { œ: "oe", æ: "ae", ß: "ss", ʼ: " " };

/**
 * The words of `text`, as `plain_words` gives them in Rust. Two addresses with the same words share a decision.
 * @param {string} text
 */
export function plainWords(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[œæßʼ\p{M}\p{Cf}]/gu, (character) => REPLACEMENTS[character] ?? "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

/**
 * What searches compare. With no spaces, `d'Arc`, `d Arc` and `Darc` all find each other.
 * @param {string} text
 */
export function letters(text) {
  return plainWords(text).replaceAll(" ", "");
}
