import { cn } from "@/lib/cn";
import { useCredit } from "@/lib/credit";
import { Avatar } from "@/ui/badges";
import { Time } from "@/ui/time";

// A date without a time is too imprecise to be shown as "3 hr. ago".
const DAY = /^\d{4}-\d\d-\d\d$/;

type Props = { by?: string | null; at?: string | null; className?: string };

export const Byline = ({ by, at, className }: Props) => (
  <span className={cn("inline-flex max-w-full shrink-0 items-center gap-1.5 text-muted-foreground text-xs", className)}>
    {by && (
      <span aria-hidden className="flex">
        <Avatar name={by} className="size-4 text-[9px]" />
      </span>
    )}
    <span className="truncate empty:hidden max-sm:max-w-40">{useCredit()(by ?? "")}</span>
    {at && (DAY.test(at) ? <time dateTime={at}>{at}</time> : <Time at={at} />)}
  </span>
);

type Credited = { author: string; agent?: string | null; proposed_by?: string | null };

/** Returns who made a change, in the English form that the server stores and `useCredit` translates. */
export function credit({ author, agent, proposed_by }: Credited) {
  if (proposed_by) return `${proposed_by}, kept by ${author}`;
  return agent ? `${author}'s ${agent}` : author;
}
