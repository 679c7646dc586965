import { type DragEvent, useState } from "react";
import { type Column, useMoveWorklet, type Worklet } from "./board";

/** A spot is where a dragged worklet would land: in `column`, above the worklet that is now at `index`. */
type Spot = { column: string; index: number };

// A custom type is used, because a terminal would treat dropped text as typing.
const DRAG_TYPE = "application/x-worklet";

export type Arrangement = ReturnType<typeof useArrangement>;

/** Tracks which worklet is being dragged and which is maximised. Neither is shared with other viewers. */
export function useArrangement() {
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
