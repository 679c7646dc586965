import { Box, FileText, Folder, MessagesSquare, StickyNote } from "lucide-react";
import type { ComponentProps } from "react";
import type { Schemas } from "@/api/client";
import { cn } from "@/lib/cn";
import { useWords } from "@/lib/words";

const TONES = {
  neutral: "bg-accent text-muted-foreground",
  primary: "bg-primary/10 text-primary",
  success: "bg-success/10 text-success",
  warning: "bg-warning/10 text-warning",
  danger: "bg-danger/10 text-danger",
};

export function Badge({
  tone = "neutral",
  className,
  ...props
}: ComponentProps<"span"> & { tone?: keyof typeof TONES }) {
  const shape = "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium text-xs";
  return <span className={cn(shape, "[&_svg]:size-3", TONES[tone], className)} {...props} />;
}

const STANDINGS = {
  settled: "success",
  disputed: "danger",
  stale: "warning",
  unreviewed: "neutral",
  instructed: "primary",
  documented: "primary",
  said: "neutral",
  superseded: "neutral",
  dropped: "neutral",
} as const;

export function StandingBadge({ standing }: { standing?: keyof typeof STANDINGS | null }) {
  const words = useWords();
  return standing ? <Badge tone={STANDINGS[standing]}>{words.standings[standing]}</Badge> : null;
}

const STAGES = {
  unlanded: "warning",
  setup_failed: "danger",
  check_failed: "danger",
  pull_request_failing: "danger",
  landed: "success",
  reverted: "warning",
} as const;

/** Shows the stage that a work's change has reached. A work that has changed nothing has no badge. */
export function DeliveryBadge({ work: { stage } }: { work: Schemas["Work"] }) {
  const words = useWords();
  return stage ? <Badge tone={STAGES[stage]}>{words.changes[stage]}</Badge> : null;
}

const STATES = {
  starting: "border border-primary motion-safe:animate-pulse",
  idle: "bg-success",
  busy: "bg-primary motion-safe:animate-pulse",
  blocked: "bg-warning ring-3 ring-warning/25",
  exited: "border border-muted-foreground",
  unreachable: "border border-danger",
};

export function StateDot({ state }: { state: Schemas["Worklet"]["state"] }) {
  const label = useWords().states[state];
  return (
    <span
      role="img"
      aria-label={label}
      title={label}
      className={cn("inline-block size-2 shrink-0 rounded-full", STATES[state])}
    />
  );
}

const LAYERS: Record<string, [typeof Box, string]> = {
  origin: [FileText, "text-muted-foreground"],
  issue: [MessagesSquare, "text-warning"],
  card: [StickyNote, "text-primary"],
};

/** Shows a layer's icon, or a folder's icon if there is no layer. */
export function LayerIcon({ layer, className }: { layer?: string | null; className?: string }) {
  const [Icon, colour] = layer ? (LAYERS[layer] ?? [Box, "text-success"]) : [Folder, "text-muted-foreground"];
  return <Icon className={cn(colour, className)} />;
}

export const Avatar = ({ name, className }: { name: string; className?: string }) => (
  <span
    role="img"
    aria-label={name}
    title={name}
    className={cn(
      "inline-grid size-5 shrink-0 place-items-center rounded-full bg-primary/10 font-semibold text-[10px] text-primary uppercase leading-none",
      className,
    )}
  >
    {[...name][0]}
  </span>
);

export const Kbd = (props: ComponentProps<"kbd">) => (
  <kbd
    className="rounded border border-current/25 px-1 font-medium font-sans text-[11px] leading-4 max-md:hidden"
    {...props}
  />
);
