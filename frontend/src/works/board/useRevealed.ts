import { useEffect, useEffectEvent, useRef } from "react";
import { NavigationType, useLocation, useNavigationType, useSearchParams } from "react-router";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useIsPhone } from "@/lib/media";
import { atWork, atWorklet, type Board, type Worklet } from "./board";

/** Going to an agent that waits for an answer unfolds it and its column, and gives its terminal the keyboard. */
export function useRevealed(
  { work, columns, selected }: Pick<Board, "work" | "columns" | "selected">,
  focusTerminal: (worklet: string) => void,
) {
  const unfold = useAction(async ({ id, column, collapsed }: Worklet) => {
    const [body, path] = [{ collapsed: false }, { work_id: work.id, column_id: column }];
    if (columns.some((each) => each.id === column && each.collapsed)) {
      await api("patch", "/api/works/{work_id}/columns/{column_id}", { params: { path }, body });
    }
    if (collapsed) await api("patch", "/api/works/{work_id}/worklets/{worklet_id}", { ...atWorklet(work, id), body });
  });
  const [{ key }, navigation, [params], phone] = [useLocation(), useNavigationType(), useSearchParams(), useIsPhone()];
  const revealedAt = useRef<string>(null);

  /** A stray key could approve something, so someone who is moving through the tree or the tabs keeps the focus. */
  function cameToAnswer() {
    if (phone) return true;
    if (navigation === NavigationType.Replace || params.has("panel")) return false;
    return params.has("worklet") || document.activeElement === document.body;
  }
  const reveal = useEffectEvent((visit: string) => {
    if (revealedAt.current === visit) return;
    revealedAt.current = visit;
    if (selected?.state !== "blocked") return;
    unfold.mutate(selected);
    if (cameToAnswer()) focusTerminal(selected.id);
  });

  // Wait for fresh data, because the states that an earlier visit left in the cache may be out of date.
  const { isFetching } = useGet("/api/works/{work_id}/worklets", atWork(work));
  useEffect(() => {
    if (!isFetching) reveal(key);
  }, [key, isFetching]);
}
