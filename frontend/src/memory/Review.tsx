import { CheckCheck, ChevronDown, ChevronUp } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useKeys } from "@/lib/keys";
import { links } from "@/lib/links";
import { Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { Empty, Loaded } from "@/ui/feedback";
import { Progress } from "@/ui/progress";
import { ChangeReview } from "./ChangeReview";
import { Discarded } from "./Discarded";
import { Evidence } from "./Evidence";
import { MemoryFacts } from "./MemoryFacts";
import { useMessages } from "./messages";
import { QueueList } from "./QueueList";
import { type Queue, useChanges, useQueue, useWaiting } from "./queue";
import { Split } from "./Split";
import { Verdicts } from "./Verdicts";

export const Review = () => (
  <>
    <Waiting />
    <Discarded />
  </>
);

/** Changes to what the team has settled come before memories. */
function Waiting() {
  const [changes, memories] = [useChanges(), useWaiting()];
  // Chosen once, so that what arrives later takes nothing from under one's hands.
  const [ofChanges, setOfChanges] = useState<boolean>();
  if (ofChanges === undefined && changes.data && !changes.isFetching) setOfChanges(changes.data.items.length > 0);
  const toChanges = changes.data?.items.length ? () => setOfChanges(true) : undefined;
  return (
    <Loaded query={changes}>
      {(queue) =>
        ofChanges === undefined ? null : ofChanges ? (
          <ChangeReview {...queue} onLeave={() => setOfChanges(false)} />
        ) : (
          <Loaded query={memories}>{(page) => <Reviewing page={page} toChanges={toChanges} />}</Loaded>
        )
      }
    </Loaded>
  );
}

function Reviewing({ page, toChanges }: { page: Schemas["MemoryPage"]; toChanges?: () => void }) {
  const [t, queue] = [useMessages(), useQueue(page.memories, page.total)];
  const memory = queue.current;
  useEffect(() => {
    if (!memory) toChanges?.();
  });
  if (!memory) {
    return (
      <Empty icon={CheckCheck} title={t.reviewed} next={t.reviewedNext}>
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
          <article aria-label={t.memory} className="mx-auto grid max-w-4xl grid-cols-1 gap-5 p-4 md:p-8">
            <p aria-live="polite" className="wrap-anywhere whitespace-pre-wrap font-medium text-base leading-relaxed">
              {memory.content}
            </p>
            <Evidence memory={memory} />
            <Verdicts memory={memory} queue={queue} />
            <MemoryFacts memory={memory} />
          </article>
        </div>
      </div>
    </Split>
  );
}

function Pace({ queue }: { queue: Queue<Schemas["Memory"]> }) {
  const t = useMessages();
  const [previous, next] = [() => queue.goTo(queue.index - 1), () => queue.goTo(queue.index + Number(!queue.isTaken))];
  useKeys({ k: previous, j: next });
  return (
    <div className="flex h-11 shrink-0 items-center gap-2 border-b px-4">
      <div className="w-12 shrink md:w-32">
        <Progress label={t.tabs.review} value={queue.done} max={queue.done + queue.left} />
      </div>
      <span role="status" className="mr-auto text-muted-foreground text-xs tabular-nums">
        {t.progress(queue.done, queue.left)}
      </span>
      <Button
        repeats
        variant="ghost"
        size="sm"
        aria-label={`${t.previousOne} (k)`}
        aria-keyshortcuts="k"
        onClick={previous}
      >
        <ChevronUp />
        <Kbd>k</Kbd>
      </Button>
      <Button repeats variant="ghost" size="sm" aria-label={`${t.nextOne} (j)`} aria-keyshortcuts="j" onClick={next}>
        <ChevronDown />
        <Kbd>j</Kbd>
      </Button>
    </div>
  );
}
