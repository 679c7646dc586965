import { Bot, GitMerge, ListTree, Plus } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { Button } from "@/ui/button";
import { Empty, Loaded } from "@/ui/feedback";
import { isDone } from "@/works/board/board";
import { NewWorkDialog } from "@/works/tree/NewWorkDialog";
import { Toolbar } from "../Toolbar";
import { useFamily } from "../useFamily";
import { ChildRow } from "./ChildRow";
import { Dependencies, inOrder } from "./Dependencies";
import { MergeChildrenDialog } from "./MergeChildrenDialog";
import { useMessages } from "./messages";
import { SpawnDialog } from "./SpawnDialog";

export function Children({ work, worklet }: { work: Schemas["Work"]; worklet?: Schemas["Worklet"] }) {
  const t = useMessages();
  const { forest, goalOf, ...family } = useFamily(work.id);
  const children = inOrder(family.children);
  const worklets = useGet("/api/worklets").data ?? [];
  const [dialog, setDialog] = useState<"add" | "spawn" | "merge">();
  const close = () => setDialog(undefined);
  const actions = work.status === "running" && (
    <>
      <Button size="sm" onClick={() => setDialog("add")}>
        <Plus />
        {t.add}
      </Button>
      <Button size="sm" onClick={() => setDialog("spawn")}>
        <Bot />
        {t.spawn}
      </Button>
    </>
  );
  const done = children.filter(isDone).length;
  const running = children.filter((child) => child.status === "running");
  const canMerge = children.some((child) => isDone(child) && child.changes === "unlanded");
  return (
    <>
      <Loaded query={forest}>
        {() =>
          children.length ? (
            <>
              <Toolbar actions={actions}>{t.progress(done, children.length)}</Toolbar>
              <div className="flex min-h-0 flex-1 items-start overflow-y-auto py-2 pr-2">
                <Dependencies works={children} />
                <ul className="min-w-0 flex-1">
                  {children.map((child) => (
                    <ChildRow
                      key={child.id}
                      work={child}
                      worklets={worklets.filter((each) => each.work === child.id)}
                      goalOf={goalOf}
                    />
                  ))}
                </ul>
              </div>
              {canMerge && (
                <Button size="sm" variant="primary" className="m-2 self-end" onClick={() => setDialog("merge")}>
                  <GitMerge />
                  {t.mergeAll}
                </Button>
              )}
            </>
          ) : (
            <Empty icon={ListTree} title={t.empty} next={t.emptyNext}>
              {actions}
            </Empty>
          )
        }
      </Loaded>
      {dialog === "add" && <NewWorkDialog parent={work.id} onClose={close} />}
      {dialog === "merge" && <MergeChildrenDialog parent={work.id} onClose={close} />}
      {dialog === "spawn" && (
        <SpawnDialog parent={work.id} siblings={running} nearby={worklet ? [worklet] : []} onClose={close} />
      )}
    </>
  );
}
