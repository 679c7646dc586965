import { expect, test } from "vitest";
import { codeTarget } from "./codeTarget";

test.each([
  [" pay.py:42 ", "pay.py:42"],
  ["src/支付.py:4-9", "src/支付.py:4-9"],
  ["scripts/start:3", "scripts/start:3"],
  ["why src/pay.py", "src/pay.py"],
  ["Why Makefile:3", "Makefile:3"],
  ["为什么 1a2b3c4", "1a2b3c4"],
])("%s asks about code", (query, target) => expect(codeTarget(query)).toBe(target));

test.each(["why retries", "why we use Node.js", "README.md", "10:30", "localhost:8000", "https://example.com:8443"])(
  "%s is an ordinary search",
  (query) => expect(codeTarget(query)).toBeUndefined(),
);
