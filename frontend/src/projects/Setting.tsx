import { useState } from "react";
import { useAction } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { Field, LiteralInput } from "@/ui/field";

type Props = { label: string; hint: string; value: string; save: (text: string) => Promise<unknown> };

/** One line, saved by itself, so that a teammate's change to another is not undone. */
export function Setting({ label, hint, value, save }: Props) {
  const words = useWords();
  const [typed, setTyped] = useState<string>();
  const action = useAction(save, { inline: true, onDone: () => setTyped(undefined) });
  return (
    <form
      className="grid grid-cols-[1fr_auto] items-start gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed !== undefined) action.mutate(typed);
      }}
    >
      <Field label={label} hint={hint}>
        <LiteralInput value={typed ?? value} onChange={(event) => setTyped(event.target.value)} />
      </Field>
      <Button type="submit" className="mt-5" busy={action.isPending} disabled={typed === undefined}>
        {words.save}
      </Button>
      <ErrorNote error={action.error} className="col-span-2" />
    </form>
  );
}
