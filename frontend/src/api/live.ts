import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState } from "react";
import { hear, type News } from "./cache";
import { authorization, noticeIfRevoked } from "./client";
import { useToken } from "./session";

const RETRY_MS = 1500;

/** By `fetch`, since an EventSource cannot send a token. */
async function follow(signal: AbortSignal, tell: (news: News) => void) {
  let lastId = "";
  while (!signal.aborted) {
    try {
      const headers = { ...authorization(), ...(lastId && { "Last-Event-ID": lastId }) };
      const response = await fetch("/api/events", { headers, signal });
      if (response.status === 401) await noticeIfRevoked();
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
  const token = useToken();
  const [live, setLive] = useState(true);
  useEffect(() => {
    if (!token) return;
    const stop = new AbortController();
    const tabs = new BroadcastChannel("memory.talk:changes");
    const take = (news: News) => {
      if ("live" in news) setLive(news.live);
      hear(news);
    };
    tabs.onmessage = (message) => take(message.data);
    const lead = () =>
      follow(stop.signal, (news) => {
        take(news);
        tabs.postMessage(news);
      });
    // A browser opens six connections to a host at most, so one tab listens for all. Plain HTTP has no locks.
    if (navigator.locks) navigator.locks.request(tabs.name, { signal: stop.signal }, lead).catch(() => {});
    else void lead();
    return () => {
      stop.abort();
      tabs.close();
      setLive(true);
    };
  }, [token]);
  return live;
}
