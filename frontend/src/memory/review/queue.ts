import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useGet } from "@/api/queries";

export type Item = Schemas["ReviewItem"];

/** Fetches the oldest items that await review. Later ones appear as these are reviewed. */
export const useWaiting = () => useGet("/api/review/items", { params: { query: { limit: 200, context: false } } });

export const act = (item_id: string, body: Schemas["ItemAction"]) =>
  api("post", "/api/review/items/{item_id}", { params: { path: { item_id } }, body });

const versionOf = ({ id, rev, actions }: Item) => [id, rev, ...actions.map(({ name }) => name)].join();

/**
 * Tracks the person's place in the queue. It stays on the item being read, even if a teammate reviews that meanwhile.
 */
export function useQueue({ items: all, total }: Schemas["ReviewQueue"]) {
  // Reviewed items are hidden at once, so that the next key press cannot act on one again.
  const [reviewed, setReviewed] = useState<Item[]>([]);
  const [place, setPlace] = useState<{ entry?: Item; index: number }>({ index: 0 });
  const isReviewed = (entry: Item) => reviewed.some((each) => versionOf(each) === versionOf(entry));
  const reopen = (entry: Item) => setReviewed((before) => before.filter(({ id }) => id !== entry.id));
  // An item that left the queue and has come back, such as a restored proposal, must be shown again.
  const [previous, setPrevious] = useState(all);
  if (previous !== all) {
    setPrevious(all);
    all.filter((entry) => !previous.some(({ id }) => id === entry.id) && isReviewed(entry)).forEach(reopen);
  }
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
    finish: (entry: Item) => setReviewed((before) => [...before, entry]),
    reopen,
  };
}

export type Queue = ReturnType<typeof useQueue>;
