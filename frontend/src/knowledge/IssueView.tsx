import type { Schemas } from "@/api/client";
/** The whole picture of an issue, below the title and tabs. `readOnly` for an old revision. */
export const IssueView = (_: { issue: Schemas["Meta"]; readOnly?: boolean }) => null;
