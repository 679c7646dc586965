import { expect, test } from "vitest";
import { replaceIds, withoutProposalIds } from "./names";

const WORK = "work_2031020304050612345678";
const read = async (route: string) => (route === "/api/works" ? [{ goal: "Cook soup" }] : { content: "Ovens are hot" });

test.each([
  ["Memory mem_abc123 is bob's.", "Memory “Ovens are hot” is bob's."],
  [`${WORK}-w2 has ended.`, "“Cook soup” w2 has ended."],
  [`Run \`work setup ${WORK}\` on memory.talk/${WORK}.`, `Run \`work setup ${WORK}\` on memory.talk/${WORK}.`],
])("%s is shown as %s", async (text, shown) => expect(await replaceIds(text, read)).toBe(shown));

test.each([
  ["Discarded: edit Ovens (prop_0123456789ab). It can be restored.", "Discarded: edit Ovens. It can be restored."],
  ["已丢弃：编辑 Ovens（prop_0123456789ab）。", "已丢弃：编辑 Ovens。"],
])("%s loses the proposal's id", (text, shown) => expect(withoutProposalIds(text)).toBe(shown));
