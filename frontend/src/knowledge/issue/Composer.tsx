import { useRef, useState } from "react";
import { useDraft } from "@/api/drafts";
import { isSubmit } from "@/lib/keys";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { Textarea } from "@/ui/field";
import { type Meta, useAct } from "../meta";
import { type Position, STANCES, type Stance } from "./issue";
import { useMessages } from "./messages";

/** Adds an argument. Closing it keeps the draft. */
export function Composer({ issue, position }: { issue: Meta; position: Position }) {
  const [t, words] = [useMessages(), useWords()];
  const [stance, setStance] = useState<Stance | null>(null);
  const [text, setText] = useDraft(`argument:${issue.path}#${position.id}`);
  const [evidence, setEvidence] = useDraft(`evidence:${issue.path}#${position.id}`);
  const opener = useRef<HTMLElement>(null);
  const close = () => {
    setStance(null);
    opener.current?.focus();
  };
  const argue = useAct(issue, "argue", () => {
    setText("");
    setEvidence("");
    close();
  });
  return (
    <div className="mt-auto grid grid-cols-1 gap-2 border-t p-1.5">
      <div className="flex gap-1">
        {STANCES.map(({ Icon, ...each }) => (
          <Button
            key={each.stance}
            size="sm"
            variant="ghost"
            aria-label={t.argue[each.stance]}
            aria-pressed={stance === each.stance}
            onClick={(event) => {
              opener.current = event.currentTarget;
              setStance(each.stance);
            }}
            className="flex-1 gap-1 px-1 aria-pressed:bg-accent aria-pressed:text-foreground max-md:h-9"
          >
            <Icon className={each.text} />
            {t.stances[each.stance]}
          </Button>
        ))}
      </div>
      {stance && (
        <form
          className="grid grid-cols-1 gap-2 px-1.5 pb-1.5"
          onSubmit={(event) => {
            event.preventDefault();
            const lines = evidence.split("\n").filter((line) => line.trim());
            if (!argue.isPending) argue.mutate({ position: position.id, stance, text, evidence: lines });
          }}
          onKeyDown={(event) => {
            if (event.key === "Escape" && !event.nativeEvent.isComposing) close();
            if (isSubmit(event)) event.currentTarget.requestSubmit();
          }}
        >
          <Textarea
            key={stance}
            autoFocus
            required
            aria-label={t.argue[stance]}
            placeholder={t.argue[stance]}
            readOnly={argue.isPending}
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
          <Textarea
            aria-label={t.evidence}
            placeholder={t.evidenceHint}
            readOnly={argue.isPending}
            value={evidence}
            onChange={(event) => setEvidence(event.target.value)}
            className="min-h-8 text-xs"
          />
          <ErrorNote error={argue.error} />
          <div className="flex justify-end gap-1.5">
            <Button size="sm" onClick={close}>
              {words.cancel}
            </Button>
            <Button size="sm" type="submit" variant="primary" busy={argue.isPending}>
              {words.add}
            </Button>
          </div>
        </form>
      )}
    </div>
  );
}
