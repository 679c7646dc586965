import type { Schemas } from "@/api/client";
import { withoutProposalIds } from "@/api/names";
import { worded } from "@/api/phrases";
import { summaryOf } from "@/lib/subjects";
import { useNames } from "./useNames";

/** Returns an inbox item's text, in the reader's language and without ids. */
export function useNewsText({ layer, subject, phrase }: Schemas["InboxItem"]) {
  const isCommit = layer !== "work" && layer !== "message";
  return useNames(withoutProposalIds(worded(isCommit ? summaryOf(subject) : subject, phrase)));
}
