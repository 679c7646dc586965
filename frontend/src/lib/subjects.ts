const PAST_TENSE: Record<string, string> = {
  add: "Added",
  argue: "Added an argument to",
  change: "Changed",
  confirm: "Confirmed",
  decide: "Decided",
  delete: "Deleted",
  discard: "Discarded",
  dispute: "Disputed",
  edit: "Edited",
  import: "Imported",
  keep: "Kept",
  link: "Linked",
  manage: "Set the manager of",
  merge: "Merged",
  move: "Moved",
  position: "Added a position to",
  rank: "Ranked a position of",
  relink: "Updated the links for",
  remove: "Removed",
  revert: "Reverted:",
  spawn: "Began to gather evidence for",
  stale: "Stale:",
  supersede: "Superseded",
  sync: "Synced",
  unmanage: "Removed the manager of",
  write: "Wrote",
};

/** Words a commit's subject for a reader: `[issue] argue shop/Retry` becomes "Added an argument to shop/Retry". */
export const summaryOf = (subject: string) =>
  subject.replace(
    /^\[[\w-]+\] (\S*)/,
    (_, verb: string) => (Object.hasOwn(PAST_TENSE, verb) && PAST_TENSE[verb]) || verb,
  );
