import { ChevronsDownUp, ChevronsUpDown, Maximize2, Minimize2 } from "lucide-react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { cn } from "@/lib/cn";
import { IconButton } from "@/ui/button";
import { atWorklet, useBoard, type Worklet } from "./board";
import { useMessages } from "./messages";
import type { Arrangement } from "./useArrangement";
import { WorkletFrame } from "./WorkletFrame";

/** Shows a worklet in its column. Maximising only changes its style, so its terminal or page is not remounted. */
export function Tile({ worklet, arrangement }: { worklet: Worklet; arrangement: Arrangement }) {
  const [t, { work }] = [useMessages(), useBoard()];
  const isMaximised = arrangement.maximised === worklet.id;
  const folded = worklet.collapsed && !isMaximised;
  const fold = useAction((collapsed: boolean) =>
    api("patch", "/api/works/{work_id}/worklets/{worklet_id}", { ...atWorklet(work, worklet.id), body: { collapsed } }),
  );
  const buttons = (
    <>
      {!isMaximised && (
        <IconButton label={folded ? t.expand : t.collapse} onClick={() => fold.mutate(!folded)}>
          {folded ? <ChevronsUpDown /> : <ChevronsDownUp />}
        </IconButton>
      )}
      <IconButton
        label={isMaximised ? t.restore : t.maximise}
        onClick={() => arrangement.setMaximised(isMaximised ? undefined : worklet.id)}
      >
        {isMaximised ? <Minimize2 /> : <Maximize2 />}
      </IconButton>
    </>
  );
  return (
    <WorkletFrame
      worklet={worklet}
      folded={folded}
      buttons={buttons}
      handle={isMaximised ? undefined : arrangement.handleOf(worklet)}
      className={cn(
        "rounded-lg border shadow-xs aria-[current=true]:border-primary/60",
        folded ? "shrink-0" : "min-h-56 flex-1",
        isMaximised && "visible absolute inset-2 z-10",
        arrangement.dragged?.id === worklet.id && "opacity-50",
      )}
    />
  );
}
