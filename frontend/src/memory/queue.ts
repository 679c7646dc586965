import { useState } from "react";
import { useGet } from "@/api/queries";

/** The oldest that wait. More come up as these are reviewed. */
export const useWaiting = () => useGet("/api/review", { params: { query: { limit: 200 } } });

export const useChanges = () => useGet("/api/review/items", { params: { query: { memories: false } } });

type Entry = { id: string; rev: string };

/** A place in a queue. It stays on what the person is reading, even if a teammate deals with that meanwhile. */
export function useQueue<T extends Entry>(all: T[], total: number) {
  // Left out at once, so that the next key does not reach what has just been dealt with.
  const [reviewed, setReviewed] = useState<T[]>([]);
  const [place, setPlace] = useState<{ entry?: T; index: number }>({ index: 0 });
  const isReviewed = (entry: T) => reviewed.some(({ id, rev }) => id === entry.id && rev === entry.rev);
  const entries = all.filter((entry) => !isReviewed(entry));
  const within = (index: number) => Math.max(0, Math.min(index, entries.length - 1));
  const held = entries.findIndex(({ id }) => id === place.entry?.id);
  const index = held < 0 ? within(place.index) : held;
  const isTaken = held < 0 && place.entry !== undefined && !isReviewed(place.entry);
  const current = isTaken ? place.entry : entries[index];
  if (current !== place.entry || index !== place.index) setPlace({ entry: current, index });
  return {
    entries,
    index,
    current,
    isTaken,
    done: reviewed.length,
    left: total - (all.length - entries.length),
    goTo: (to: number) => setPlace({ entry: entries[within(to)], index: within(to) }),
    finish: (entry: T) => setReviewed((before) => [...before, entry]),
    reopen: (entry: T) => setReviewed((before) => before.filter(({ id }) => id !== entry.id)),
  };
}

export type Queue<T extends Entry> = ReturnType<typeof useQueue<T>>;
