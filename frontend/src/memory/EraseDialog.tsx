import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useMemoryText } from "@/lib/notes";
import { FormDialog } from "@/ui/dialog";
import { Checkbox } from "@/ui/field";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";

type Props = { memory: Schemas["Memory"]; onDone: () => void; onClose: () => void };

export function EraseDialog({ memory, onDone, onClose }: Props) {
  const [t, textOf] = [useMessages(), useMemoryText()];
  const [withRound, setWithRound] = useState(false);
  const erase = useAction(
    () =>
      api("delete", "/api/memories/{memory_id}", {
        params: { path: { memory_id: memory.id }, query: { with_round: withRound } },
      }),
    {
      inline: true,
      onDone: () => {
        toast(t.done.erase);
        onDone();
      },
    },
  );
  return (
    <FormDialog
      title={t.eraseTitle}
      description={t.eraseForGood}
      submit={t.actions.erase}
      danger
      action={erase}
      onSubmit={erase.mutate}
      onClose={onClose}
    >
      <div className="rounded-lg bg-muted p-3">
        <p className="wrap-anywhere line-clamp-4 whitespace-pre-wrap">{textOf(memory)}</p>
      </div>
      {memory.card && <p className="wrap-anywhere">{t.cardStays(memory.card)}</p>}
      {memory.round && (
        <div>
          <Checkbox label={t.withRound} checked={withRound} onChange={(event) => setWithRound(event.target.checked)} />
          <p className="pl-5.5 text-muted-foreground text-xs">{t.withRoundHint}</p>
        </div>
      )}
    </FormDialog>
  );
}
