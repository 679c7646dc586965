import { useEffect, useRef } from "react";
import { cn } from "@/lib/cn";
import { Badge } from "@/ui/badges";
import { WithCode } from "@/ui/feedback";
import { useMessages as useMemoryMessages } from "../messages";
import { useMessages } from "./messages";
import type { Queue } from "./queue";

export function QueueList({ queue }: { queue: Queue }) {
  const [t, { flags }, list] = [useMessages(), useMemoryMessages(), useRef<HTMLOListElement>(null)];
  useEffect(() => {
    list.current?.children[queue.index]?.scrollIntoView({ block: "nearest" });
  }, [queue.index]);
  return (
    <ol ref={list} aria-label={t.queue} className="@max-3xl:hidden w-80 shrink-0 overflow-y-auto border-r">
      {queue.entries.map(({ id, kind, title, memory }, index) => (
        <li key={id} className="border-b">
          <button
            type="button"
            aria-current={index === queue.index}
            onClick={() => queue.goTo(index)}
            className={cn(
              "grid w-full justify-items-start gap-1 border-l-2 py-2.5 pr-4 pl-3.5 text-left",
              index === queue.index ? "border-primary bg-muted" : "border-transparent hover:bg-muted",
            )}
          >
            <span className="wrap-anywhere line-clamp-2">
              <WithCode text={memory?.content ?? title} />
            </span>
            {kind !== "memory" && <Badge>{t.kinds[kind]}</Badge>}
            {memory?.contradicts && <Badge tone="danger">{flags.contradicts}</Badge>}
          </button>
        </li>
      ))}
    </ol>
  );
}
