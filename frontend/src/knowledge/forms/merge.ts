/** Two edits of one object, compared field by field against the version that both began from. */

import { applyPatch, diffArrays, structuredPatch } from "diff";
import { type File, type Files, isRecord, pruned, same, withFile } from "./draft";

export type Choice = "mine" | "theirs" | "both";

/** A part that the other side changed. It is the whole file where one side has none. */
export type Difference = {
  key: string;
  file: string;
  part: "file" | "body" | { field: string };
  mine: unknown;
  theirs: unknown;
  /** Undefined where two values cannot become one. */
  both: unknown;
  /** Whether I changed it too. */
  clash: boolean;
};

export function differences(base: Files, mine: Files, theirs: Files, isProse: (file: File, field: string) => boolean) {
  const found: Difference[] = [];
  for (const file of Object.keys({ ...mine, ...theirs })) {
    const compare = (part: Difference["part"], read: (file?: File) => unknown, prose = false) => {
      const [was, my, their] = [read(base[file]), read(mine[file]), read(theirs[file])];
      if (same(their, was) || same(their, my)) return;
      const clash = !same(my, was);
      const both = clash ? combine(was, my, their, prose) : undefined;
      found.push({ key: JSON.stringify([file, part]), file, part, mine: my, theirs: their, both, clash });
    };
    const [my, their] = [mine[file], theirs[file]];
    if (my && their) {
      for (const field of Object.keys({ ...my.fields, ...their.fields })) {
        compare({ field }, (each) => each?.fields[field], isProse(my, field));
      }
      compare("body", (each) => each?.body, true);
    } else compare("file", (each) => each);
  }
  return found;
}

/** The choice that drops least. */
export function suggested({ clash, both, part, mine }: Difference): Choice {
  if (both !== undefined) return "both";
  return clash && (part !== "file" || mine) ? "mine" : "theirs";
}

export function merged(mine: Files, found: Difference[], choices: Record<string, Choice>): Files {
  return found.reduce((files, difference) => {
    const { file: name, part, key } = difference;
    const [value, file] = [difference[choices[key] ?? suggested(difference)], files[name]];
    if (part === "file" || !file) return withFile(files, name, value as File | undefined);
    const change = part === "body" ? { body: String(value) } : { fields: { ...file.fields, [part.field]: value } };
    return withFile(files, name, { ...file, ...change });
  }, mine);
}

function combine(base: unknown, mine: unknown, theirs: unknown, prose: boolean) {
  if (Array.isArray(mine) && Array.isArray(theirs)) {
    const has = (list: unknown, entry: unknown) => Array.isArray(list) && list.some((each) => same(each, entry));
    const kept = mine.filter((entry) => has(theirs, entry) || !has(base, entry));
    return [...kept, ...theirs.filter((entry) => !has(mine, entry) && !has(base, entry))];
  }
  if (!prose || typeof mine !== "string" || typeof theirs !== "string") return undefined;
  const theirEdit = structuredPatch("", "", `${base ?? ""}\n`, `${theirs}\n`, "", "", { context: 1 });
  const patched = base ? applyPatch(`${mine}\n`, theirEdit) : false;
  if (patched) return patched.slice(0, -1);
  // Both changed the same lines: keep every line of each, for the writer to settle.
  return diffArrays(mine.split("\n"), theirs.split("\n"))
    .flatMap((run) => run.value)
    .join("\n");
}

/** A value as lines that can be compared. */
export function asText(given: unknown): string {
  const value = pruned(given);
  if (Array.isArray(value)) return value.map((entry) => asText(entry).replaceAll("\n", " · ")).join("\n");
  if (!isRecord(value)) return String(value ?? "");
  return Object.entries(value)
    .map(([name, entry]) => `${name}: ${asText(entry)}`)
    .join("\n");
}
