import { expect, test } from "vitest";
import { bestMatch, wordsIn } from "./bestMatch";

test.each([
  [
    "Retry often. We retry twice, then page.",
    "…e **retry** twice, then [page](https://pager)",
    "retry twice, then page",
  ],
  ["先说别的。支付失败后用retry重试两次。", "…失败后用retry重试", "失败后用retry重试"],
  ["a b c d. Fed at dusk. You: a b c d e", "Fed at dusk. a b c d", "Fed at dusk. You: a b c d"],
  ["Nothing alike", "quokka", ""],
  ["Nothing alike", "…", ""],
])("a passage is found in %s", (text, passage, found) => {
  const run = bestMatch(wordsIn(text), wordsIn(passage));
  expect(text.slice(run[0]?.start ?? 0, run.at(-1)?.end ?? 0)).toBe(found);
});
