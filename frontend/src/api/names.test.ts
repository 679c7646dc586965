import { expect, test } from "vitest";
import { replaceIds } from "./names";

const WORK = "work_2031020304050612345678";
const read = async (route: string) => (route === "/api/works" ? [{ goal: "Cook soup" }] : { content: "Ovens are hot" });

test.each([
  ["Memory mem_abc123 is bob's.", "Memory “Ovens are hot” is bob's."],
  [`${WORK}-w2 has ended.`, "“Cook soup” w2 has ended."],
  [`Run \`work setup ${WORK}\` on memory.talk/${WORK}.`, `Run \`work setup ${WORK}\` on memory.talk/${WORK}.`],
])("%s is shown as %s", async (text, shown) => expect(await replaceIds(text, read)).toBe(shown));
