import { diffArrays } from "diff";
import { type ReactNode, useMemo } from "react";
import { cn } from "@/lib/cn";
import type { Choice } from "./choices";
import { useMessages } from "./messages";

const DIFF_MS = 300;
// Use a segmenter, because Chinese has no spaces between words.
const wordsOf = (text: string) =>
  Array.from(new Intl.Segmenter("zh", { granularity: "word" }).segment(text), (each) => each.segment);

/** `nothing` is the placeholder for a side that has no text. */
type Props = { mine: string; theirs: string; combined?: string; nothing: string; chosen?: Choice };

/** Shows both versions of one part, and highlights in each the words that the other lacks. */
export function SideBySide({ mine, theirs, combined, nothing, chosen }: Props) {
  const t = useMessages();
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
  const side = (name: keyof typeof t.sides, text: ReactNode) => (
    <figure
      aria-label={t.sides[name]}
      className={cn(
        "rounded-lg border p-3",
        (name === chosen || chosen === "both") && "border-primary",
        name === "combined" && "col-span-full",
      )}
    >
      <figcaption className="mb-1 font-medium text-muted-foreground text-xs">{t.sides[name]}</figcaption>
      <p className="wrap-anywhere whitespace-pre-wrap leading-relaxed">
        {text || <i className="text-muted-foreground">{nothing}</i>}
      </p>
    </figure>
  );
  return (
    <div className="grid grid-cols-1 gap-2 md:grid-cols-2">
      {side("mine", mine && marked(mine, "removed", "bg-primary/20"))}
      {side("theirs", theirs && marked(theirs, "added", "bg-warning/25"))}
      {chosen === "combined" && side("combined", combined)}
    </div>
  );
}
