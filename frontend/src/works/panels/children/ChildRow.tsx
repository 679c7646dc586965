import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { BY_URGENCY } from "@/lib/outline";
import { useWords } from "@/lib/words";
import { Avatar, Badge, DeliveryBadge, StateDot } from "@/ui/badges";
import { ROW_HEIGHT } from "./Dependencies";
import { useMessages } from "./messages";

const MOST_URGENT_FIRST = [...BY_URGENCY, "exited"] as const;
const TONES = {
  done: "success",
  ready: "primary",
  stuck: "danger",
  waiting: "neutral",
  dropped: "neutral",
  archived: "neutral",
} as const;

type Props = { work: Schemas["WorkNode"]; worklets: Schemas["OpenWorklet"][]; goalOf: (work: string) => string };

export function ChildRow({ work, worklets, goalOf }: Props) {
  const [t, words] = [useMessages(), useWords()];
  const isWaiting = work.status === "running" && work.waiting_on.length > 0;
  const dropped = work.waiting_on_dropped ?? [];
  const wait = dropped.length ? "stuck" : "waiting";
  const stage = work.status === "archived" ? (work.outcome ?? "archived") : isWaiting ? wait : "ready";
  const state = MOST_URGENT_FIRST.find((each) => worklets.some((worklet) => worklet.state === each));
  const dependencies = (isWaiting ? work.waiting_on : work.after)
    .map((id) => (dropped.includes(id) ? t.dropped(goalOf(id)) : goalOf(id)))
    .join(t.separator);
  const detail =
    work.reason || work.answer || (dependencies && (isWaiting ? t.waitsOn : t.after)(dependencies)) || work.created_by;
  return (
    <li style={{ height: ROW_HEIGHT }}>
      <Link to={links.work(work.id)} className="grid h-full grid-cols-1 content-center rounded-md px-2 hover:bg-muted">
        <span className="flex items-center gap-2">
          <span title={work.goal} className="flex-1 truncate font-medium">
            {work.goal}
          </span>
          {work.claimed_by && <Avatar name={work.claimed_by} />}
          <DeliveryBadge work={work} />
          {state ? (
            <Badge tone={state === "blocked" ? "warning" : "neutral"}>
              <StateDot state={state} />
              <span aria-hidden>{words.states[state]}</span>
            </Badge>
          ) : (
            <Badge tone={TONES[stage]}>{t.stages[stage]}</Badge>
          )}
        </span>
        <span title={detail} className="truncate text-muted-foreground text-xs leading-5">
          {detail}
        </span>
      </Link>
    </li>
  );
}
