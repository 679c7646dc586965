import { Lock, Pencil, StickyNote, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useMyName } from "@/api/session";
import { Button } from "@/ui/button";
import { EraseDialog } from "./EraseDialog";
import { isInstruction } from "./Instruction";
import { atMemory, EditMemoryDialog } from "./MemoryDialog";
import { useMessages } from "./messages";
import { PromoteDialog } from "./PromoteDialog";

export function MemoryActions({ memory, onErased }: { memory: Schemas["Memory"]; onErased?: () => void }) {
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
      {!memory.card && !(isInstruction(memory) && memory.replaced_by) && (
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
      {dialog === "promote" && <PromoteDialog memory={memory} onClose={close} />}
      {dialog === "erase" && <EraseDialog memory={memory} onDone={onErased ?? close} onClose={close} />}
    </div>
  );
}
