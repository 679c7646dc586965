import { useMemo } from "react";
import { useGet } from "@/api/queries";
import { outline } from "@/lib/outline";

/** Finds a work's relatives in the list of all works, because a child may wait on a work in another tree. */
export function useFamily(work: string) {
  const forest = useGet("/api/works");
  const byId = useMemo(() => new Map(outline(forest.data ?? []).map(({ work }) => [work.id, work])), [forest.data]);
  return {
    forest,
    children: byId.get(work)?.children ?? [],
    goalOf: (id: string) => byId.get(id)?.goal ?? id,
    isDropped: (id: string) => byId.get(id)?.outcome === "dropped",
  };
}
