import { Columns3 } from "lucide-react";
import { cn } from "@/lib/cn";
import { IconButton } from "@/ui/button";
import { BoardColumn } from "./BoardColumn";
import { useAddColumn, useBoard } from "./board";
import { useMessages } from "./messages";
import { useArrangement } from "./useArrangement";

export function Columns() {
  const [t, { columns, selected }, arrangement, add] = [useMessages(), useBoard(), useArrangement(), useAddColumn()];
  // Going to another worklet ends the maximising, and so does anything that takes this one off the screen.
  const isShown = columns.some(({ id, collapsed }) => id === selected?.column && !collapsed);
  const { maximised, setMaximised } = arrangement;
  if (maximised && !(isShown && maximised === selected?.id)) setMaximised(undefined);
  return (
    <div data-dragging={arrangement.dragged?.id} className="relative isolate flex min-h-0 min-w-0 flex-1 bg-sidebar">
      <div className={cn("flex min-w-0 flex-1 gap-2 overflow-x-auto pr-1 pl-2", maximised && "invisible")}>
        {columns.map((column) => (
          <BoardColumn key={column.id} column={column} arrangement={arrangement} />
        ))}
        <IconButton label={t.addColumn} className="mt-1.5 -ml-1" onClick={() => add.mutate({})}>
          <Columns3 />
        </IconButton>
      </div>
    </div>
  );
}
