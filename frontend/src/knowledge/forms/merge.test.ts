import { expect, test } from "vitest";
import type { Files } from "./draft";
import { differences, merged } from "./merge";

const card = (body: string, fields = {}): Files => ({ "readme.md": { pattern: "readme", fields, body } });
const merge = (base: Files, mine: Files, theirs: Files) =>
  merged(
    mine,
    differences(base, mine, theirs, () => false),
    {},
  );

test("edits to different lines and fields are both applied", () => {
  const mine = card("A\nb\nc\nd", { context: "shop" });
  const theirs = card("a\nb\nc\nD", { pinned: true });
  expect(merge(card("a\nb\nc\nd"), mine, theirs)).toEqual(card("A\nb\nc\nD", { context: "shop", pinned: true }));
});

test("two rewrites of one line are both kept", () => {
  expect(merge(card("once"), card("twice"), card("三次"))).toEqual(card("twice\n三次"));
});

test("a list takes the additions and removals of each side", () => {
  const tagged = (...tags: string[]) => card("", { tags });
  expect(merge(tagged("a", "b"), tagged("b", "c"), tagged("a", "d"))).toEqual(tagged("c", "d"));
});

test("a file that one side removed and the other edited is kept", () => {
  expect(merge(card("old"), card("new"), {})).toEqual(card("new"));
  expect(merge(card("old"), {}, card("new"))).toEqual(card("new"));
});
