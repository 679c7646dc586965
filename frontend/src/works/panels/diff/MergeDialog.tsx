import { useState } from "react";
import { api, Refusal, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { FormDialog } from "@/ui/dialog";
import { toast } from "@/ui/toast";
import { Leftovers } from "./Leftovers";
import { useMessages } from "./messages";
import { isFileConflict, ResolveButton } from "./ResolveButton";

type Props = { work: string; diff: Schemas["WorkDiff"]; onChanged: () => void; onClose: () => void };

export function MergeDialog({ work, diff, onChanged, onClose }: Props) {
  const t = useMessages();
  // The diff behind the dialog follows the worktree. Freeze it, so that what is merged is what the person has read.
  const [{ rev, files, base_branch: base, left_out }] = useState(diff);
  const at = { params: { path: { work_id: work } } };
  // The dialog stays open if it is too late to cancel, and the merge's own answer then closes it.
  const cancel = useAction(() => api("delete", "/api/works/{work_id}/merge", at), {
    onDone: (wasStopped) => {
      toast(wasStopped ? t.cancelled : t.notCancelled);
      if (wasStopped) onClose();
    },
  });
  const merge = useAction(
    () =>
      api("post", "/api/works/{work_id}/merge", { ...at, body: { rev } }).catch((error) => {
        onChanged();
        throw error;
      }),
    {
      inline: true,
      onDone: ({ commit }) => {
        toast(commit ? t.merged(base) : t.nothingMerged(base));
        onClose();
      },
    },
  );
  const hasChanged = diff.rev !== rev && !merge.isPending && !merge.isSuccess;
  return (
    <FormDialog
      title={t.mergeInto(base)}
      description={t.mergeHow(files.length)}
      submit={t.merge}
      action={merge}
      held={hasChanged}
      onSubmit={merge.mutate}
      onClose={merge.isPending ? () => cancel.mutate() : onClose}
    >
      <Leftovers title={t.leftOut} found={left_out} />
      {hasChanged && <p className="text-warning">{t.changedSince}</p>}
      {merge.error instanceof Refusal && isFileConflict(merge.error.phrase) && (
        <ResolveButton work={work} onDone={onClose} />
      )}
    </FormDialog>
  );
}
