import { useEdit } from "@/editing/useEdit";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, Input, Textarea } from "@/ui/field";
import { act, type Meta, readMeta } from "../meta";
import type { Position } from "./issue";
import { useMessages } from "./messages";

type Props = { issue: Meta; position: Position; onClose: () => void };

export function RankDialog({ issue, position, onClose }: Props) {
  const [t, words] = [useMessages(), useWords()];
  const { bind, action, comparison } = useEdit({
    stored: position,
    read: async () => (await readMeta(issue)).positions?.find(({ id }) => id === position.id) ?? position,
    valuesOf: ({ rank, verdict }) => ({ rank: String(rank ?? ""), verdict }),
    labels: { rank: t.rank, verdict: t.rankVerdict },
    prose: "verdict",
    write: (changes) => act(issue, "rank", { position: position.id, ...changes }),
    onDone: onClose,
  });
  return (
    <FormDialog
      title={t.rank}
      description={position.claim}
      submit={words.save}
      action={action}
      onSubmit={action.mutate}
      onClose={onClose}
    >
      <Field label={t.rank} hint={t.rankHint}>
        <Input type="number" step="any" {...bind("rank")} />
      </Field>
      <Field label={t.rankVerdict}>
        <Textarea {...bind("verdict")} />
      </Field>
      {comparison}
    </FormDialog>
  );
}
