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
 * Finds a typed word in plain words: within one of them, or across several from the start of one. So `darc` finds
 * `d arc`, and `ines` does not find `colin est`.
 * @param {string} word
 */
export function patternOf(word) {
  const letters = [...plainWords(word).replaceAll(" ", "")];
  return new RegExp(`${letters.join("")}|(?:^| )${letters.join(" ?")}`);
}
