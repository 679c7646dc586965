import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "@/api/client";
import type { Address } from "./meta";

/** Asks where the object is now that had this path at `rev`, or that had it last. */
export const locate = ({ layer, path }: Address, rev?: string) =>
  api("get", "/api/metas/location", { params: { query: { layer, path, rev } } });

type Options = { rev?: string; enabled?: boolean; keepPrevious?: boolean };

/** Follows an object through its moves. No answer is cached, since an outdated one could send the page in a circle. */
export const useCurrentPath = ({ layer, path }: Address, { rev, enabled = true, keepPrevious }: Options) =>
  useQuery({
    queryKey: ["/api/metas/location", layer, path, rev, enabled],
    queryFn: () => locate({ layer, path }, rev),
    select: (found) => found.path,
    enabled,
    gcTime: 0,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
