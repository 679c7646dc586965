import { type DragEvent, useState } from "react";
import { type Column, useMoveWorklet, type Worklet } from "./board";

/** Where a dragged worklet would land: in that column, above the one now at `index`. */
type Spot = { column: string; index: number };

// Not text, which a terminal would take as typing.
const DRAG_TYPE = "application/x-worklet";

export type Arranging = ReturnType<typeof useArranging>;

/** What is being dragged, and what is maximised. Both are this viewer's alone. */
export function useArranging() {
  const move = useMoveWorklet();
  const [dragged, setDragged] = useState<Worklet>();
  const [spot, setSpot] = useState<Spot>();
  const [maximised, setMaximised] = useState<string>();

  function stop() {
    setDragged(undefined);
    setSpot(undefined);
  }

  const handleOf = (worklet: Worklet) => ({
    draggable: true,
    onDragEnd: stop,
    onDragStart(event: DragEvent) {
      event.dataTransfer.setData(DRAG_TYPE, worklet.id);
      event.dataTransfer.effectAllowed = "move";
      setDragged(worklet);
    },
  });

  const targetOf = ({ id: column }: Column) => ({
    onDragLeave(event: DragEvent) {
      if (!event.currentTarget.contains(event.relatedTarget as Node | null)) setSpot(undefined);
    },
    onDragOver(event: DragEvent) {
      if (!dragged) return;
      event.preventDefault();
      const index = framesAbove(event);
      if (spot?.column !== column || spot.index !== index) setSpot({ column, index });
    },
    onDrop(event: DragEvent) {
      if (!dragged) return;
      event.preventDefault();
      const index = framesAbove(event);
      const leavesAGapAbove = dragged.column === column && dragged.position < index;
      move.mutate({ worklet: dragged.id, column, index: leavesAGapAbove ? index - 1 : index });
      stop();
    },
  });

  return { dragged, spot, handleOf, targetOf, maximised, setMaximised };
}

function framesAbove({ currentTarget, clientY }: DragEvent) {
  const boxes = [...currentTarget.querySelectorAll("article")].map((frame) => frame.getBoundingClientRect());
  return boxes.filter(({ top, height }) => top + height / 2 < clientY).length;
}
