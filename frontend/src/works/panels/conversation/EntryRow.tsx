import { AlarmClock, Bot, GitFork, UserRound } from "lucide-react";
import { cn } from "@/lib/cn";
import { Badge } from "@/ui/badges";
import { Markdown } from "@/ui/markdown";
import { Time } from "@/ui/time";
import type { Entry, Receipt, Round } from "./entries";
import { useMessages } from "./messages";
import { ReceiptFold } from "./ReceiptFold";
import { SaveButton } from "./SaveButton";
import { ToolCalls, UnpairedCalls } from "./ToolCalls";

type Props = { entry: Entry; told?: Receipt[]; isTarget: boolean; beginsSubagent: boolean };

export function EntryRow({ entry: { round, calls, unpaired }, told, isTarget, beginsSubagent }: Props) {
  const t = useMessages();
  return (
    <div aria-current={isTarget || undefined} className={cn("px-3", isTarget && "bg-warning/10")}>
      <div className={cn(calls ? "py-0.5" : "py-1.5", round.subagent && "ml-1.5 border-primary/30 border-l-2 pl-3")}>
        {beginsSubagent && (
          <Badge tone="primary" title={round.subagent ?? ""} className="mb-1.5">
            <GitFork />
            {t.subagent}
          </Badge>
        )}
        {calls && unpaired ? (
          <UnpairedCalls calls={calls} />
        ) : calls ? (
          <ToolCalls calls={calls} />
        ) : round.role === "tool" ? (
          <Command round={round} />
        ) : (
          <Said round={round} />
        )}
        {told?.map((receipt) => (
          <ReceiptFold key={receipt.id} receipt={receipt} />
        ))}
      </div>
    </div>
  );
}

function Said({ round }: { round: Round }) {
  const t = useMessages();
  const isPrompt = round.role === "human";
  const Icon = round.automatic ? AlarmClock : isPrompt ? UserRound : Bot;
  return (
    <article data-round className={cn("group/round", isPrompt && "rounded-lg border bg-muted px-2.5 py-2")}>
      <header className="mb-1 flex select-none items-center gap-1.5 text-xs">
        <Icon className={cn("size-3.5", isPrompt ? "text-muted-foreground" : "text-primary")} />
        <span className="font-medium">{isPrompt ? t.person : t.agent}</span>
        {round.automatic && <Badge title={t.automaticWhy}>{t.automatic}</Badge>}
        {round.timestamp && <Time at={round.timestamp} />}
        <SaveButton round={round} />
      </header>
      {isPrompt ? <p className="wrap-anywhere whitespace-pre-wrap">{round.text}</p> : <Markdown text={round.text} />}
    </article>
  );
}

const Command = ({ round }: { round: Round }) => (
  <article data-round className="group/round flex items-start gap-2 rounded-md bg-muted px-2.5 py-1.5">
    <pre
      className={cn(
        "wrap-anywhere max-h-40 flex-1 overflow-y-auto whitespace-pre-wrap font-mono text-xs leading-5",
        round.failed && "text-danger",
      )}
    >
      {round.text}
    </pre>
    <SaveButton round={round} />
  </article>
);
