/** These are the choices that a person makes where two edits differ. The server does the merging. */

import type { Schemas } from "@/api/client";

export type Difference = Schemas["Difference"];
export type Passage = Schemas["MergedLines"];
export type Choice = "mine" | "theirs" | "combined" | "both";
export type Document = { fields: Record<string, unknown>; body: string };
/** Each choice is keyed by the location of its difference, or of a passage within that difference. */
export type Choices = Record<string, Choice>;

export const placeOf = ({ file, part, name }: Difference, passage?: number) =>
  JSON.stringify([file, part, name, passage]);

export const clashes = ({ mine, theirs }: Passage) => JSON.stringify(mine) !== JSON.stringify(theirs);

/** Returns the chosen or default side of a difference. A clash has no default, so it is undefined until chosen. */
export const choiceOf = (difference: Difference, choices: Choices) =>
  choices[placeOf(difference)] ?? (difference.outcome === "clash" ? undefined : difference.outcome);

export const isSettled = (difference: Difference, choices: Choices) =>
  difference.passages?.length
    ? difference.passages.every((passage, at) => !clashes(passage) || choices[placeOf(difference, at)])
    : Boolean(choiceOf(difference, choices));

function chosenValue(difference: Difference, choices: Choices) {
  const { mine, theirs, combined, passages } = difference;
  if (!passages?.length) return { mine, theirs, combined, both: combined }[choiceOf(difference, choices) ?? "mine"];
  const linesOf = (passage: Passage, at: number) => {
    const choice = choices[placeOf(difference, at)];
    return choice === "both" ? [...passage.mine, ...passage.theirs] : passage[choice === "theirs" ? choice : "mine"];
  };
  return passages.flatMap(linesOf).join("\n");
}

export function withChoices<D extends Document>(
  { mine, theirs }: Record<"mine" | "theirs", Record<string, D>>,
  found: Difference[],
  choices: Choices,
) {
  const files = new Map<string, D | undefined>(Object.entries(mine));
  for (const difference of found) {
    const { file, part, name } = difference;
    const [document, value] = [files.get(file), chosenValue(difference, choices)];
    if (part === "file" || !document) {
      if (choiceOf(difference, choices) === "theirs") files.set(file, theirs[file]);
    } else if (part === "body") files.set(file, { ...document, body: String(value) });
    else files.set(file, { ...document, fields: { ...document.fields, [String(name)]: value } });
  }
  return Object.fromEntries([...files].filter(([, document]) => document)) as Record<string, D>;
}
