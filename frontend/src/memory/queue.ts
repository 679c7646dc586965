import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";

/** The oldest that wait. More come up as these are reviewed. */
export const useWaiting = () => useGet("/api/review", { params: { query: { limit: 200 } } });

/** A place in the queue. It stays on its memory while others come and go, and passes to the next when that one goes. */
export function useQueue(page: Schemas["MemoryPage"]) {
  // Left out at once, so that the next key does not reach a memory that has just been dealt with.
  const [reviewed, setReviewed] = useState<Schemas["Memory"][]>([]);
  const [place, setPlace] = useState({ id: "", index: 0 });
  const memories = page.memories.filter(
    (memory) => !reviewed.some((each) => each.id === memory.id && each.updated_at === memory.updated_at),
  );
  const within = (index: number) => Math.max(0, Math.min(index, memories.length - 1));
  const held = memories.findIndex((memory) => memory.id === place.id);
  const index = held < 0 ? within(place.index) : held;
  return {
    memories,
    index,
    current: memories[index],
    done: reviewed.length,
    left: page.total - (page.memories.length - memories.length),
    goTo: (to: number) => setPlace({ id: memories[within(to)]?.id ?? "", index: within(to) }),
    finish: (memory: Schemas["Memory"]) => setReviewed((before) => [...before, memory]),
  };
}

export type Queue = ReturnType<typeof useQueue>;

export const useChanges = () => useGet("/api/review/items", { params: { query: { memories: false } } });
