import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { useMatch, useNavigate } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { type Line, type Node, outline, stateOf } from "@/lib/outline";
import { stored } from "@/lib/stored";
import { useMessages } from "./messages";
import { WorkLine } from "./WorkLine";

const collapsed = stored<string[]>("collapsed works", []);

function fold({ work, expanded }: Line) {
  const others = collapsed.get().filter((id) => id !== work.id);
  collapsed.set(expanded ? [...others, work.id] : others);
}

/** Shows the tree of works as a single tab stop. Arrows move and fold, Enter opens a work, and `+` adds a child. */
export function WorkLines({ forest, onAdd }: { forest: Node[]; onAdd: (parent: string) => void }) {
  const [t, navigate, open] = [useMessages(), useNavigate(), useMatch("/works/:id")?.params.id];
  const worklets = useGet("/api/worklets").data ?? [];
  const unread = new Map(useGet("/api/attention").data?.inboxes.map((inbox) => [inbox.work, inbox.count]));
  const lines = outline(forest, collapsed.use());
  const tree = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState<string>();
  const placeOf = (id?: string | null) => lines.findIndex(({ work }) => work.id === id);
  const tabStop = Math.max(placeOf(focused ?? open), 0);

  const reveal = useEffectEvent((id?: string) => {
    const works = new Map(outline(forest).map(({ work }) => [work.id, work]));
    const above = (each?: string | null): string[] => (each ? [each, ...above(works.get(each)?.parent)] : []);
    const ancestors = above(id).slice(1);
    collapsed.set(collapsed.get().filter((each) => !ancestors.includes(each)));
    tree.current?.children[placeOf(id)]?.scrollIntoView({ block: "nearest" });
  });
  // A work that was just made is opened before the tree has it.
  const known = lines.some((line) => open && line.standsFor.includes(open));
  useEffect(() => reveal(known ? open : undefined), [open, known]);

  function press(event: KeyboardEvent, line: Line, at: number) {
    const focus = (place: number) => (tree.current?.children[place] as HTMLElement | undefined)?.focus();
    const action = {
      ArrowDown: () => focus(at + 1),
      ArrowUp: () => focus(at - 1),
      Home: () => focus(0),
      End: () => focus(lines.length - 1),
      ArrowRight: () => (line.expanded === false ? fold(line) : line.expanded && focus(at + 1)),
      ArrowLeft: () => (line.expanded ? fold(line) : focus(placeOf(line.work.parent))),
      Enter: () => navigate(links.work(line.work.id)),
      "+": () => line.work.status === "running" && onAdd(line.work.id),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  return (
    <div ref={tree} role="tree" aria-label={t.works} className="grid grid-cols-1 gap-px">
      {lines.map((line, at) => (
        <WorkLine
          key={line.work.id}
          line={line}
          state={stateOf(line.standsFor, worklets)}
          unread={line.standsFor.reduce((sum, id) => sum + (unread.get(id) ?? 0), 0)}
          aria-selected={line.work.id === open}
          tabIndex={at === tabStop ? 0 : -1}
          onFocus={() => setFocused(line.work.id)}
          onKeyDown={(event) => press(event, line, at)}
          onFold={() => fold(line)}
          onAdd={() => onAdd(line.work.id)}
        />
      ))}
    </div>
  );
}
