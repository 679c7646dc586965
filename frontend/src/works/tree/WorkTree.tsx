import { Archive, Plus } from "lucide-react";
import { useState } from "react";
import { useGet } from "@/api/queries";
import { useStored } from "@/lib/stored";
import { IconButton } from "@/ui/button";
import { Loaded } from "@/ui/feedback";
import { useMessages } from "./messages";
import { NewWorkDialog } from "./NewWorkDialog";
import { WorkLines } from "./WorkLines";

export function WorkTree() {
  const t = useMessages();
  const [archivedToo, setArchivedToo] = useStored("archived works", false);
  const [adding, setAdding] = useState<{ parent?: string }>();
  const query = { status: archivedToo ? undefined : ("running" as const) };
  const works = useGet("/api/works", { params: { query } }, { keepPrevious: true });
  return (
    <>
      <div className="flex shrink-0 items-center pr-2 pl-4">
        <h2 className="flex-1 font-medium text-muted-foreground text-xs">{t.works}</h2>
        <IconButton
          label={t.showArchived}
          aria-pressed={archivedToo}
          className="aria-pressed:bg-accent aria-pressed:text-primary"
          onClick={() => setArchivedToo(!archivedToo)}
        >
          <Archive />
        </IconButton>
        <IconButton label={t.newWork} onClick={() => setAdding({})}>
          <Plus />
        </IconButton>
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto px-2 pt-0.5 pb-2">
        <Loaded query={works}>
          {(forest) =>
            forest.length ? (
              <WorkLines forest={forest} onAdd={(parent) => setAdding({ parent })} />
            ) : (
              <p className="px-2 py-1 text-muted-foreground text-xs">{t.none}</p>
            )
          }
        </Loaded>
      </div>
      {adding && <NewWorkDialog parent={adding.parent} onClose={() => setAdding(undefined)} />}
    </>
  );
}
