import { keepPreviousData, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import { toastError } from "@/ui/toast";
import { api, type Init, type InitArgument, type Path, token } from "./client";

/** Nothing goes stale by time: `live.ts` says when it has. Every key starts with its route. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

type GetOptions = { enabled?: boolean; keepPrevious?: boolean };

export function useGet<P extends Path<"get">>(
  path: P,
  ...[init, options]: [...InitArgument<Init<"get", P>>, options?: GetOptions]
) {
  const { enabled, keepPrevious } = (options ?? {}) as GetOptions;
  return useQuery({
    queryKey: [path, init],
    queryFn: () => api("get", path, ...([init] as InitArgument<Init<"get", P>>)),
    enabled,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

export const useMe = () => useGet("/api/auth/status").data?.user;

/** A change. Its failure is a toast, unless the caller shows `error` `inline`, as a form does. */
export function useAction<Input = void, Output = unknown>(
  act: (input: Input) => Promise<Output>,
  { onDone, inline }: { onDone?: (output: Output, input: Input) => void; inline?: boolean } = {},
) {
  return useMutation({
    mutationFn: act,
    onSuccess: (output, input) => {
      onDone?.(output, input);
      // One's own change shows even while the event stream is down.
      if (token.get()) void queries.invalidateQueries();
    },
    onError: inline ? undefined : toastError,
  });
}
