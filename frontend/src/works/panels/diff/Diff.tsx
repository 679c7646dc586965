import { GitBranch, GitMerge, RefreshCw } from "lucide-react";
import { useMemo, useState } from "react";
import { isNotFound, type Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { Button, IconButton } from "@/ui/button";
import { Empty, Loaded } from "@/ui/feedback";
import { findLine, Patch, type PatchLine } from "@/ui/patch";
import { Toolbar } from "../Toolbar";
import { Findings } from "./Findings";
import { Leftovers } from "./Leftovers";
import { LineComment } from "./LineComment";
import { LineStory } from "./LineStory";
import { MergeDialog } from "./MergeDialog";
import { useMessages } from "./messages";
import { Progress } from "./Progress";

const isSame = (a: PatchLine, b?: PatchLine) => a.file === b?.file && a.number === b.number && a.kind === b.kind;

export function Diff({ of, worklet }: { of: Schemas["Work"]; worklet?: string }) {
  const [t, work] = [useMessages(), of.id];
  const at = { params: { path: { work_id: work } } };
  // No event is sent when a command changes files, so poll the diff while a worklet is busy.
  const isBusy = useGet("/api/works/{work_id}/worklets", at).data?.some(({ state }) => state === "busy");
  const diff = useGet("/api/works/{work_id}/diff", at, { everyMs: isBusy ? 2000 : undefined });
  const [commented, setCommented] = useState<PatchLine>();
  const current = diff.data?.patch ?? "";
  const place = useMemo(() => commented && findLine(current, commented), [current, commented]);
  const commentBox = commented && (
    <LineComment work={work} selected={worklet} line={place ?? commented} onClose={() => setCommented(undefined)} />
  );
  const [asked, setAsked] = useState<PatchLine>();
  const explained = useMemo(() => asked && findLine(current, asked), [current, asked]);
  const [merging, setMerging] = useState(false);
  // A refetch clears the error of a query without data. Count that state too, or the explanation below would flicker.
  const lacksWorktree = isNotFound(diff.error) || (diff.isPending && diff.isFetched);
  if (lacksWorktree) {
    return (
      <div className="flex flex-1 flex-col overflow-y-auto p-3">
        <Progress work={of} canPublish={false} />
        <Empty icon={GitBranch} title={t.noWorktree} next={t.noWorktreeNext} />
      </div>
    );
  }

  const actions = (
    <>
      <IconButton label={t.refresh} onClick={() => diff.refetch()}>
        <RefreshCw className="size-3.5" />
      </IconButton>
      <Button size="sm" variant="primary" disabled={!diff.data?.files.length} onClick={() => setMerging(true)}>
        <GitMerge />
        {t.merge}
      </Button>
    </>
  );
  return (
    <Loaded query={diff}>
      {({ branch, base_branch: base, files, patch, truncated, left_out, kept, history }) => (
        <>
          <Toolbar actions={actions}>
            <span className="shrink-0 font-medium text-foreground">{t.files(files.length)}</span>
            <span title={branch} className="truncate font-mono">
              {base} ← {branch}
            </span>
          </Toolbar>
          <div className="flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto p-3">
            <Progress work={of} canPublish={files.length > 0} />
            {truncated && <p className="text-warning">{t.truncated}</p>}
            <Leftovers title={t.leftOut} found={left_out} />
            <Leftovers title={t.kept} found={kept?.reasons ?? []} />
            <Findings found={history} />
            {!files.length && !left_out.length && (
              <Empty icon={GitBranch} title={t.noChanges} next={t.noChangesNext(base)} />
            )}
            {commented && !place && (
              <div className="shrink-0 overflow-hidden rounded-lg border">
                <p className="wrap-anywhere px-3 py-1.5 text-warning">
                  {t.lineGone} <code>{commented.text}</code>
                </p>
                {commentBox}
              </div>
            )}
            <Patch
              patch={patch}
              comment={
                of.status === "running"
                  ? { label: (line) => t.commentOn(line.file, line.number), onOpen: setCommented }
                  : undefined
              }
              why={{ label: (line) => t.whyLine(line.file, line.number), onOpen: setAsked }}
              below={(line) => (
                <>
                  {isSame(line, explained) && <LineStory work={work} line={line} onClose={() => setAsked(undefined)} />}
                  {isSame(line, place) && commentBox}
                </>
              )}
            />
          </div>
          {merging && diff.data && (
            <MergeDialog work={work} diff={diff.data} onChanged={diff.refetch} onClose={() => setMerging(false)} />
          )}
        </>
      )}
    </Loaded>
  );
}
