import { useEffect } from "react";
import { api } from "@/api/client";

// The server forgets a viewer after two minutes.
const TOUCH_MS = 60_000;

/** Tells teammates that this person has the work open. */
export function usePresence(work: string) {
  useEffect(() => {
    const init = { params: { path: { work_id: work } }, keepalive: true };
    // Failures are ignored, because the next heartbeat makes up for a lost one.
    const touch = () => document.hidden || api("post", "/api/works/{work_id}/users/touch", init).catch(() => {});
    const leave = () => api("post", "/api/works/{work_id}/users/leave", init).catch(() => {});
    const left = new AbortController();
    const timer = setInterval(touch, TOUCH_MS);
    document.addEventListener("visibilitychange", touch, { signal: left.signal });
    addEventListener("pagehide", leave, { signal: left.signal });
    touch();
    return () => {
      clearInterval(timer);
      left.abort();
      leave();
    };
  }, [work]);
}
