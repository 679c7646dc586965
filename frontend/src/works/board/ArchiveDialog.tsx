import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { FormDialog } from "@/ui/dialog";
import { Field, Select, Textarea } from "@/ui/field";
import { atWork, type Work } from "./board";
import { useMessages } from "./messages";

type Outcome = NonNullable<Work["outcome"]>;

export function ArchiveDialog({ work, onClose }: { work: Work; onClose: () => void }) {
  const t = useMessages();
  const [outcome, setOutcome] = useState<Outcome>("done");
  const [reason, setReason] = useState("");
  const archive = useAction(
    () => api("patch", "/api/works/{work_id}", { ...atWork(work), body: { status: "archived", outcome, reason } }),
    { inline: true, onDone: onClose },
  );
  return (
    <FormDialog
      title={t.archiveTitle}
      description={t.archiveEffect}
      submit={t.archive}
      action={archive}
      onSubmit={archive.mutate}
      onClose={onClose}
    >
      <Field label={t.outcome}>
        <Select value={outcome} onChange={(event) => setOutcome(event.target.value as Outcome)}>
          <option value="done">{t.standings.done}</option>
          <option value="dropped">{t.standings.dropped}</option>
        </Select>
      </Field>
      <Field label={t.reason} hint={t.reasonHint}>
        <Textarea value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
