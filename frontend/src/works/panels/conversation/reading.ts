import { createContext } from "react";
import type { Round } from "./entries";

export type Excerpt = { round: Round; text: string };

/** Held above the rows, which are unmounted as they scroll away. */
export const Reading = createContext({
  /** The round that the URL names. */
  target: "",
  /** The folds that are not as they began. */
  toggled: new Set<string>() as ReadonlySet<string>,
  toggle: (_fold: string) => {},
  save: (_excerpt: Excerpt) => {},
});
