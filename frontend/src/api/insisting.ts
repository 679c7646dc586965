import type { Refusal } from "./client";

/** Resolves if the person insists, and otherwise rejects with the refusal to show. */
type Ask = (refusal: Refusal, route: string) => Promise<void>;

/** The one dialog that asks, for every route that answers `unsafe`, puts itself here. */
export const insisting: { ask?: Ask } = {};
