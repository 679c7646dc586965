import { CircleCheck, CircleDot, Gavel, Link2, Plus, Split } from "lucide-react";
import { useState } from "react";
import { Badge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { Empty } from "@/ui/feedback";
import { Markdown } from "@/ui/markdown";
import { MetaLink } from "../MetaLink";
import type { Meta } from "../meta";
import { Branches } from "./Branches";
import { DecideDialog } from "./DecideDialog";
import { DecisionPanel } from "./DecisionPanel";
import { Edges } from "./Edges";
import { fieldsOf } from "./issue";
import { LinkDialog } from "./LinkDialog";
import { useMessages } from "./messages";
import { PositionDialog } from "./PositionDialog";

const Stem = () => <div aria-hidden className="ml-[50%] h-4 border-input border-l" />;

/** Shows an issue's question and decision, with its positions branching out below. */
export function IssueView({ issue, readOnly }: { issue: Meta; readOnly?: boolean }) {
  const t = useMessages();
  const [dialog, setDialog] = useState<"position" | "link" | "decide" | null>(null);
  const { question, summary, links = [], decision, disputes = [] } = fieldsOf(issue);
  const positions = issue.positions ?? [];
  const shared = { issue, onClose: () => setDialog(null) };
  return (
    <div className="flex flex-col">
      <div className="mx-auto w-full max-w-2xl rounded-xl border bg-card shadow-xs">
        <div className="grid grid-cols-1 gap-2 px-5 pt-3.5 pb-4">
          <div className="-mr-2 flex min-h-7 items-center justify-between">
            <Badge tone={decision ? "success" : "warning"}>
              {decision ? <CircleCheck /> : <CircleDot />}
              {decision ? t.decided : t.open}
            </Badge>
            {!readOnly && (
              <Button size="sm" variant="ghost" onClick={() => setDialog("link")}>
                <Link2 />
                {t.link}
              </Button>
            )}
          </div>
          <h2 className="wrap-anywhere whitespace-pre-line text-pretty font-semibold text-xl leading-snug tracking-tight">
            {question ?? issue.title}
          </h2>
          {issue.body?.trim() && <Markdown text={issue.body} className="text-muted-foreground" />}
          {summary && (
            <p className="wrap-anywhere whitespace-pre-line rounded-lg bg-muted px-3 py-2">
              <span className="mr-2 font-medium">{t.summary}</span>
              {summary}
            </p>
          )}
          <div className="mt-1 flex flex-wrap gap-x-4 gap-y-1.5 empty:hidden">
            {disputes.map((card) => (
              <span key={card} className="flex min-w-0 items-center gap-1.5 text-xs">
                <span className="shrink-0 font-medium text-danger">{t.disputes}</span>
                <MetaLink layer="card" path={card} />
              </span>
            ))}
            <Edges edges={links} />
          </div>
        </div>
        {decision && <DecisionPanel decision={decision} positions={positions} />}
      </div>
      <Stem />
      {!readOnly && (
        <div className="mx-auto flex gap-1 rounded-full border bg-card p-1 shadow-xs *:rounded-full *:px-3">
          <Button size="sm" variant={positions.length ? "ghost" : "primary"} onClick={() => setDialog("position")}>
            <Plus />
            {t.addPosition}
          </Button>
          {positions.length > 0 && (
            <Button size="sm" variant={decision ? "ghost" : "primary"} onClick={() => setDialog("decide")}>
              <Gavel />
              {decision ? t.decideAgain : t.decide}
            </Button>
          )}
        </div>
      )}
      {positions.length ? (
        <>
          <div className="max-md:hidden">
            <Stem />
          </div>
          <Branches issue={issue} readOnly={readOnly} />
        </>
      ) : (
        <Empty icon={Split} title={t.noPositions} next={t.noPositionsNext} />
      )}
      {dialog === "position" && <PositionDialog {...shared} />}
      {dialog === "link" && <LinkDialog {...shared} />}
      {dialog === "decide" && <DecideDialog {...shared} />}
    </div>
  );
}
