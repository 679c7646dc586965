import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api } from "@/api/client";
import type { Round } from "./entries";

const OF_WORKLET = "/api/works/{work_id}/worklets/{worklet_id}/rounds";
const OF_CONVERSATION = "/api/conversations/{conversation}/rounds";
const PAGE = 500;

export type RoundSource = { work: string; worklet: string } | { conversation: string };

/** Opens on the last page. An event fetches only what follows, and earlier pages come when asked for. */
export function useRounds(of: RoundSource) {
  const key =
    "work" in of ? ([OF_WORKLET, of.work, of.worklet] as const) : ([OF_CONVERSATION, of.conversation] as const);
  const page = (cursor: { after?: string; before?: string }) => {
    const query = { limit: PAGE, ...cursor };
    return "work" in of
      ? api("get", OF_WORKLET, { params: { path: { work_id: of.work, worklet_id: of.worklet }, query } })
      : api("get", OF_CONVERSATION, { params: { path: of, query } });
  };

  const latest = useQuery({
    queryKey: key,
    queryFn: async ({ client, queryKey }) => {
      let rounds = client.getQueryData<Round[]>(queryKey) ?? [];
      for (;;) {
        const added = await page({ after: rounds.at(-1)?.id });
        rounds = rounds.concat(added);
        if (added.length < PAGE) return rounds;
      }
    },
    // Drop the cached rounds on leaving, so that a round which is erased meanwhile cannot reappear from the cache.
    gcTime: 0,
  });

  const opensAt = latest.data?.[0]?.id;
  const earlier = useInfiniteQuery({
    queryKey: [...key, { before: opensAt }],
    queryFn: ({ pageParam }) => page({ before: pageParam }),
    initialPageParam: opensAt,
    getNextPageParam: (last) => (last.length < PAGE ? undefined : last[0]?.id),
    enabled: false,
    gcTime: 0,
  });

  const rounds = useMemo(
    () =>
      [...(earlier.data?.pages ?? [])]
        .reverse()
        .flat()
        .concat(latest.data ?? []),
    [earlier.data, latest.data],
  );
  const hasEarlier = earlier.data ? earlier.hasNextPage : rounds.length >= PAGE;
  const fetchEarlier = () => {
    if (hasEarlier) void earlier.fetchNextPage({ cancelRefetch: false });
  };
  return { latest, earlier, rounds, opensAt, hasEarlier, fetchEarlier };
}
