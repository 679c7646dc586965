import { Paperclip } from "lucide-react";
import { cn } from "@/lib/cn";
import { Markdown } from "@/ui/markdown";
import { Byline } from "../Byline";
import { Citation } from "../Citation";
import { type Position, STANCES } from "./issue";
import { useMessages } from "./messages";

export function Arguments({ position }: { position: Position }) {
  const t = useMessages();
  return STANCES.map(({ stance, Icon, text, tint }) => {
    const made = position.arguments.filter((argument) => argument.stance === stance);
    if (!made.length) return null;
    return (
      <div key={stance} className="grid grid-cols-1 gap-1.5">
        <p className={cn("flex items-center gap-1 font-medium text-xs", text)}>
          <Icon className="size-3" />
          {t.stances[stance]}
          <span className="font-normal text-muted-foreground tabular-nums">{made.length}</span>
        </p>
        <ul aria-label={t.stances[stance]} className="grid grid-cols-1 gap-1.5">
          {made.map((argument, index) => (
            <li key={index} className={cn("grid grid-cols-1 gap-1 rounded-r-md border-l-2 px-2.5 py-2", tint)}>
              <Markdown text={argument.text} className="leading-normal" />
              {argument.evidence.map((evidence, index) => (
                <p key={index} className="flex gap-1.5 text-muted-foreground text-xs">
                  <Paperclip className="mx-0.5 mt-0.5 size-3" />
                  <span className="wrap-anywhere line-clamp-2 min-w-0">
                    <Citation text={evidence} />
                  </span>
                </p>
              ))}
              {argument.by && <Byline by={argument.by} />}
            </li>
          ))}
        </ul>
      </div>
    );
  });
}
