import { useCredit } from "@/lib/credit";
import { Avatar } from "@/ui/badges";
import { Time } from "@/ui/time";

// A date without a time is too imprecise to be shown as "3 hr. ago".
const DAY = /^\d{4}-\d\d-\d\d$/;

export const Byline = ({ by, at }: { by?: string | null; at?: string | null }) => (
  <span className="inline-flex shrink-0 items-center gap-1.5 text-muted-foreground text-xs">
    {by && (
      <span aria-hidden className="flex">
        <Avatar name={by} className="size-4 text-[9px]" />
      </span>
    )}
    <span className="truncate empty:hidden max-sm:max-w-20">{useCredit()(by ?? "")}</span>
    {at && (DAY.test(at) ? <time dateTime={at}>{at}</time> : <Time at={at} />)}
  </span>
);

type Credited = { author: string; agent?: string | null; proposed_by?: string | null };

export function credit({ author, agent, proposed_by }: Credited) {
  if (proposed_by) return `${proposed_by}, kept by ${author}`;
  return agent ? `${author}'s ${agent}` : author;
}
