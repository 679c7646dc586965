import { ChevronRight, CircleAlert, ZoomIn } from "lucide-react";
import { cn } from "@/lib/cn";
import { language } from "@/lib/i18n";
import { IconButton } from "@/ui/button";
import { compact, duration } from "./format";
import { useMessages } from "./messages";
import type { Branch, Line } from "./tree";

const NAMED_BY: Record<string, string> = {
  work: "memorytalk.work.goal",
  worklet: "memorytalk.worklet.scheme",
  "agent.tool": "gen_ai.tool.name",
  "shell.command": "process.command_line",
};
const COLOURS: Record<string, string> = {
  "agent.turn": "bg-primary",
  "agent.tool": "bg-success",
  "shell.command": "bg-success",
};

function nameOf({ name, attributes }: Branch, names: Record<string, string>) {
  const kind = attributes["memorytalk.subagent.id"] ? "subagent" : name;
  return attributes[NAMED_BY[name] ?? ""] ?? names[kind] ?? name;
}

type Props = { line: Line; from: number; to: number; onToggle: () => void; onZoom: () => void };

export function TimelineRow({ line: { branch, depth, open }, from, to, onToggle, onZoom }: Props) {
  const [t, locale] = [useMessages(), language.use()];
  const share = (milliseconds: number) => `${(100 * Math.max(milliseconds, 0)) / Math.max(to - from, 1)}%`;
  const length = (branch.end ?? to) - branch.start;
  const [name, hasChildren] = [nameOf(branch, t.names), branch.children.length > 0];
  const tokens = branch.input + branch.output;
  const facts = [
    name,
    new Date(branch.start).toLocaleString(locale),
    branch.attributes["user.id"],
    branch.attributes["gen_ai.response.model"],
    tokens > 0 && t.tokens(branch.input.toLocaleString(locale), branch.output.toLocaleString(locale)),
  ];
  const Label = hasChildren ? "button" : "div";
  return (
    <div
      title={facts.filter(Boolean).join("\n")}
      className="group flex h-7 items-center gap-2 pl-2 text-xs hover:bg-muted"
    >
      <Label
        {...(hasChildren && { type: "button", "aria-expanded": open, onClick: onToggle })}
        style={{ paddingLeft: Math.min(depth, 8) * 8 }}
        className={cn(
          "flex h-full w-[46%] shrink-0 items-center gap-1 text-left",
          branch.isPoint && "text-muted-foreground",
        )}
      >
        <ChevronRight
          className={cn("size-3 text-muted-foreground", open && "rotate-90", !hasChildren && "invisible")}
        />
        <span className="truncate">{name}</span>
        {(branch.failed || (!open && branch.failures > 0)) && (
          <CircleAlert role="img" aria-label={t.failed} className="size-3 text-danger" />
        )}
        {tokens > 0 && (
          <span className="ml-auto shrink-0 text-muted-foreground tabular-nums">{compact(tokens, locale)}</span>
        )}
      </Label>
      <div className="relative h-full flex-1 border-l">
        <span
          style={{ left: share(branch.start - from), width: branch.isPoint ? undefined : share(length) }}
          className={cn(
            "absolute top-2.5 h-2 max-w-full",
            branch.isPoint ? "-ml-1 w-2 rotate-45 scale-75 bg-warning" : "min-w-0.5 rounded-xs",
            !branch.isPoint && (branch.failed ? "bg-danger" : (COLOURS[branch.name] ?? "bg-input")),
          )}
        />
      </div>
      <span className="-mr-2 w-14 shrink-0 truncate text-right text-muted-foreground tabular-nums">
        {!branch.isPoint && `${duration(length, locale)}${branch.end === undefined ? "+" : ""}`}
      </span>
      <IconButton
        label={t.zoomIn}
        onClick={onZoom}
        className={cn(
          "pointer-fine:opacity-0 focus-visible:opacity-100 group-hover:opacity-100 max-md:size-7",
          !hasChildren && "invisible",
        )}
      >
        <ZoomIn className="size-3.5" />
      </IconButton>
    </div>
  );
}
