import { type ReactNode, useEffect, useRef } from "react";
import { useLocation } from "react-router";
import { bestMatch, wordsIn } from "@/lib/bestMatch";
import { passageIn } from "@/lib/links";

const READER_INPUT = ["wheel", "pointerdown", "keydown"];

/** Highlights the passage or heading that the URL quotes, and scrolls to it. */
export function ShowMatch({ children }: { children: ReactNode }) {
  const content = useRef<HTMLDivElement>(null);
  const { hash, key } = useLocation();

  // The `key` makes it scroll again when the same link is followed again.
  useEffect(() => {
    const [root, passage] = [content.current, passageIn(hash)];
    if (!root || !passage) return;
    // Markdown is rendered late and replaces the text, so the passage must be found again. Once the reader has acted,
    // update only the highlight, and do not scroll.
    const reader = new AbortController();
    for (const type of READER_INPUT) addEventListener(type, () => reader.abort(), { signal: reader.signal });
    const show = () => {
      const range = rangeOf(passage, root);
      if (!range) return;
      CSS.highlights?.set("match", new Highlight(range));
      if (!reader.signal.aborted) scrollToRange(range, root);
    };
    const observer = new MutationObserver(show);
    observer.observe(root, { childList: true, subtree: true });
    show();
    return () => {
      reader.abort();
      observer.disconnect();
      CSS.highlights?.delete("match");
    };
  }, [hash, key]);

  return (
    <div ref={content} className="contents">
      {children}
    </div>
  );
}

function rangeOf(passage: string, root: Element) {
  const wanted = wordsIn(passage);
  // A heading's words may also occur earlier, in a table of contents or in a sentence.
  const spelling = (text: string) => String(wordsIn(text).map(({ word }) => word));
  const heading = [...root.querySelectorAll("h1, h2, h3, h4, h5, h6")].find(
    (each) => spelling(each.textContent) === spelling(passage),
  );
  const run = bestMatch(wordsUnder(heading ?? root), wanted);
  const [first, last] = [run[0], run.at(-1)];
  if (!first || !last) return undefined;
  const range = new Range();
  range.setStart(first.node, first.start);
  range.setEnd(last.node, last.end);
  return range;
}

function wordsUnder(root: Element) {
  const [walker, nodes] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), [] as Node[]];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes.flatMap((node) => wordsIn(node.textContent ?? "").map((word) => ({ ...word, node })));
}

/** `scrollIntoView` would not do, because a plain text of any length is a single element. */
function scrollToRange(range: Range, root: Element) {
  let scroller = root.parentElement;
  while (scroller && getComputedStyle(scroller).overflowY !== "auto") scroller = scroller.parentElement;
  if (!scroller) return;
  const { top, height } = scroller.getBoundingClientRect();
  scroller.scrollTop += range.getBoundingClientRect().top - top - height / 3;
}
