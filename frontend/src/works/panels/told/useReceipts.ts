import { useInfiniteQuery } from "@tanstack/react-query";
import { api } from "@/api/client";

const OF_WORK = "/api/works/{work_id}/receipts";
const OF_CONVERSATION = "/api/conversations/{conversation}/receipts";

/** Fetches the receipts of what agents were given, newest first, in pages of `limit`. */
export function useReceipts(of: { work: string } | { conversation: string }, limit: number) {
  return useInfiniteQuery({
    queryKey: "work" in of ? [OF_WORK, of.work, limit] : [OF_CONVERSATION, of.conversation, limit],
    queryFn: ({ pageParam: before }) =>
      "work" in of
        ? api("get", OF_WORK, { params: { path: { work_id: of.work }, query: { limit, before } } })
        : api("get", OF_CONVERSATION, { params: { path: of, query: { limit, before } } }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => (page.length < limit ? undefined : page.at(-1)?.id),
    select: ({ pages }) => pages.flat(),
  });
}
