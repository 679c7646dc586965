import { api, type Schemas } from "@/api/client";
import { nextStep, worded } from "@/api/phrases";
import { useAction } from "@/api/queries";
import { useNames } from "@/references/useNames";
import { Badge } from "@/ui/badges";
import { FormDialog } from "@/ui/dialog";
import { isFileConflict, ResolveButton } from "../diff/ResolveButton";
import { useMessages } from "./messages";

const TONES = {
  landed: "success",
  failed: "danger",
  waiting: "warning",
  not_tried: "warning",
  passed_over: "neutral",
} as const;

export function MergeChildrenDialog({ parent, onClose }: { parent: string; onClose: () => void }) {
  const t = useMessages();
  const at = { params: { path: { work_id: parent } } };
  const merge = useAction(() => api("post", "/api/works/{work_id}/merge-children", { ...at, body: {} }), {
    inline: true,
  });
  // The dialog stays open after a cancellation, to show what had landed by then.
  const cancel = useAction(() => api("delete", "/api/works/{work_id}/merge-children", at));
  const isOver = merge.data?.every(({ result }) => result === "landed" || result === "passed_over");
  return (
    <FormDialog
      title={t.mergeAll}
      description={t.mergeHow}
      submit={isOver ? t.finished : merge.data ? t.mergeAgain : t.merge}
      action={merge}
      onSubmit={isOver ? onClose : merge.mutate}
      onClose={merge.isPending ? () => cancel.mutate() : onClose}
    >
      {merge.data && (
        <ul className="grid gap-3">
          {merge.data.map((child) => (
            <Result key={child.work} child={child} onHandedBack={onClose} />
          ))}
        </ul>
      )}
    </FormDialog>
  );
}

function Result({ child, onHandedBack }: { child: Schemas["ChildMerge"]; onHandedBack: () => void }) {
  const t = useMessages();
  const { work, goal, result, reason = "", hint, phrase } = child;
  const cause = useNames(worded(reason, phrase));
  return (
    <li className="wrap-anywhere grid gap-1">
      <p>
        <Badge tone={TONES[result]}>{t.results[result]}</Badge> {goal}
      </p>
      {reason && (
        <p className="whitespace-pre-line text-muted-foreground">
          {cause} {hint && nextStep(hint, phrase ?? undefined)}
        </p>
      )}
      {isFileConflict(phrase) && <ResolveButton work={work} onDone={onHandedBack} />}
    </li>
  );
}
