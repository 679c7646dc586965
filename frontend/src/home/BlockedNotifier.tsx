import { useEffect, useEffectEvent, useRef } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useMessages } from "./messages";
import { notify } from "./notifications";

type Worklet = Schemas["OpenWorklet"];

/** Sends a notification when an agent becomes blocked, and shows the number of blocked agents in the tab's title. */
export function BlockedNotifier() {
  const [t, navigate] = [useMessages(), useNavigate()];
  const blocked = useGet("/api/attention").data?.blocked;
  const told = useRef<Map<string, Notification | undefined>>(null);

  const tell = useEffectEvent(({ id, work, goal, scheme }: Worklet) => {
    if (document.hasFocus() && location.pathname === links.work(work)) return;
    // The tag makes the browser show a single notification, even if several tabs send it.
    return notify(t.needsYou(scheme), { body: goal, tag: id }, () => navigate(links.work(work, { worklet: id })));
  });

  useEffect(() => {
    if (!blocked) return;
    const before = told.current;
    told.current = new Map(
      blocked.map((each) => [each.id, !before || before.has(each.id) ? before?.get(each.id) : tell(each)]),
    );
    for (const [id, notification] of before ?? []) if (!told.current.has(id)) notification?.close();
  }, [blocked]);

  useCountInTitle(blocked?.length ?? 0);
  return null;
}

function useCountInTitle(count: number) {
  useEffect(() => {
    if (!count) return;
    const plain = document.title;
    document.title = `(${count}) ${plain}`;
    return () => {
      document.title = plain;
    };
  }, [count]);
}
