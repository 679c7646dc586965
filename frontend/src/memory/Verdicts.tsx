import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useKeys } from "@/lib/keys";
import { useWords } from "@/lib/words";
import { Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { toast } from "@/ui/toast";
import { EraseDialog } from "./EraseDialog";
import { atMemory } from "./MemoryDialog";
import { useMessages } from "./messages";
import type { Queue } from "./queue";
import { RewordDialog } from "./RewordDialog";
import { Taken } from "./Taken";
import { VerdictDialog } from "./VerdictDialog";

type Memory = Schemas["Memory"];
type Action = Exclude<Schemas["Verdict"]["action"], "unkeep" | "restore">;

const KEYS: Record<string, Action> = { y: "keep", e: "edit", p: "promote", i: "issue", d: "dispute", x: "erase" };

const review = (memory: Memory, body: Schemas["Verdict"]) =>
  api("post", "/api/review/{memory_id}", { ...atMemory(memory), body });

export function Verdicts({ memory, queue }: { memory: Memory; queue: Queue<Memory> }) {
  const [t, words] = [useMessages(), useWords()];
  // A dialog holds on to its own memory, since the queue may move while someone types.
  const [asked, setAsked] = useState<{ memory: Memory; action: Exclude<Action, "keep"> }>();
  const unkeep = useAction((kept: Memory) => review(kept, { action: "unkeep" }), {
    onDone: (_, kept) => queue.reopen(kept),
  });
  const keep = useAction((shown: Memory) => review(shown, { action: "keep", base_rev: shown.rev }), {
    onDone: (_, kept) => {
      queue.finish(kept);
      toast(t.done.keep, { id: "review", action: { label: words.undo, onClick: () => unkeep.mutate(kept) } });
    },
  });
  const restore = useAction((shown: Memory) => review(shown, { action: "restore", base_rev: shown.rev }), {
    onDone: (_, restored) => {
      queue.finish(restored);
      toast(t.editUndone, { id: "review" });
    },
  });
  // Where a tool has replaced a person's text, only the tool's edit is under review.
  const undoesEdit = (action: Action) => action === "erase" && !!memory.earlier_content;
  const choose = (action: Action) => {
    if (queue.isTaken || keep.isPending || restore.isPending) return;
    if (action === "keep") keep.mutate(memory);
    else if (undoesEdit(action)) restore.mutate(memory);
    else setAsked({ memory, action });
  };
  useKeys(Object.fromEntries(Object.entries(KEYS).map(([key, action]) => [key, () => choose(action)])));

  const dialog = asked && {
    memory: asked.memory,
    onClose: () => setAsked(undefined),
    onDone: () => {
      setAsked(undefined);
      queue.finish(asked.memory);
    },
  };
  return (
    <div className="flex flex-wrap gap-1.5">
      {queue.isTaken && !keep.isPending ? (
        <Taken onNext={() => queue.goTo(queue.index)} />
      ) : (
        Object.entries(KEYS).map(([key, action]) => (
          <Button
            key={key}
            variant={action === "keep" ? "primary" : "outline"}
            aria-keyshortcuts={key}
            className={action === "erase" ? "text-danger" : undefined}
            onClick={() => choose(action)}
          >
            {undoesEdit(action) ? t.undoEdit : t.actions[action]}
            <Kbd>{key}</Kbd>
          </Button>
        ))
      )}
      {dialog && asked.action === "erase" && <EraseDialog {...dialog} />}
      {dialog && asked.action === "edit" && <RewordDialog {...dialog} />}
      {dialog && asked.action !== "erase" && asked.action !== "edit" && (
        <VerdictDialog action={asked.action} {...dialog} />
      )}
    </div>
  );
}
