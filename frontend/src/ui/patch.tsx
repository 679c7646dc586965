import { MessageSquarePlus } from "lucide-react";
import parse from "parse-diff";
import { Fragment, type ReactNode, useMemo } from "react";
import { cn } from "@/lib/cn";

export type PatchLine = { file: string; number: number; kind: parse.ChangeType; text: string };

type Props = {
  patch: string;
  /** Gives each line a button. */
  comment?: { label: (line: PatchLine) => string; onOpen: (line: PatchLine) => void };
  below?: (line: PatchLine) => ReactNode;
};

const TINTS = { add: "bg-success/10", del: "bg-danger/10", normal: "" };
const OPEN_UP_TO_LINES = 1500;

/** A unified diff. */
export function Patch({ patch, comment, below }: Props) {
  const files = useMemo(() => parse(patch), [patch]);
  return files.map((file) => {
    const name = (file.deleted ? file.from : file.to) ?? "";
    const row = (change: parse.Change, index: number) => {
      const number = change.type === "normal" ? change.ln2 : change.ln;
      const line = { file: name, number, kind: change.type, text: change.content.slice(1) };
      if (change.content.startsWith("\\")) return null;
      return (
        <Fragment key={index}>
          <div className={cn("group relative flex font-mono text-xs leading-5", TINTS[line.kind])}>
            <span className="w-10 shrink-0 select-none pr-1 text-right text-muted-foreground">{number}</span>
            <span className="w-4 shrink-0 select-none text-center">{change.content[0]}</span>
            <span className="wrap-anywhere min-w-0 whitespace-pre-wrap pr-2">{line.text}</span>
            {comment && (
              <button
                type="button"
                aria-label={comment.label(line)}
                onClick={() => comment.onOpen(line)}
                className="absolute top-0 left-0 flex h-5 w-10 items-center pl-0.5 pointer-fine:opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
              >
                <MessageSquarePlus className="rounded p-0.5 text-muted-foreground pointer-fine:bg-primary pointer-fine:text-primary-foreground" />
              </button>
            )}
          </div>
          {below?.(line)}
        </Fragment>
      );
    };
    return (
      <details
        key={name}
        open={file.additions + file.deletions < OPEN_UP_TO_LINES}
        className="shrink-0 overflow-hidden rounded-lg border"
      >
        <summary className="wrap-anywhere bg-muted px-3 py-1.5 font-mono text-xs">
          {name} <span className="text-success">+{file.additions}</span>{" "}
          <span className="text-danger">−{file.deletions}</span>
        </summary>
        {file.chunks.map((chunk) => (
          <div key={chunk.content} className="border-t">
            {chunk.changes.map(row)}
          </div>
        ))}
      </details>
    );
  });
}
