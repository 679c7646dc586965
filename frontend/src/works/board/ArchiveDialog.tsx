import { api } from "@/api/client";
import { useEdit } from "@/editing/useEdit";
import { FormDialog } from "@/ui/dialog";
import { Field, Select, Textarea } from "@/ui/field";
import { atWork, type Work } from "./board";
import { useMessages } from "./messages";

type Outcome = NonNullable<Work["outcome"]>;

const outcomeOf = (work: Work) => work.outcome ?? "done";

export function ArchiveDialog({ work, onClose }: { work: Work; onClose: () => void }) {
  const t = useMessages();
  // An agent or a teammate may end the work while this dialog is open. Their outcome and reason are then not
  // overwritten.
  const write = (changes: { outcome?: string; reason?: string }, latest: Work) =>
    api("patch", "/api/works/{work_id}", {
      ...atWork(work),
      body: { status: "archived", outcome: (changes.outcome ?? outcomeOf(latest)) as Outcome, reason: changes.reason },
    });
  const { bind, action, comparison } = useEdit({
    stored: work,
    read: (): Promise<Work> => api("get", "/api/works/{work_id}", atWork(work)),
    valuesOf: (each) => ({ outcome: outcomeOf(each), reason: each.reason }),
    labels: { outcome: t.outcome, reason: t.reason },
    prose: "reason",
    write,
    unedited: (_, latest) => write({}, latest),
    onDone: onClose,
  });
  return (
    <FormDialog
      title={t.archiveTitle}
      description={t.archiveEffect}
      submit={t.archive}
      action={action}
      onSubmit={action.mutate}
      onClose={onClose}
    >
      {work.changes === "unlanded" && work.stage !== "reverted" && <p className="text-warning">{t.notLanded}</p>}
      <Field label={t.outcome}>
        <Select {...bind("outcome")}>
          <option value="done">{t.standings.done}</option>
          <option value="dropped">{t.standings.dropped}</option>
        </Select>
      </Field>
      <Field label={t.reason} hint={t.reasonHint}>
        <Textarea {...bind("reason")} />
      </Field>
      {comparison}
    </FormDialog>
  );
}
