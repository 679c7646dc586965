import { useEffect, useEffectEvent } from "react";
import { useLocation } from "react-router";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { atWorklet, type Column, type Work, type Worklet } from "./board";

/** Going to an agent that waits for an answer unfolds it, and its column. */
export function useRevealed(work: Work, columns: Column[], selected?: Worklet) {
  const unfold = useAction(async ({ id, column, collapsed }: Worklet) => {
    const [body, path] = [{ collapsed: false }, { work_id: work.id, column_id: column }];
    if (columns.some((each) => each.id === column && each.collapsed)) {
      await api("patch", "/api/works/{work_id}/columns/{column_id}", { params: { path }, body });
    }
    if (collapsed) await api("patch", "/api/works/{work_id}/worklets/{worklet_id}", { ...atWorklet(work, id), body });
  });
  const reveal = useEffectEvent((_visit: string) => {
    if (selected?.state === "blocked") unfold.mutate(selected);
  });
  const { key } = useLocation();
  useEffect(() => reveal(key), [key]);
}
