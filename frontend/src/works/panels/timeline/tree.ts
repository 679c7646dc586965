import type { Mark } from "./useTrace";

/** A branch is a mark with the totals of everything inside it. `last` is the time of the latest of those events. */
export type Branch = Mark & { children: Branch[]; input: number; output: number; failures: number; last: number };
export type Line = { branch: Branch; depth: number; open: boolean };

export const total = (branches: Branch[], count: "input" | "output" | "failures") =>
  branches.reduce((sum, branch) => sum + branch[count], 0);

export function grow(marks: Map<string, Mark>) {
  const within = new Map<string | undefined, Mark[]>();
  for (const mark of [...marks.values()].sort((a, b) => a.start - b.start)) {
    const parent = mark.parent && marks.has(mark.parent) ? mark.parent : undefined;
    const siblings = within.get(parent) ?? [];
    siblings.push(mark);
    within.set(parent, siblings);
  }
  const byId = new Map<string, Branch>();
  const toBranch = (mark: Mark): Branch => {
    const children = within.get(mark.id)?.map(toBranch) ?? [];
    const branch = {
      ...mark,
      children,
      input: total(children, "input") + Number(mark.attributes["gen_ai.usage.input_tokens"] ?? 0),
      output: total(children, "output") + Number(mark.attributes["gen_ai.usage.output_tokens"] ?? 0),
      failures: total(children, "failures") + (mark.failed ? 1 : 0),
      last: children.reduce((last, child) => Math.max(last, child.last), mark.end ?? mark.start),
    };
    byId.set(mark.id, branch);
    return branch;
  };
  return { roots: within.get(undefined)?.map(toBranch) ?? [], byId };
}

/** Flattens the tree into its visible lines. A nested turn starts collapsed, unless only failures are shown. */
export function linesOf(branches: Branch[], toggled: ReadonlySet<string>, onlyFailures: boolean, depth = 0): Line[] {
  return branches.flatMap((branch) => {
    if (onlyFailures && !branch.failures) return [];
    const open = toggled.has(branch.id) !== (branch.name !== "agent.turn" || onlyFailures || depth === 0);
    return [{ branch, depth, open }, ...(open ? linesOf(branch.children, toggled, onlyFailures, depth + 1) : [])];
  });
}
