/** Finds a quoted passage in a longer text. Only words are compared, so Markdown's marks and an ellipsis do no harm. */

// Chinese and Japanese have no spaces, so each of their characters counts as a word.
const WORD = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}])[\p{L}\p{N}])+/gu;

export const wordsIn = (text: string) =>
  [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
    word: word.toLowerCase(),
    start: index,
    end: index + word.length,
  }));

const SKIP_COST = 0.25;
const NO_MATCH = { score: 0, start: 0 };

/**
 * Returns the stretch of `words` that best matches `wanted`, by Smith-Waterman alignment. Either side may have extra
 * words: a quotation has the addresses of links, and a page has the names of speakers.
 */
export function bestMatch<Word extends { word: string }>(words: Word[], wanted: { word: string }[]) {
  let best = { ...NO_MATCH, end: 0 };
  // For each wanted word, the best alignment that ends at it and at the previous word of the text.
  let previous: (typeof NO_MATCH)[] = [];
  for (const [index, { word }] of words.entries()) {
    const row: typeof previous = [];
    for (const [at, each] of wanted.entries()) {
      if (each.word === word) {
        const { score, start } = previous[at - 1] ?? NO_MATCH;
        const extended = { score: score + 1, start: score ? start : index };
        if (extended.score > best.score) best = { ...extended, end: index + 1 };
        row.push(extended);
      } else {
        const [above, left] = [previous[at] ?? NO_MATCH, row[at - 1] ?? NO_MATCH];
        const { score, start } = above.score > left.score ? above : left;
        row.push(score > SKIP_COST ? { score: score - SKIP_COST, start } : NO_MATCH);
      }
    }
    previous = row;
  }
  return words.slice(best.start, best.end);
}
