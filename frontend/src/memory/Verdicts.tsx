import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useKeys } from "@/lib/keys";
import { Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { EraseDialog } from "./EraseDialog";
import { useMessages } from "./messages";
import { RewordDialog } from "./RewordDialog";
import { VerdictDialog } from "./VerdictDialog";

type Memory = Schemas["Memory"];
type Action = Schemas["Verdict"]["action"];

const KEYS: Record<string, Action> = { y: "keep", e: "edit", p: "promote", i: "issue", d: "dispute", x: "erase" };

export function Verdicts({ memory, onDone }: { memory: Memory; onDone: (memory: Memory) => void }) {
  const t = useMessages();
  // A dialog holds on to its own memory, since the queue may move while someone types.
  const [asked, setAsked] = useState<{ memory: Memory; action: Exclude<Action, "keep"> }>();
  const keep = useAction(
    ({ id, rev }: Memory) =>
      api("post", "/api/review/{memory_id}", {
        params: { path: { memory_id: id } },
        body: { action: "keep", base_rev: rev },
      }),
    { onDone: (_, kept) => onDone(kept) },
  );
  const choose = (action: Action) => {
    if (keep.isPending && keep.variables.id === memory.id) return;
    if (action === "keep") keep.mutate(memory);
    else setAsked({ memory, action });
  };
  useKeys(Object.fromEntries(Object.entries(KEYS).map(([key, action]) => [key, () => choose(action)])));

  const dialog = asked && {
    memory: asked.memory,
    onClose: () => setAsked(undefined),
    onDone: () => {
      setAsked(undefined);
      onDone(asked.memory);
    },
  };
  return (
    <div className="flex flex-wrap gap-1.5">
      {Object.entries(KEYS).map(([key, action]) => (
        <Button
          key={key}
          variant={action === "keep" ? "primary" : "outline"}
          aria-keyshortcuts={key}
          className={action === "erase" ? "text-danger" : undefined}
          onClick={() => choose(action)}
        >
          {t.actions[action]}
          <Kbd>{key}</Kbd>
        </Button>
      ))}
      {dialog && asked.action === "erase" && <EraseDialog {...dialog} />}
      {dialog && asked.action === "edit" && <RewordDialog {...dialog} />}
      {dialog && asked.action !== "erase" && asked.action !== "edit" && (
        <VerdictDialog action={asked.action} {...dialog} />
      )}
    </div>
  );
}
