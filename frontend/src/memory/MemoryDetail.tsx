import { Lock, Pencil, StickyNote, Trash2, Users, X } from "lucide-react";
import { useState } from "react";
import { api, isNotFound, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useMyName } from "@/api/session";
import { useWords } from "@/lib/words";
import { Button, IconButton } from "@/ui/button";
import { ErrorNote, Loaded } from "@/ui/feedback";
import { EraseDialog } from "./EraseDialog";
import { Evidence } from "./Evidence";
import { atMemory, EditMemoryDialog } from "./MemoryDialog";
import { MemoryFacts } from "./MemoryFacts";
import { MemoryFlags } from "./MemoryFlags";
import { useMessages } from "./messages";
import { VerdictDialog } from "./VerdictDialog";

export function MemoryDetail({ id, onClose }: { id: string; onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const query = useGet("/api/memories/{memory_id}", { params: { path: { memory_id: id } } });
  // What someone has erased must not stay on the screen.
  const gone = isNotFound(query.error);
  return (
    <aside
      aria-label={t.memory}
      className="relative flex @3xl:w-[28rem] w-full shrink-0 flex-col gap-4 overflow-y-auto @3xl:border-l p-4"
    >
      <div className="flex items-center gap-1.5">
        {query.data && !gone && <MemoryFlags memory={query.data} />}
        <IconButton label={words.close} onClick={onClose} className="ml-auto">
          <X />
        </IconButton>
      </div>
      {gone ? (
        <ErrorNote error={query.error} />
      ) : (
        <Loaded query={query}>
          {(memory) => (
            <>
              <p className="wrap-anywhere whitespace-pre-wrap text-[15px] leading-relaxed">{memory.content}</p>
              <Actions memory={memory} onErased={onClose} />
              <Evidence memory={memory} />
              <MemoryFacts memory={memory} />
            </>
          )}
        </Loaded>
      )}
    </aside>
  );
}

function Actions({ memory, onErased }: { memory: Schemas["Memory"]; onErased: () => void }) {
  const [t, me] = [useMessages(), useMyName()];
  const [dialog, setDialog] = useState<"edit" | "promote" | "erase">();
  const close = () => setDialog(undefined);
  const share = useAction((shared: boolean) =>
    api("patch", "/api/memories/{memory_id}", { ...atMemory(memory), body: { shared, base_rev: memory.rev } }),
  );
  return (
    <div className="flex flex-wrap gap-1.5">
      <Button size="sm" onClick={() => setDialog("edit")}>
        <Pencil />
        {t.actions.edit}
      </Button>
      {memory.owner === me && (
        <Button size="sm" onClick={() => share.mutate(!memory.shared)}>
          {memory.shared ? <Lock /> : <Users />}
          {memory.shared ? t.makePrivate : t.share}
        </Button>
      )}
      {!memory.card && (
        <Button size="sm" onClick={() => setDialog("promote")}>
          <StickyNote />
          {t.actions.promote}
        </Button>
      )}
      <Button size="sm" className="text-danger" onClick={() => setDialog("erase")}>
        <Trash2 />
        {t.actions.erase}
      </Button>
      {dialog === "edit" && <EditMemoryDialog memory={memory} onClose={close} />}
      {dialog === "promote" && <VerdictDialog memory={memory} action="promote" onDone={close} onClose={close} />}
      {dialog === "erase" && <EraseDialog memory={memory} onDone={onErased} onClose={close} />}
    </div>
  );
}
