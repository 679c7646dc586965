import { diffArrays } from "diff";
import { type ReactNode, useMemo } from "react";
import { cn } from "@/lib/cn";
import type { File } from "./draft";
import { asText, type Choice, type Difference } from "./merge";
import { useMessages } from "./messages";

const DIFF_MS = 300;
// Chinese has no spaces to tell its words apart by.
const wordsOf = (text: string) =>
  Array.from(new Intl.Segmenter("zh", { granularity: "word" }).segment(text), (each) => each.segment);

/** Both versions of one part, each with the words marked that the other lacks. */
export function SideBySide({ difference, chosen }: { difference: Difference; chosen: Choice }) {
  const t = useMessages();
  const wholeFile = difference.part === "file";
  const show = (value: unknown) =>
    wholeFile && value ? `${asText((value as File).fields)}\n${(value as File).body}`.trim() : asText(value);
  const [mine, theirs] = [show(difference.mine), show(difference.theirs)];
  const runs = useMemo(() => diffArrays(wordsOf(mine), wordsOf(theirs), { timeout: DIFF_MS }), [mine, theirs]);

  const marked = (text: string, own: "added" | "removed", tint: string) =>
    runs?.map((run, index) =>
      run[own] ? (
        <mark key={index} className={cn("rounded-xs text-foreground", tint)}>
          {run.value.join("")}
        </mark>
      ) : (
        !run.added && !run.removed && run.value.join("")
      ),
    ) ?? text;
  const side = (name: Choice, text: ReactNode) => (
    <figure
      aria-label={t.sides[name]}
      className={cn("rounded-lg border p-3", name === chosen && "border-primary", name === "both" && "col-span-full")}
    >
      <figcaption className="mb-1 font-medium text-muted-foreground text-xs">{t.sides[name]}</figcaption>
      <p className="wrap-anywhere whitespace-pre-wrap leading-relaxed">
        {text || <i className="text-muted-foreground">{wholeFile && !difference[name] ? t.noFile : t.empty}</i>}
      </p>
    </figure>
  );
  return (
    <div className="grid grid-cols-1 gap-2 md:grid-cols-2">
      {side("mine", mine && marked(mine, "removed", "bg-primary/20"))}
      {side("theirs", theirs && marked(theirs, "added", "bg-warning/25"))}
      {chosen === "both" && side("both", show(difference.both))}
    </div>
  );
}
