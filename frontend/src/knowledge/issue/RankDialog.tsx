import { useState } from "react";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, Input, Textarea } from "@/ui/field";
import { type Meta, useAct } from "../meta";
import type { Position } from "./issue";
import { useMessages } from "./messages";

type Props = { issue: Meta; position: Position; onClose: () => void };

export function RankDialog({ issue, position, onClose }: Props) {
  const [t, words, save] = [useMessages(), useWords(), useAct(issue, "rank", onClose)];
  const [rank, setRank] = useState(String(position.rank ?? ""));
  const [verdict, setVerdict] = useState(position.verdict);
  return (
    <FormDialog
      title={t.rank}
      description={position.claim}
      submit={words.save}
      action={save}
      onSubmit={() => save.mutate({ position: position.id, rank, verdict })}
      onClose={onClose}
    >
      <Field label={t.rank} hint={t.rankHint}>
        <Input type="number" step="any" value={rank} onChange={(event) => setRank(event.target.value)} />
      </Field>
      <Field label={t.rankVerdict}>
        <Textarea value={verdict} onChange={(event) => setVerdict(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
