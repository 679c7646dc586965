import { useQueries } from "@tanstack/react-query";
import { useRef } from "react";
import { api, type Schemas } from "@/api/client";
import { parentOf } from "@/lib/paths";

type Item = Schemas["TreeItem"];
export type Line = { id: string; item: Item; depth: number; open: boolean; continues?: string };

const FIRST_PAGE = 500;
const LARGEST_PAGE = 5000;

/** Returns a key for an object or a folder. A folder has no layer. */
export const idOf = ({ layer, path }: { layer?: string | null; path: string }) => `${layer ?? ""}:${path}`;

async function list(path: string, layer: string, wanted: number) {
  const items: Item[] = [];
  let after: string | undefined;
  do {
    const query = { path, layer: layer || undefined, limit: Math.min(wanted, LARGEST_PAGE), after };
    const page = await api("get", "/api/metas/tree", { params: { query } });
    items.push(...page.items);
    after = page.next ?? undefined;
  } while (after && items.length < wanted);
  return { items: items.sort((a, b) => Number(b.kind === "dir") - Number(a.kind === "dir")), partial: Boolean(after) };
}

/** Returns the open folders as one flat list. If a folder has more to load, its last line names it in `continues`. */
export function useOutline(open: ReadonlySet<string>, layer: string) {
  const wanted = useRef(new Map<string, number>()).current;
  const isShown = (folder: string): boolean => !folder || (open.has(folder) && isShown(parentOf(folder)));
  const folders = ["", ...open].filter(isShown);
  // Each folder has one query for all of its pages, so a refresh replaces them together and the list does not jump.
  const results = useQueries({
    queries: folders.map((folder) => ({
      queryKey: ["/api/metas/tree", "outline", folder, layer],
      queryFn: () => list(folder, layer, wanted.get(folder) ?? FIRST_PAGE),
      structuralSharing: false,
    })),
  });
  const listing = (folder: string) => results[folders.indexOf(folder)];

  const linesOf = (folder: string, depth: number): Line[] => {
    const { items = [], partial } = listing(folder)?.data ?? {};
    return items.flatMap((item, index) => {
      const continues = partial && index === items.length - 1 ? folder : undefined;
      const line = { id: idOf(item), item, depth, open: item.kind === "dir" && open.has(item.path), continues };
      return line.open ? [line, ...linesOf(item.path, depth + 1)] : line;
    });
  };

  /**
   * Doubles the number of entries to load. Each load starts from the first entry, so doubling makes the total cost
   * linear.
   */
  const loadMore = (folder: string) => {
    const query = listing(folder);
    if (!query?.data?.partial || query.isFetching || query.error) return;
    wanted.set(folder, query.data.items.length * 2);
    void query.refetch({ cancelRefetch: false });
  };

  return { lines: linesOf("", 0), root: listing(""), loadMore };
}
