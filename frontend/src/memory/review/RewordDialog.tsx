import type { Schemas } from "@/api/client";
import { useEdit } from "@/editing/useEdit";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { toast } from "@/ui/toast";
import { isInstruction } from "../Instruction";
import { readMemory } from "../MemoryDialog";
import { useMessages as useMemoryMessages } from "../messages";
import { useMessages } from "./messages";
import { act } from "./queue";

type Props = { memory: Schemas["Memory"]; onDone: () => void; onClose: () => void };

/**
 * Edits a memory under review, and keeps (approves) it. An unchanged memory is only kept, so its quote remains. An
 * instruction needs no approval.
 */
export function RewordDialog({ memory, onDone, onClose }: Props) {
  const [t, { saveAndKeep }, words] = [useMemoryMessages(), useMessages(), useWords()];
  const keeps = !isInstruction(memory);
  const { bind, action, comparison } = useEdit({
    stored: memory,
    read: () => readMemory(memory),
    valuesOf: ({ content }) => ({ content }),
    labels: { content: t.text },
    prose: "content",
    write: ({ content }, { rev }) => act(memory.id, { action: "edit", text: content, base_rev: rev }),
    unedited: keeps ? ({ rev }) => act(memory.id, { action: "keep", base_rev: rev }) : undefined,
    onDone: (reviewed) => {
      if (reviewed?.action === "edit" && keeps) toast(t.done.edit);
      onDone();
    },
  });
  return (
    <FormDialog
      title={t.edit}
      description={t.editErases}
      submit={keeps ? saveAndKeep : words.save}
      action={action}
      onSubmit={action.mutate}
      onClose={onClose}
    >
      <Field label={t.text}>
        <Textarea required {...bind("content")} />
      </Field>
      {comparison}
    </FormDialog>
  );
}
