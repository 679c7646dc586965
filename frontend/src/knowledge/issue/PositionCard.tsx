import { ArrowDown01, Check, FlaskConical, Gavel } from "lucide-react";
import { useState } from "react";
import { cn } from "@/lib/cn";
import { Badge } from "@/ui/badges";
import { Markdown } from "@/ui/markdown";
import { Menu, MenuItem } from "@/ui/menu";
import type { Meta } from "../meta";
import { Arguments } from "./Arguments";
import { Composer } from "./Composer";
import { DecideDialog } from "./DecideDialog";
import { Edges } from "./Edges";
import { GatherDialog } from "./GatherDialog";
import { type Edge, fieldsOf, type Position } from "./issue";
import { useMessages } from "./messages";
import { RankDialog } from "./RankDialog";

export function PositionCard({ issue, position, readOnly }: { issue: Meta; position: Position; readOnly?: boolean }) {
  const t = useMessages();
  const [dialog, setDialog] = useState<"decide" | "rank" | "spawn" | null>(null);
  const chosen = fieldsOf(issue).decision?.position === position.id;
  const shared = { issue, position, onClose: () => setDialog(null) };
  return (
    <article
      aria-label={position.claim}
      className={cn(
        "flex min-w-0 flex-1 flex-col rounded-xl border bg-card shadow-xs",
        chosen && "border-success/60 ring-3 ring-success/10",
      )}
    >
      <div className="grid grid-cols-1 gap-1.5 px-3.5 pt-2 pb-3">
        <div className="-mr-1.5 flex min-h-7 items-center gap-1.5">
          <span className="font-medium text-muted-foreground text-xs">{position.id}</span>
          {position.rank !== null && <Badge>{t.ranked(position.rank)}</Badge>}
          {chosen && (
            <Badge tone="success">
              <Check />
              {t.chosen}
            </Badge>
          )}
          <span className="flex-1" />
          {!readOnly && (
            <Menu>
              <MenuItem onSelect={() => setDialog("decide")}>
                <Gavel />
                {t.decide}
              </MenuItem>
              <MenuItem onSelect={() => setDialog("rank")}>
                <ArrowDown01 />
                {t.rank}
              </MenuItem>
              <MenuItem onSelect={() => setDialog("spawn")}>
                <FlaskConical />
                {t.spawn}
              </MenuItem>
            </Menu>
          )}
        </div>
        <h3 className="wrap-anywhere whitespace-pre-line font-semibold text-[15px] leading-snug">{position.claim}</h3>
        {position.reasoning && <Markdown text={position.reasoning} className="text-muted-foreground leading-normal" />}
        {position.verdict && (
          <p className="wrap-anywhere flex gap-1.5 text-muted-foreground text-xs">
            <ArrowDown01 className="mt-px size-3.5" />
            {position.verdict}
          </p>
        )}
        <Edges edges={position.links as Edge[]} />
      </div>
      <div className="grid grid-cols-1 gap-3 px-3.5 pb-3.5 empty:hidden">
        <Arguments position={position} />
      </div>
      {!readOnly && <Composer issue={issue} position={position} />}
      {dialog === "decide" && <DecideDialog issue={issue} initial={position.id} onClose={shared.onClose} />}
      {dialog === "rank" && <RankDialog {...shared} />}
      {dialog === "spawn" && <GatherDialog {...shared} />}
    </article>
  );
}
