import type { ReactNode } from "react";
import { isRecord } from "@/lib/values";
import { Badge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { type Choice, type Choices, choiceOf, clashes, type Difference, type Document, placeOf } from "./choices";
import { useMessages } from "./messages";
import { SideBySide } from "./SideBySide";

/** Formats a value as lines of text, so that two values can be compared. */
function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map((entry) => asText(entry).replaceAll("\n", " · ")).join("\n");
  if (!isRecord(value)) return String(value ?? "");
  return Object.entries(value)
    .map(([name, entry]) => `${name}: ${asText(entry)}`)
    .join("\n");
}

type Props = {
  title: string;
  difference: Difference;
  choices: Choices;
  /** Returns a readable name for a value that is an id or a code. */
  describe?: (value: string) => string | undefined;
  onChoose: (choices: Choices) => void;
};

/** Shows one part that someone else has changed, and lets the person choose which version to use. */
export function Part({ title, difference, choices, describe, onChoose }: Props) {
  const t = useMessages();
  const { part, outcome, passages = [] } = difference;
  const buttons = (place: string, offered: Choice[], chosen?: Choice) => (
    <div className="ml-auto flex gap-1">
      {offered.map((choice) => (
        <Button
          key={choice}
          size="sm"
          aria-pressed={choice === chosen}
          className="aria-pressed:border-primary aria-pressed:bg-primary/10 aria-pressed:text-primary"
          onClick={() => onChoose({ ...choices, [place]: choice })}
        >
          {t.choices[choice]}
        </Button>
      ))}
    </div>
  );
  const section = (offer: ReactNode, children: ReactNode) => (
    <section aria-label={title} className="grid grid-cols-1 gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <h3 className="wrap-anywhere font-semibold">{title}</h3>
        {outcome !== "theirs" && <Badge tone={outcome === "clash" ? "warning" : "success"}>{t[outcome]}</Badge>}
        {offer}
      </div>
      {children}
    </section>
  );

  if (passages.length) {
    return section(
      null,
      passages.map((passage, at) => {
        const [place, mine, theirs] = [placeOf(difference, at), passage.mine.join("\n"), passage.theirs.join("\n")];
        const label = t.clashNumber(passages.slice(0, at + 1).filter(clashes).length);
        return clashes(passage) ? (
          <fieldset key={place} aria-label={label} className="grid min-w-0 gap-2 rounded-lg bg-warning/10 p-2">
            <SideBySide {...{ mine, theirs }} nothing={t.empty} chosen={choices[place]} />
            {buttons(place, ["mine", "theirs", "both"], choices[place])}
          </fieldset>
        ) : (
          <p key={place} className="wrap-anywhere whitespace-pre-wrap px-2 text-muted-foreground leading-relaxed">
            {mine}
          </p>
        );
      }),
    );
  }
  const show = (value: unknown) =>
    part === "file" && value
      ? `${asText((value as Document).fields)}\n${(value as Document).body}`.trim() || t.empty
      : (describe?.(asText(value)) ?? asText(value));
  const chosen = choiceOf(difference, choices);
  return section(
    buttons(placeOf(difference), outcome === "combined" ? ["mine", "theirs", "combined"] : ["mine", "theirs"], chosen),
    <SideBySide
      mine={show(difference.mine)}
      theirs={show(difference.theirs)}
      combined={show(difference.combined)}
      nothing={part === "file" ? t.noFile : t.empty}
      chosen={chosen}
    />,
  );
}
