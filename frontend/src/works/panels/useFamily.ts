import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";

type Node = Schemas["WorkNode"];

const flatten = (nodes: Node[] = []): Node[] => nodes.flatMap((node) => [node, ...flatten(node.children)]);

/** From the whole forest, since a child may wait on a work in another tree. */
export function useFamily(work: string) {
  const forest = useGet("/api/works");
  const byId = useMemo(() => new Map(flatten(forest.data).map((node) => [node.id, node])), [forest.data]);
  return {
    forest,
    children: byId.get(work)?.children ?? [],
    goalOf: (id: string) => byId.get(id)?.goal ?? id,
  };
}
