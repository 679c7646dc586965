import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { useNavigate } from "react-router";
import { Virtuoso, type VirtuosoHandle } from "react-virtuoso";
import { links } from "@/lib/links";
import { parentOf, prefixes } from "@/lib/paths";
import { ErrorNote, Loading } from "@/ui/feedback";
import { useMessages } from "../messages";
import { TreeLine } from "./TreeLine";
import { idOf, type Line, useOutline } from "./useOutline";

export type Place = { layer?: string; path: string };

const LINES_AHEAD = 100;
const LINES_A_PAGE = 20;

export function TopicTree({ at, layer }: { at: Place; layer: string }) {
  const [t, navigate, prefix] = [useMessages(), useNavigate(), useId()];
  const [list, scroller] = [useRef<VirtuosoHandle>(null), useRef<HTMLElement>(null)];
  const [open, setOpen] = useState<ReadonlySet<string>>(new Set());
  // This is a ref and not state, or scrolling would lay out every line of the tree again at each frame.
  const drawn = useRef({ startIndex: 0, endIndex: -1 });
  const [isDrawn, setIsDrawn] = useState(false);
  const [activeIsDrawn, setActiveIsDrawn] = useState(false);
  const [activeId, setActiveId] = useState("");
  const [revealed, setRevealed] = useState("");
  const { lines, root, loadMore } = useOutline(open, layer);
  const indexOf = (id: string) => lines.findIndex((line) => line.id === id);
  const [selected, active] = [idOf(at), Math.max(indexOf(activeId), 0)];

  useEffect(() => {
    setOpen((open) => new Set([...open, ...prefixes(at.layer ? parentOf(at.path) : at.path)]));
    setRevealed("");
  }, [at.layer, at.path]);

  // Folders load one by one, and the open object may be on a later page of any of them.
  useEffect(() => {
    if (revealed === selected || (layer && at.layer && layer !== at.layer)) return;
    const index = indexOf(selected);
    if (index < 0) {
      const missing = prefixes(at.path).find((path) => path === at.path || indexOf(idOf({ path })) < 0);
      if (missing) loadMore(parentOf(missing));
    } else if (isDrawn) {
      // Wait a frame, because the list measures its new height one frame after it gets new lines.
      requestAnimationFrame(() => list.current?.scrollIntoView({ index, align: "center" }));
      setActiveId(selected);
      setRevealed(selected);
    }
  });

  const followScroll = () => {
    const { startIndex, endIndex } = drawn.current;
    setIsDrawn(endIndex >= 0);
    setActiveIsDrawn(startIndex <= active && active <= endIndex);
    for (const { continues } of lines.slice(startIndex, endIndex + LINES_AHEAD)) {
      if (continues !== undefined) loadMore(continues);
    }
  };
  useEffect(followScroll);

  const linkTo = ({ item }: Line) => (item.layer ? links.meta(item.layer, item.path) : links.folder(item.path, layer));
  const toggle = ({ item }: Line) => {
    const next = new Set(open);
    if (!next.delete(item.path)) next.add(item.path);
    setOpen(next);
  };
  const pick = (line: Line) => {
    setActiveId(line.id);
    if (line.item.kind === "dir" && (!line.open || line.id === selected)) toggle(line);
  };
  const moveTo = (wanted: number) => {
    const index = Math.max(0, Math.min(wanted, lines.length - 1));
    setActiveId(lines[index]?.id ?? "");
    list.current?.scrollIntoView({ index });
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const line = lines[active];
    if (!line || event.altKey || event.ctrlKey || event.metaKey) return;
    const parent = idOf({ path: parentOf(line.item.path) });
    const action = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      PageDown: () => moveTo(active + LINES_A_PAGE),
      PageUp: () => moveTo(active - LINES_A_PAGE),
      Home: () => moveTo(0),
      End: () => moveTo(lines.length),
      ArrowRight: () => (line.open ? moveTo(active + 1) : line.item.kind === "dir" && toggle(line)),
      ArrowLeft: () => (line.open ? toggle(line) : line.depth > 0 && moveTo(indexOf(parent))),
      Enter: () => navigate(linkTo(line)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };

  if (!root?.data)
    return root?.error ? <ErrorNote error={root.error} onRetry={root.refetch} className="m-2" /> : <Loading />;
  if (!lines.length) return <p className="p-4 text-muted-foreground">{t.noTopics}</p>;
  return (
    <Virtuoso
      ref={list}
      scrollerRef={(element) => {
        scroller.current = element as HTMLElement | null;
      }}
      role="tree"
      aria-label={t.topics}
      aria-activedescendant={activeIsDrawn ? prefix + active : undefined}
      onKeyDown={onKeyDown}
      className="group my-1.5 flex-1 outline-none!"
      data={lines}
      increaseViewportBy={200}
      rangeChanged={(range) => {
        drawn.current = range;
        followScroll();
      }}
      computeItemKey={(_, line) => line.id}
      itemContent={(index, line) => (
        <TreeLine
          line={line}
          id={prefix + index}
          to={linkTo(line)}
          selected={line.id === selected}
          active={index === active}
          onToggle={() => toggle(line)}
          onPick={() => {
            pick(line);
            scroller.current?.focus({ preventScroll: true });
          }}
        />
      )}
    />
  );
}
