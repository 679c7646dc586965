import type { Query } from "@tanstack/react-query";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState } from "react";
import { authorization, type Schemas, signOutIfRevoked } from "./client";
import { queries } from "./queries";

type Topic = Schemas["Change"]["topic"];
type News = { topic: Topic } | { live: boolean };

/** The routes whose replies a topic may have changed. */
const ROUTES: Record<Topic, RegExp> = {
  reset: /^\//,
  metas: /^\/api\/(metas|why|attention|search|projects|works\/\{work_id\}\/recall)/,
  works: /^\/api\/(attention|worklets|works$|works\/\{work_id\}(\/(columns|users|manager|diff|recall))?$)/,
  worklets: /^\/api\/(attention|worklets|works\/\{work_id\}\/(worklets(\/\{worklet_id\}(\/screen)?)?|diff)$)/,
  inbox: /^\/api\/(attention|metas\/managed|works\/\{work_id\}\/inbox)/,
  trace: /^\/api\/works\/.*\/(rounds|trace|receipts|diff)$/,
  memories: /^\/(v1|api\/(attention|memories|review|search|works\/\{work_id\}\/(notes|recall)))/,
  users: /^\/api\/(users|auth)/,
  system: /^\/api\/(system|projects)/,
};
const BATCH_MS = 80;
const RETRY_MS = 1500;

const due = new Set<Topic>();
let refreshing = false;

/** One refresh at a time, so that a stream of changes neither floods the server nor starves the view. */
async function refresh(topic: Topic) {
  due.add(topic);
  if (refreshing) return;
  refreshing = true;
  while (due.size) {
    await new Promise((resolve) => setTimeout(resolve, BATCH_MS));
    const routes = [...due].map((each) => ROUTES[each]);
    due.clear();
    const predicate = ({ queryKey }: Query) => routes.some((route) => route?.test(String(queryKey[0])));
    // A first load is awaited rather than restarted, and its answer may be older than the change.
    const loading = queries.isFetching({ predicate: (query) => predicate(query) && query.state.data === undefined });
    if (loading) await queries.invalidateQueries({ predicate });
    await queries.invalidateQueries({ predicate });
  }
  refreshing = false;
}

/** By `fetch`, since an EventSource cannot send a token. */
async function follow(signal: AbortSignal, tell: (news: News) => void) {
  let lastId = "";
  while (!signal.aborted) {
    try {
      const headers = { ...authorization(), ...(lastId && { "Last-Event-ID": lastId }) };
      const response = await fetch("/api/events", { headers, signal });
      if (response.status === 401) await signOutIfRevoked();
      if (!response.ok || !response.body) throw new Error(response.statusText);
      tell({ live: true });
      const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      const reader = events.getReader();
      for (let event = await reader.read(); !event.done; event = await reader.read()) {
        lastId = event.value.id ?? lastId;
        tell({ topic: JSON.parse(event.value.data).topic });
      }
    } catch {
      // However the stream ended, the answer is to connect again.
    }
    if (!signal.aborted) tell({ live: false });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Keeps every query current. False while the connection is lost. */
export function useLiveChanges() {
  const [live, setLive] = useState(true);
  useEffect(() => {
    const stop = new AbortController();
    const tabs = new BroadcastChannel("memory.talk:changes");
    const hear = (news: News) => ("live" in news ? setLive(news.live) : void refresh(news.topic));
    tabs.onmessage = (message) => hear(message.data);
    const lead = () =>
      follow(stop.signal, (news) => {
        hear(news);
        tabs.postMessage(news);
      });
    // A browser opens six connections to a host at most, so one tab listens for all. Plain HTTP has no locks.
    if (navigator.locks) navigator.locks.request(tabs.name, { signal: stop.signal }, lead).catch(() => {});
    else void lead();
    return () => {
      stop.abort();
      tabs.close();
    };
  }, []);
  return live;
}
