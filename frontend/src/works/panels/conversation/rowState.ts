import { createContext } from "react";
import type { Round } from "./entries";

export type Excerpt = { round: Round; text: string };

/** The rows' state lives in this context, because a row is unmounted when it scrolls out of view. */
export const RowState = createContext({
  /** This is the round that the URL names. */
  target: "",
  /** These are the folds that the reader has toggled from their initial state. */
  toggled: new Set<string>() as ReadonlySet<string>,
  toggle: (_fold: string) => {},
  save: (_excerpt: Excerpt) => {},
});
