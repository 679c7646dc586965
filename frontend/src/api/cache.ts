/** The replies that the page holds, and when each is read again. */

import { type Query, QueryClient } from "@tanstack/react-query";
import { isChangedBy, type Topic } from "./topics";

/** What the event stream gives: a change, or whether it is connected. */
export type News = { topic: Topic } | { live: boolean };

/** Nothing goes stale by time: the event stream says when it has. Every key starts with its route. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

const BATCH_MS = 80;
const PATIENCE_MS = 1000;

const due = new Set<Topic>();
let refreshing = false;
let heardAt = 0;

export function hear(news: News) {
  if ("topic" in news) {
    heardAt = Date.now();
    void refresh(news.topic);
  } else if (!news.live) heardAt = 0;
}

/** The stream tells of one's own change too. If it has been silent `since` that began, everything is read again. */
export function awaitOwnChange(since: number) {
  // No topic covers every side effect, such as a person's count of commits. A view opened later reads again.
  void queries.invalidateQueries({ type: "inactive", refetchType: "none" });
  setTimeout(() => heardAt < since && refresh("reset"), PATIENCE_MS);
}

/** One refresh at a time, so that a stream of changes neither floods the server nor starves the view. */
async function refresh(topic: Topic) {
  due.add(topic);
  if (refreshing) return;
  refreshing = true;
  while (due.size) {
    await new Promise((resolve) => setTimeout(resolve, BATCH_MS));
    const topics = [...due];
    due.clear();
    const predicate = ({ queryKey }: Query) => topics.some((each) => isChangedBy(queryKey[0], each));
    // A first load is awaited rather than restarted, and its answer may be older than the change.
    const loading = queries.isFetching({ predicate: (query) => predicate(query) && query.state.data === undefined });
    if (loading) await queries.invalidateQueries({ predicate });
    await queries.invalidateQueries({ predicate });
  }
  refreshing = false;
}
