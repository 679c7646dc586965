import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState } from "react";
import { hear, type News } from "./cache";
import { authorization, noticeIfRevoked } from "./client";
import { useToken } from "./session";

const RETRY_MS = 1500;

/** Reads the server's event stream. It uses `fetch`, because an EventSource cannot send a token. */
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
      // Ignore the error, because the loop reconnects whatever ended the stream.
    }
    if (!signal.aborted) tell({ live: false });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Refreshes queries as the server reports changes. Returns false while the connection is lost. */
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
    // A browser opens at most six connections to a host, so the tab that holds this lock listens for all tabs. Plain
    // HTTP has no locks, so there each tab listens for itself.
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
