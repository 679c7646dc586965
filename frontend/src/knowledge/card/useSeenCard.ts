import { useRef } from "react";
import { Refusal } from "@/api/client";
import { readMeta } from "../meta";

/**
 * Sends a decision with the revision that its card had when the dialog opened. The server refuses it if the card has
 * changed since, and quotes the new text. The person has then seen that, so their next try goes through.
 */
export function useSeenCard(rev?: string) {
  const seen = useRef(rev);
  seen.current ??= rev;
  return async <T>(path: string | undefined, send: (baseRev?: string) => Promise<T>) => {
    try {
      return await send(path && seen.current);
    } catch (error) {
      if (path && error instanceof Refusal && error.code === "conflict") {
        seen.current = (await readMeta({ layer: "card", path })).rev;
      }
      throw error;
    }
  };
}
