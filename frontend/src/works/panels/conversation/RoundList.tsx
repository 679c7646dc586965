import { ArrowDown } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { Virtuoso, type VirtuosoHandle } from "react-virtuoso";
import { Button } from "@/ui/button";
import { useToggled } from "../useToggled";
import { EntryRow } from "./EntryRow";
import { indexOfRound, type Receipt, type Round, receiptsByEntry, toEntries } from "./entries";
import { useMessages } from "./messages";
import { type Excerpt, RowState } from "./rowState";
import { SaveDialog } from "./SaveDialog";

// Rows are numbered from the one that was fetched first, so that earlier pages leave the view where it is.
const NUMBER_AT_OPENING = 100_000_000;
const END = { index: "LAST", align: "end" } as const;
const PAST_ANY_END = 1e9;

type Props = {
  rounds: Round[];
  opensAt: string;
  target: string;
  receipts?: Receipt[];
  outsideWork?: boolean;
  onStartReached?: () => void;
};

export function RoundList({ rounds, opensAt, target, receipts, outsideWork, onStartReached }: Props) {
  const t = useMessages();
  const list = useRef<VirtuosoHandle>(null);
  const [atEnd, setAtEnd] = useState(true);
  const [toggled, toggle] = useToggled();
  const [excerpt, save] = useState<Excerpt>();

  const entries = useMemo(() => toEntries(rounds, outsideWork), [rounds, outsideWork]);
  const earlier = useMemo(() => entries.filter(({ round }) => +round.id <= +opensAt).length, [entries, opensAt]);
  const targetIndex = useMemo(() => indexOfRound(entries, target), [entries, target]);
  const told = useMemo(() => receiptsByEntry(entries, receipts ?? []), [entries, receipts]);
  const first = NUMBER_AT_OPENING - earlier;

  // A row grows when its Markdown is rendered, so pin the list to its end until the reader takes over.
  const pinned = useRef(targetIndex < 0);
  const unpin = () => {
    pinned.current = false;
  };
  // Scroll by pixels and not to a row, because a row's position is only an estimate until it has been drawn.
  const stayAtEnd = () => {
    if (pinned.current) list.current?.scrollTo({ top: PAST_ANY_END });
  };
  const goToEnd = () => {
    pinned.current = true;
    stayAtEnd();
  };

  // While it follows output, Virtuoso jumps to the end when any row grows, even a fold that the reader has just opened.
  const [roundsAtToggle, setRoundsAtToggle] = useState<Round[]>();
  const toggleInPlace = (fold: string) => {
    unpin();
    setRoundsAtToggle(rounds);
    toggle(fold);
  };

  return (
    <RowState value={{ target, toggled, toggle: toggleInPlace, save }}>
      <div className="relative min-h-0 flex-1">
        <Virtuoso
          ref={list}
          role="region"
          aria-label={t.rounds}
          data={entries}
          firstItemIndex={first}
          initialTopMostItemIndex={targetIndex < 0 ? END : { index: targetIndex, align: "start" }}
          computeItemKey={(_, entry) => entry.round.id}
          defaultItemHeight={64}
          increaseViewportBy={300}
          startReached={onStartReached}
          followOutput={atEnd && rounds !== roundsAtToggle}
          atBottomThreshold={48}
          atBottomStateChange={setAtEnd}
          totalListHeightChanged={() => requestAnimationFrame(stayAtEnd)}
          isScrolling={stayAtEnd}
          onWheel={unpin}
          onPointerDown={unpin}
          onKeyDown={unpin}
          itemContent={(number, entry) => (
            <EntryRow
              entry={entry}
              told={told.get(entry)}
              isTarget={number - first === targetIndex}
              beginsSubagent={Boolean(
                entry.round.subagent && entry.round.subagent !== entries[number - first - 1]?.round.subagent,
              )}
            />
          )}
        />
        {!atEnd && (
          <Button size="sm" onClick={goToEnd} className="absolute right-4 bottom-3 rounded-full shadow-md">
            <ArrowDown />
            {t.latest}
          </Button>
        )}
      </div>
      {excerpt && <SaveDialog excerpt={excerpt} onClose={() => save(undefined)} />}
    </RowState>
  );
}
