import { ArrowDown, ArrowRightLeft, ArrowUp, X } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { FormDialog } from "@/ui/dialog";
import { Menu, MenuItem, MenuSeparator } from "@/ui/menu";
import { atWorklet, nameOf, useBoard, useColumnName, useMoveWorklet, type Worklet } from "./board";
import { useMessages } from "./messages";

/** Offers everything that dragging can do, for people who use a keyboard or a touch screen. */
export function WorkletMenu({ worklet }: { worklet: Worklet }) {
  const [t, columnName, move] = [useMessages(), useColumnName(), useMoveWorklet()];
  const { work, columns, worklets } = useBoard();
  const { id, column, position } = worklet;
  const [closing, setClosing] = useState(false);
  const close = useAction(() => api("delete", "/api/works/{work_id}/worklets/{worklet_id}", atWorklet(work, id)), {
    inline: true,
    onDone: () => setClosing(false),
  });
  const isLast = !worklets.some((other) => other.column === column && other.position > position);
  const elsewhere = columns.filter((other) => other.id !== column);

  return (
    <>
      <Menu label={t.workletMenu}>
        <MenuItem disabled={!position} onSelect={() => move.mutate({ worklet: id, column, index: position - 1 })}>
          <ArrowUp /> {t.moveUp}
        </MenuItem>
        <MenuItem disabled={isLast} onSelect={() => move.mutate({ worklet: id, column, index: position + 1 })}>
          <ArrowDown /> {t.moveDown}
        </MenuItem>
        {elsewhere.map((other) => (
          <MenuItem key={other.id} onSelect={() => move.mutate({ worklet: id, column: other.id })}>
            <ArrowRightLeft /> <span className="truncate">{t.moveTo(columnName(other))}</span>
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem danger onSelect={() => setClosing(true)}>
          <X /> {t.closeWorklet}
        </MenuItem>
      </Menu>
      {closing && (
        <FormDialog
          danger
          title={t.closeTitle(nameOf(worklet))}
          description={t.closeEffect}
          submit={t.closeWorklet}
          action={close}
          onSubmit={close.mutate}
          onClose={() => setClosing(false)}
        />
      )}
    </>
  );
}
