import type { Schemas } from "@/api/client";

export type Node = Schemas["WorkNode"];
type State = Schemas["Worklet"]["state"];

/** A line shows one work in the tree. If it is collapsed, `standsFor` also lists all the works below it. */
export type Line = { work: Node; level: number; expanded?: boolean; standsFor: string[] };

export function outline(works: Node[], collapsed: string[] = [], level = 1): Line[] {
  return works.flatMap((work) => {
    const children = work.children ?? [];
    if (!children.length) return [{ work, level, standsFor: [work.id] }];
    const expanded = !collapsed.includes(work.id);
    const below = outline(children, expanded ? collapsed : [], level + 1);
    return expanded
      ? [{ work, level, expanded, standsFor: [work.id] }, ...below]
      : [{ work, level, expanded, standsFor: [work.id, ...below.map((line) => line.work.id)] }];
  });
}

export const BY_URGENCY: State[] = ["blocked", "unreachable", "busy", "starting", "idle"];

/** Returns the most urgent state among these works' programs. A web page has no state. */
export function stateOf(works: string[], worklets: Schemas["OpenWorklet"][]) {
  const states = worklets.filter((each) => each.cwd && works.includes(each.work)).map((each) => each.state);
  return BY_URGENCY.find((state) => states.includes(state));
}
