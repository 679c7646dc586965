import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useKeys } from "@/lib/keys";
import { useWords } from "@/lib/words";
import { Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { toast } from "@/ui/toast";
import { EraseDialog } from "../EraseDialog";
import { atMemory } from "../MemoryDialog";
import { useMessages as useMemoryMessages } from "../messages";
import { useMessages } from "./messages";
import { act, type Item, type Queue } from "./queue";
import { RewordDialog } from "./RewordDialog";
import { VerdictDialog } from "./VerdictDialog";

type Action = Schemas["ReviewAction"];
type Name = Action["name"];

const erases = ({ name }: Action) => name === "erase" || name === "drop";
const canKeep = ({ actions }: Item) => actions.some(({ name }) => name === "keep");

/** Returns a function that undoes a review action, or undefined if it cannot be undone. */
function undoOf({ id, kind, action, commit, memory }: Schemas["Reviewed"]): (() => Promise<unknown>) | undefined {
  if (commit) return () => api("post", "/api/metas/revert", { body: { rev: commit } });
  if (kind === "proposal" && action === "discard") return () => act(id, { action: "restore" });
  if (kind === "memory" && action === "keep") return () => act(id, { action: "unkeep" });
  if (memory && action === "share") {
    return () => api("patch", "/api/memories/{memory_id}", { ...atMemory(memory), body: { shared: false } });
  }
}

/** Shows a button, and binds a key, for each action that the item lists. */
export function Actions({ item, queue }: { item: Item; queue: Queue }) {
  const [t, ofMemories, words] = [useMessages(), useMemoryMessages(), useWords()];
  const labels: Record<Name, string> = { ...ofMemories.actions, ...t.actions };
  const reports: Record<Name, string> = { ...ofMemories.done, ...t.done };
  // A dialog holds on to its own item, since the queue may move while someone types.
  const [asked, setAsked] = useState<{ item: Item; action: Action }>();

  const undo = useAction(async (done: Schemas["Reviewed"][]) => {
    for (const each of [...done].reverse()) {
      await undoOf(each)?.();
      queue.reopen(each);
    }
  });
  const take = useAction(
    async ({ items, name }: { items: Item[]; name: Name }) => {
      const done = [];
      for (const { id, rev } of items) done.push(await act(id, { action: name, base_rev: rev }));
      return done;
    },
    {
      onDone: (done, { items, name }) => {
        items.forEach(queue.finish);
        for (const warning of done.flatMap((each) => each.warnings ?? [])) toast.warning(warning);
        const action = done.some(undoOf) && { label: words.undo, onClick: () => undo.mutate(done) };
        toast(reports[name], { id: "review", action });
      },
    },
  );
  function choose(action: Action) {
    if (queue.isTaken || take.isPending) return;
    if (action.takes?.length || erases(action)) setAsked({ item, action });
    else take.mutate({ items: [item], name: action.name });
  }
  useKeys(Object.fromEntries(item.actions.map((action) => [action.key, () => choose(action)])));

  const ofWork = queue.entries.filter((each) => each.work && each.work === item.work && canKeep(each));
  return (
    <div className="flex flex-wrap gap-1.5">
      {queue.isTaken && !take.isPending ? (
        <Taken onNext={() => queue.goTo(queue.index)} />
      ) : (
        <>
          {item.actions.map((action, index) => (
            <Button
              key={action.name}
              variant={index === 0 ? "primary" : "outline"}
              aria-keyshortcuts={action.key}
              className={erases(action) ? "text-danger" : undefined}
              onClick={() => choose(action)}
            >
              {labels[action.name]}
              <Kbd>{action.key}</Kbd>
            </Button>
          ))}
          {canKeep(item) && ofWork.length > 1 && (
            <Button variant="ghost" busy={take.isPending} onClick={() => take.mutate({ items: ofWork, name: "keep" })}>
              {t.keepAll(ofWork.length)}
            </Button>
          )}
        </>
      )}
      {asked?.item.memory && (
        <ActionDialog
          memory={asked.item.memory}
          action={asked.action}
          onClose={() => setAsked(undefined)}
          onDone={() => {
            setAsked(undefined);
            // Editing an instruction leaves its offers unanswered, so the item stays in the queue.
            if (asked.item.kind !== "instruction" || asked.action.name !== "edit") queue.finish(asked.item);
          }}
        />
      )}
    </div>
  );
}

type DialogProps = { memory: Schemas["Memory"]; action: Action; onDone: () => void; onClose: () => void };

/** Asks for what an action takes, or for leave to erase. */
function ActionDialog({ action: { name, suggested_path }, ...props }: DialogProps) {
  if (name === "promote" || name === "issue" || name === "dispute") {
    return <VerdictDialog action={name} suggestedPath={suggested_path} {...props} />;
  }
  return name === "edit" ? <RewordDialog {...props} /> : <EraseDialog {...props} />;
}

function Taken({ onNext }: { onNext: () => void }) {
  const t = useMessages();
  return (
    <p role="note" className="flex items-center gap-3 text-warning">
      {t.taken}
      <Button className="text-foreground" onClick={onNext}>
        {t.goOn}
        <Kbd>j</Kbd>
      </Button>
    </p>
  );
}
