import { expect, test } from "vitest";
import { gistOf, indexOfRound, type Round, toEntries } from "./entries";

const rounds = (...given: Partial<Round>[]): Round[] =>
  given.map((each, id) => ({ id: String(id), timestamp: null, role: "tool", text: "", ...each }));

test("a result joins its call, whatever came between them", () => {
  const entries = toEntries(
    rounds(
      { call: "a", tool: "Task" },
      { call: "b", tool: "Read" },
      { call: "c", tool: "Grep", subagent: "helper" },
      { role: "assistant", subagent: "helper" },
      { call: "a" },
    ),
  );
  expect(entries.map((entry) => entry.calls?.map((call) => call.id))).toEqual([["a", "b"], ["c"], undefined]);
  expect(indexOfRound(entries, "4")).toBe(0);
});

test("unpaired tool rounds share a row outside a work, while a shell's commands each have one", () => {
  const given = rounds({ text: "Read" }, { text: "a file" }, { role: "assistant" }, { text: "Bash" });
  expect(toEntries(given, true).map((entry) => entry.calls?.length)).toEqual([2, undefined, 1]);
  expect(toEntries(given)).toHaveLength(4);
});

test("the gist of a call is its command, and of a lone result its first line", () => {
  const [run] = toEntries(
    rounds(
      { call: "a", text: "3 passed\nin 1s" },
      { call: "b", tool: "Bash", text: "Bash\ntimeout: 5\ncommand: make" },
    ),
  );
  expect(run?.calls?.map(gistOf)).toEqual(["3 passed", "make"]);
});
