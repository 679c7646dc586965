import { Archive, ChevronRight, Hourglass, Plus, TriangleAlert } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useMyName } from "@/api/session";
import { cn } from "@/lib/cn";
import { links } from "@/lib/links";
import type { Line } from "@/lib/outline";
import { Avatar, DeliveryBadge, StateDot } from "@/ui/badges";
import { useMessages } from "./messages";

type Props = ComponentProps<"div"> & {
  line: Line;
  state?: Schemas["Worklet"]["state"];
  unread: number;
  onFold: () => void;
  onAdd: () => void;
};

const small = "relative grid size-5 shrink-0 place-items-center rounded hover:bg-input max-md:size-8 [&_svg]:size-3.5";
const DEEPEST_INDENT = 6;

export function WorkLine({ line: { work, level, expanded }, state, unread, onFold, onAdd, tabIndex, ...props }: Props) {
  const [t, me] = [useMessages(), useMyName()];
  const others = work.viewers.filter((name) => name !== me);
  return (
    <div
      role="treeitem"
      tabIndex={tabIndex}
      aria-level={level}
      aria-expanded={expanded}
      style={{ paddingLeft: 4 + 12 * Math.min(level - 1, DEEPEST_INDENT) }}
      className="group relative flex h-7.5 items-center gap-1 rounded-md pr-1.5 text-muted-foreground hover:bg-accent aria-selected:bg-accent aria-selected:font-medium max-md:h-10"
      {...props}
    >
      {expanded === undefined ? (
        <span className="w-5 shrink-0 max-md:w-8" />
      ) : (
        <button
          type="button"
          tabIndex={-1}
          aria-label={expanded ? t.collapse : t.expand}
          className={cn(small, "z-1")}
          onClick={onFold}
        >
          <ChevronRight className={cn("transition-transform", expanded && "rotate-90")} />
        </button>
      )}
      <Link
        to={links.work(work.id)}
        tabIndex={-1}
        title={work.goal}
        className={cn("flex-1 truncate after:absolute after:inset-0", work.status === "running" && "text-foreground")}
      >
        {work.goal}
      </Link>
      {work.status === "running" && (
        <button
          type="button"
          tabIndex={-1}
          aria-label={t.newChild}
          title={t.newChild}
          className={cn(small, "hidden group-hover:grid")}
          onClick={onAdd}
        >
          <Plus />
        </button>
      )}
      {others.slice(0, 2).map((name) => (
        <Avatar key={name} name={name} className="relative size-4 bg-background text-[9px] ring-1 ring-border" />
      ))}
      {work.status === "archived" && <DeliveryBadge work={work} />}
      {unread > 0 && (
        <span role="img" aria-label={t.unread(unread)} className="px-0.5 font-medium text-primary text-xs tabular-nums">
          {unread > 99 ? "99+" : unread}
        </span>
      )}
      <span className="grid size-4 shrink-0 place-items-center [&_svg]:size-3">
        {state ? (
          <StateDot state={state} />
        ) : work.status === "archived" ? (
          <Archive role="img" aria-label={t.archived} />
        ) : work.waiting_on_dropped?.length ? (
          <TriangleAlert role="img" aria-label={t.stuck} className="text-danger" />
        ) : (
          work.waiting_on.length > 0 && <Hourglass role="img" aria-label={t.waiting} />
        )}
      </span>
    </div>
  );
}
