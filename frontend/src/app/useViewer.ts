import { useLayoutEffect, useState } from "react";
import { queries } from "@/api/cache";
import { session } from "@/api/session";

/** Whose views may be shown. They outlast a sign-in that ends, until someone else signs in. */
export function useViewer() {
  const { user, token } = session.use() ?? {};
  const [viewer, setViewer] = useState(token ? user : undefined);
  const next = token || user === viewer ? user : undefined;
  useLayoutEffect(() => {
    if (next === viewer) return;
    // Between two people's views: the next must not see this one's memories.
    queries.removeQueries();
    setViewer(next);
  }, [next, viewer]);
  return next === viewer ? viewer : undefined;
}
