import { Plus } from "lucide-react";
import { StateDot } from "@/ui/badges";
import { Button, IconButton } from "@/ui/button";
import { KeyRow } from "../terminal/KeyRow";
import { isPage, nameOf, useBoard } from "./board";
import { useMessages } from "./messages";
import { WorkletFrame } from "./WorkletFrame";

/** Shows the board on a phone, one worklet at a time. */
export function OneAtATime() {
  const [t, { work, worklets, selected, select, askToOpen }] = [useMessages(), useBoard()];
  return (
    <>
      <div className="flex shrink-0 items-center gap-1 border-b bg-sidebar px-2 py-1">
        <div className="flex min-w-0 flex-1 gap-1 overflow-x-auto">
          {worklets.map((worklet) => (
            <Button
              key={worklet.id}
              variant={worklet === selected ? "outline" : "ghost"}
              aria-pressed={worklet === selected}
              onClick={() => select(worklet.id)}
            >
              {!isPage(worklet) && <StateDot state={worklet.state} />}
              {nameOf(worklet)}
            </Button>
          ))}
        </div>
        {work.status === "running" && (
          <IconButton label={t.openWorklet} onClick={() => askToOpen()}>
            <Plus />
          </IconButton>
        )}
      </div>
      {selected && <WorkletFrame key={selected.id} worklet={selected} className="min-h-0 flex-1" />}
      {selected?.handle?.kind === "tmux" && <KeyRow work={work.id} worklet={selected.id} />}
    </>
  );
}
