import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api } from "@/api/client";
import type { Round } from "./entries";

const ROUTE = "/api/works/{work_id}/worklets/{worklet_id}/rounds";
const PAGE = 500;

/** Opens on the last page. An event fetches only what follows, and earlier pages come when asked for. */
export function useRounds(work: string, worklet: string) {
  const page = (cursor: { after?: string; before?: string }) =>
    api("get", ROUTE, { params: { path: { work_id: work, worklet_id: worklet }, query: { limit: PAGE, ...cursor } } });

  const latest = useQuery({
    queryKey: [ROUTE, work, worklet],
    queryFn: async ({ client, queryKey }) => {
      let rounds = client.getQueryData<Round[]>(queryKey) ?? [];
      for (;;) {
        const added = await page({ after: rounds.at(-1)?.id });
        rounds = rounds.concat(added);
        if (added.length < PAGE) return rounds;
      }
    },
    // Dropped on leaving, so that a round which is erased meanwhile does not come back from here.
    gcTime: 0,
  });

  const opensAt = latest.data?.[0]?.id;
  const earlier = useInfiniteQuery({
    queryKey: [ROUTE, work, worklet, { before: opensAt }],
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
