import { expect, test } from "vitest";
import { summaryOf } from "./subjects";

test.each([
  ["[issue] position shop/Retry", "Added a position to shop/Retry"],
  ["[card] fix a typo", "fix a typo"],
  ["[card] constructor notes", "constructor notes"],
  ["edit the menu, please", "edit the menu, please"],
])("%s is shown as %s", (subject, summary) => expect(summaryOf(subject)).toBe(summary));
