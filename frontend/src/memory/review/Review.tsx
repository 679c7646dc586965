import { CheckCheck, ChevronDown, ChevronUp } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useKeys } from "@/lib/keys";
import { links } from "@/lib/links";
import { Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { Empty, Loaded } from "@/ui/feedback";
import { Progress } from "@/ui/progress";
import { Split } from "../Split";
import { Discarded } from "./Discarded";
import { ItemView } from "./ItemView";
import { useMessages } from "./messages";
import { QueueList } from "./QueueList";
import { type Queue, useQueue, useWaiting } from "./queue";

export const Review = () => (
  <>
    <Loaded query={useWaiting()}>{(page) => <Waiting page={page} />}</Loaded>
    <Discarded />
  </>
);

function Waiting({ page }: { page: Schemas["ReviewQueue"] }) {
  const [t, queue] = [useMessages(), useQueue(page)];
  if (!queue.current) {
    return (
      <Empty icon={CheckCheck} title={t.empty} next={t.emptyNext}>
        <Button asChild>
          <Link to={links.settings("model")}>{t.aboutModel}</Link>
        </Button>
      </Empty>
    );
  }
  return (
    <Split>
      <QueueList queue={queue} />
      <div className="flex min-w-0 flex-1 flex-col">
        <Pace queue={queue} />
        <div className="min-h-0 flex-1 overflow-y-auto">
          <ItemView item={queue.current} queue={queue} />
        </div>
      </div>
    </Split>
  );
}

function Pace({ queue }: { queue: Queue }) {
  const t = useMessages();
  const [previous, next] = [() => queue.goTo(queue.index - 1), () => queue.goTo(queue.index + Number(!queue.isTaken))];
  useKeys({ k: previous, j: next });
  return (
    <div className="flex h-11 shrink-0 items-center gap-2 border-b px-4">
      <div className="w-12 shrink md:w-32">
        <Progress label={t.title} value={queue.done} max={queue.done + queue.left} />
      </div>
      <span role="status" className="mr-auto text-muted-foreground text-xs tabular-nums">
        {t.progress(queue.done, queue.left)}
      </span>
      <Button
        repeats
        variant="ghost"
        size="sm"
        aria-label={`${t.previous} (k)`}
        aria-keyshortcuts="k"
        onClick={previous}
      >
        <ChevronUp />
        <Kbd>k</Kbd>
      </Button>
      <Button repeats variant="ghost" size="sm" aria-label={`${t.next} (j)`} aria-keyshortcuts="j" onClick={next}>
        <ChevronDown />
        <Kbd>j</Kbd>
      </Button>
    </div>
  );
}
