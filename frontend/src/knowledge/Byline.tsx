import { Avatar } from "@/ui/badges";
import { Time } from "@/ui/time";

export const Byline = ({ by, at }: { by?: string | null; at?: string | null }) => (
  <span className="inline-flex shrink-0 items-center gap-1.5 text-muted-foreground text-xs">
    {by && (
      <span aria-hidden className="flex">
        <Avatar name={by} className="size-4 text-[9px]" />
      </span>
    )}
    {by}
    {at && <Time at={at} />}
  </span>
);
