import { useLayoutEffect, useState } from "react";
import { queries } from "@/api/cache";
import { session } from "@/api/session";

/** Tracks the user whose views are shown. The views remain after a sign-in ends, until someone else signs in. */
export function useViewer() {
  const { user, token } = session.use() ?? {};
  const [viewer, setViewer] = useState(token ? user : undefined);
  const next = token || user === viewer ? user : undefined;
  useLayoutEffect(() => {
    if (next === viewer) return;
    // The user has changed. Clear the cache, so that the next user cannot see this one's memories.
    queries.removeQueries();
    setViewer(next);
  }, [next, viewer]);
  return next === viewer ? viewer : undefined;
}
