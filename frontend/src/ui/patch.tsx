import { History, MessageSquarePlus } from "lucide-react";
import parse from "parse-diff";
import { Fragment, type ReactNode, useMemo } from "react";
import { cn } from "@/lib/cn";
import { defineMessages } from "@/lib/i18n";
import { Badge } from "./badges";

type Place = { file: string; number: number };
/** `before` is the line's place in the old version of the file. An added line has none. */
export type PatchLine = Place & { kind: parse.ChangeType; text: string; before?: Place };
type LineAction = { label: (line: PatchLine) => string; onOpen: (line: PatchLine) => void };

type Props = {
  patch: string;
  /** If `comment` or `why` is given, every line gets a button for it. */
  comment?: LineAction;
  why?: LineAction;
  below?: (line: PatchLine) => ReactNode;
};

const useMessages = defineMessages({
  en: {
    added: "New",
    deleted: "Deleted",
    binary: "Binary",
    renamed: (from: string) => `Renamed from ${from}`,
    mode: "Mode",
  },
  zh: { added: "新增", deleted: "已删除", binary: "二进制", renamed: (from) => `原名 ${from}`, mode: "权限" },
});

const nameOf = (file: parse.File) => (file.deleted ? file.from : file.to) ?? "";

function lineOf(file: parse.File, change: parse.Change): PatchLine {
  const number = change.type === "normal" ? change.ln2 : change.ln;
  const before =
    change.type === "add"
      ? undefined
      : { file: file.from ?? "", number: change.type === "normal" ? change.ln1 : change.ln };
  return { file: nameOf(file), number, kind: change.type, text: change.content.slice(1), before };
}

/** Finds a line in a newer patch: the nearest line of the same file that has the same text. */
export const findLine = (patch: string, line: PatchLine) =>
  parse(patch)
    .flatMap((file) => file.chunks.flatMap(({ changes }) => changes.map((change) => lineOf(file, change))))
    .filter(
      ({ file, kind, text }) => file === line.file && text === line.text && (kind === "del") === (line.kind === "del"),
    )
    .sort((a, b) => Math.abs(a.number - line.number) - Math.abs(b.number - line.number))[0];

function Labels({ file }: { file: parse.File }) {
  const [t, isKept] = [useMessages(), !file.new && !file.deleted];
  const labels = [
    file.new && t.added,
    file.deleted && t.deleted,
    isKept && file.from && file.from !== file.to && t.renamed(file.from),
    isKept && file.oldMode !== file.newMode && `${t.mode} ${file.oldMode?.slice(-3)} → ${file.newMode?.slice(-3)}`,
    // A file is binary if its content changed but the patch has no lines. e69de29 is git's id for an empty file.
    !file.chunks.length && file.index && !/e69de29/.test(file.index.join()) && t.binary,
  ];
  return labels.map(
    (label) =>
      label && (
        <Badge key={label} className="ml-1.5 h-auto whitespace-normal font-sans">
          {label}
        </Badge>
      ),
  );
}

const TINTS = { add: "bg-success/10", del: "bg-danger/10", normal: "" };
const OPEN_UP_TO_LINES = 1500;

/** Shows a unified diff. */
export function Patch({ patch, comment, why, below }: Props) {
  const files = useMemo(() => parse(patch), [patch]);
  return files.map((file) => {
    const name = nameOf(file);
    const row = (change: parse.Change, index: number) => {
      const line = lineOf(file, change);
      if (change.content.startsWith("\\")) return null;
      return (
        <Fragment key={index}>
          <div className={cn("group relative flex font-mono text-xs leading-5", TINTS[line.kind])}>
            <span className="w-10 shrink-0 select-none pr-1 text-right text-muted-foreground">{line.number}</span>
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
            {why && (
              <button
                type="button"
                aria-label={why.label(line)}
                title={why.label(line)}
                onClick={() => why.onOpen(line)}
                className="ml-auto flex h-5 w-7 shrink-0 items-center justify-center text-muted-foreground pointer-fine:opacity-0 hover:text-foreground focus-visible:opacity-100 group-hover:opacity-100"
              >
                <History className="size-3.5" />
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
          {name}
          {file.chunks.length > 0 && (
            <>
              {" "}
              <span className="text-success">+{file.additions}</span>{" "}
              <span className="text-danger">−{file.deletions}</span>
            </>
          )}
          <Labels file={file} />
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
