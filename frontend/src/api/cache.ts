/** This module caches the server's replies, and decides when each is fetched again. */

import { type Query, QueryClient } from "@tanstack/react-query";
import { isChangedBy, type Topic } from "./topics";

/** The event stream reports either that a topic has changed, or whether the stream is connected. */
export type News = { topic: Topic } | { live: boolean };

/** Cached replies never expire by time, because the event stream invalidates them. Every key starts with its route. */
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

/**
 * Waits for the event stream to report a change that this page made. If the stream has been silent since the time
 * `since`, everything is fetched again.
 */
export function awaitOwnChange(since: number) {
  // No topic covers every side effect, such as a person's count of commits, so mark the unused queries as stale.
  void queries.invalidateQueries({ type: "inactive", refetchType: "none" });
  setTimeout(() => heardAt < since && refresh("reset"), PATIENCE_MS);
}

/**
 * Refetches a topic's queries. Only one refresh runs at a time, so that a burst of changes neither floods the server
 * nor keeps restarting the view's requests.
 */
async function refresh(topic: Topic) {
  due.add(topic);
  if (refreshing) return;
  refreshing = true;
  while (due.size) {
    await new Promise((resolve) => setTimeout(resolve, BATCH_MS));
    const topics = [...due];
    due.clear();
    const predicate = ({ queryKey }: Query) => topics.some((each) => isChangedBy(queryKey[0], each));
    // Invalidating does not restart a first load, whose answer may predate the change. Wait for it, then fetch again.
    const loading = queries.isFetching({ predicate: (query) => predicate(query) && query.state.data === undefined });
    if (loading) await queries.invalidateQueries({ predicate });
    await queries.invalidateQueries({ predicate });
  }
  refreshing = false;
}
