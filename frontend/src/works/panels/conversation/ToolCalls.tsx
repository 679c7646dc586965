import { ChevronRight } from "lucide-react";
import { type ReactNode, use } from "react";
import { cn } from "@/lib/cn";
import { Badge } from "@/ui/badges";
import { type Call, gistOf, holds, inputOf, type Round } from "./entries";
import { useMessages } from "./messages";
import { RowState } from "./rowState";
import { SaveButton } from "./SaveButton";

const hasFailed = (call: Call) => (call.result ?? call.request)?.failed;

export function ToolCalls({ calls }: { calls: Call[] }) {
  const t = useMessages();
  const lines = calls.map((call) => <ToolCall key={call.id} call={call} />);
  if (calls.length === 1) return lines;
  const failures = calls.filter(hasFailed).length;
  const summary = (
    <>
      <span className="shrink-0 font-medium">{t.calls(calls.length)}</span>
      <span className="flex-1 truncate">
        {[...new Set(calls.flatMap((call) => call.request?.tool ?? []))].join(", ")}
      </span>
      {failures > 0 && <Badge tone="danger">{t.failures(failures)}</Badge>}
    </>
  );
  return (
    <Fold id={`run ${calls[0]?.id}`} calls={calls} summary={summary}>
      {lines}
    </Fold>
  );
}

/** Folds a run of tool calls and results that the server has not paired with each other. */
export function UnpairedCalls({ calls }: { calls: Call[] }) {
  const t = useMessages();
  return (
    <Fold id={`run ${calls[0]?.id}`} calls={calls} summary={<span className="font-medium">{t.unpaired}</span>}>
      {calls.map(({ id, result }) => result && <Part key={id} title="" round={result} text={result.text} />)}
    </Fold>
  );
}

function ToolCall({ call }: { call: Call }) {
  const t = useMessages();
  const summary = (
    <>
      <span className="max-w-1/2 shrink-0 truncate font-medium text-foreground">{call.request?.tool ?? t.result}</span>
      <span className="flex-1 truncate font-mono">{gistOf(call)}</span>
      {hasFailed(call) && <Badge tone="danger">{t.failed}</Badge>}
    </>
  );
  return (
    <Fold id={call.id} calls={[call]} summary={summary}>
      {call.request && <Part title={t.input} round={call.request} text={inputOf(call)} />}
      {call.result ? (
        <Part title={t.result} round={call.result} text={call.result.text} />
      ) : (
        <p className="py-1 text-muted-foreground text-xs">{t.noResult}</p>
      )}
    </Fold>
  );
}

const Part = ({ title, round, text }: { title: string; round: Round; text: string }) => (
  <div data-round className="group/round grid grid-cols-1 gap-1 py-1 text-xs">
    <div className="flex items-center text-muted-foreground">
      {title}
      <SaveButton round={round} />
    </div>
    <pre className="wrap-anywhere whitespace-pre-wrap rounded-md bg-muted p-2 font-mono">{text}</pre>
  </div>
);

type FoldProps = { id: string; calls: Call[]; summary: ReactNode; children: ReactNode };

/** Shows a fold of tool calls. It starts open if the URL names one of its rounds. */
export function Fold({ id, calls, summary, children }: FoldProps) {
  const { target, toggled, toggle } = use(RowState);
  const open = toggled.has(id) !== calls.some((call) => holds(call, target));
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => toggle(id)}
        className="flex h-7 w-full items-center gap-1.5 rounded-md pr-1 text-left text-muted-foreground text-xs hover:bg-muted"
      >
        <ChevronRight className={cn("size-3.5", open && "rotate-90")} />
        {summary}
      </button>
      {open && <div className="ml-1.5 border-l pl-2.5">{children}</div>}
    </div>
  );
}
