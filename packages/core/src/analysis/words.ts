/** Longer ones are hashes or encoded data, which would only swell the index. */
const MAX_WORD_CHARS = 64;
const MAX_KNOWN_CHARS = 1_000_000;
const MAX_KNOWN_TEXT_CHARS = 4_000;
const CHARS_PER_KNOWN_TEXT = 100;

/** Letters split where their case turns, as in `HTTPStatusCode`; or digits. */
const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{N}+/gu;

/** In lower case, each once. `customerId`, `customer_id` and `Customer ID` have the same. */
export function wordsOf(text: string): string[] {
  const words = text.match(WORD) ?? [];
  return [...new Set(words.map((word) => word.slice(0, MAX_WORD_CHARS).toLowerCase()))];
}

/** Splits each name or doc once, however many schemas repeat it. */
export class WordSplitter {
  private readonly known = new Map<string, readonly string[]>();
  private knownChars = 0;

  /** The words of all the texts, some of them more than once. */
  split(texts: readonly string[]): string[] {
    const words: string[] = [];
    for (const text of texts) for (const word of this.known.get(text) ?? this.learn(text)) words.push(word);
    return words;
  }

  private learn(text: string): readonly string[] {
    const words = wordsOf(text);
    if (text.length > MAX_KNOWN_TEXT_CHARS) return words;
    this.knownChars += text.length + CHARS_PER_KNOWN_TEXT;
    if (this.knownChars > MAX_KNOWN_CHARS) {
      this.known.clear();
      this.knownChars = 0;
    }
    this.known.set(text, words);
    return words;
  }
}
