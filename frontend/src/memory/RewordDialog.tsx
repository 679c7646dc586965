import { api, type Schemas } from "@/api/client";
import { useEdit } from "@/editing/useEdit";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { toast } from "@/ui/toast";
import { atMemory, readMemory } from "./MemoryDialog";
import { useMessages } from "./messages";

type Props = { memory: Schemas["Memory"]; onDone: () => void; onClose: () => void };

/** Review's edit. With nothing changed, it only keeps the memory, and so leaves its quote. */
export function RewordDialog({ memory, onDone, onClose }: Props) {
  const t = useMessages();
  const review = (body: Schemas["Verdict"]) => api("post", "/api/review/{memory_id}", { ...atMemory(memory), body });
  const { bind, action, comparison } = useEdit({
    stored: memory,
    read: () => readMemory(memory),
    valuesOf: ({ content }) => ({ content }),
    labels: { content: t.text },
    prose: "content",
    write: ({ content }, { rev }) => review({ action: "edit", text: content, base_rev: rev }),
    unedited: ({ rev }) => review({ action: "keep", base_rev: rev }),
    onDone: (reviewed) => {
      if (reviewed?.action === "edit") toast(t.done.edit);
      onDone();
    },
  });
  return (
    <FormDialog
      title={t.edit}
      description={t.editErases}
      submit={t.saveAndKeep}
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
