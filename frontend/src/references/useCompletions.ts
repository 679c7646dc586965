import { useGet } from "@/api/queries";
import { useDebounced } from "@/lib/useDebounced";

/** A completion is an object or a folder. A folder has no layer. */
export type Completion = { path: string; layer?: string | null };

const MOST = 8;

/** Returns the entries of the folder typed so far. For a bare title, search results from other folders follow them. */
export function useCompletions(typed: string, layer: string | undefined, enabled: boolean): Completion[] {
  const cut = typed.lastIndexOf("/") + 1;
  const [folder, start] = [typed.slice(0, cut), typed.slice(cut).toLowerCase()];
  const q = useDebounced(folder ? "" : typed.trim());
  const tree = useGet("/api/metas/tree", { params: { query: { path: folder, layer } } }, { enabled });
  const search = useGet(
    "/api/search",
    { params: { query: { q, layer, limit: MOST, mode: "keyword" } } },
    { enabled: enabled && Boolean(layer && q) },
  );
  const here = (tree.data?.items ?? []).filter(
    (item) => (layer || item.kind === "dir") && item.path.slice(cut).toLowerCase().includes(start),
  );
  const elsewhere = (search.data?.hits ?? [])
    .filter((hit) => !here.some((item) => item.path === hit.id))
    .map((hit) => ({ path: hit.id, layer }));
  return [...here, ...elsewhere].filter((each) => each.path !== typed || (layer && !each.layer)).slice(0, MOST);
}
