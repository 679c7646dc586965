import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { toastError } from "@/ui/toast";
import { awaitOwnChange } from "./cache";
import { api, type Init, type InitArgument, type Path } from "./client";
import type { LiveRoute } from "./topics";

type GetOptions = {
  enabled?: boolean;
  keepPrevious?: boolean /** For what changes with no event, such as output. */;
  everyMs?: number;
};

export function useGet<P extends Path<"get"> & LiveRoute>(
  path: P,
  ...[init, options]: [...InitArgument<Init<"get", P>>, options?: GetOptions]
) {
  const { enabled, keepPrevious, everyMs } = (options ?? {}) as GetOptions;
  return useQuery({
    queryKey: [path, init],
    queryFn: () => api("get", path, ...([init] as InitArgument<Init<"get", P>>)),
    enabled,
    refetchInterval: everyMs,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

export const useMe = () => useGet("/api/auth/status").data?.user;

/**
 * Wraps a request that changes something. An error appears as a toast, unless `inline` is set because the caller shows
 * it, as a form does.
 */
export function useAction<Input = void, Output = unknown>(
  act: (input: Input) => Promise<Output>,
  { onDone, inline }: { onDone?: (output: Output, input: Input) => void; inline?: boolean } = {},
) {
  return useMutation({
    mutationFn: act,
    onMutate: () => Date.now(),
    onSuccess: (output, input, began) => {
      onDone?.(output, input);
      awaitOwnChange(began);
    },
    onError: inline ? undefined : toastError,
  });
}
