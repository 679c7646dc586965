import type { Path, Schemas } from "./client";

export type Topic = Schemas["Change"]["topic"];

/**
 * This maps each route to the event topics that make its reply stale. A query on an unlisted route does not compile.
 */
export const CHANGED_BY = {
  "/api/attention": ["metas", "works", "worklets", "inbox", "memories"],
  "/api/auth/keys": ["users"],
  "/api/auth/status": ["users"],
  "/api/chats": ["memories"],
  "/api/combine": [],
  "/api/conversations": ["trace"],
  "/api/conversations/{conversation}/receipts": ["trace"],
  "/api/conversations/{conversation}/rounds": ["trace"],
  "/api/fallout": ["metas", "works", "trace"],
  "/api/hosts": ["system"],
  "/api/memories": ["memories"],
  "/api/memories/projects": ["memories"],
  "/api/memories/search": ["memories"],
  "/api/memories/{memory_id}": ["memories"],
  "/api/memories/{memory_id}/uses": ["trace"],
  "/api/metas/backlinks": ["metas"],
  "/api/metas/diff/{layer}/{path}": ["metas"],
  "/api/metas/history/{layer}/{path}": ["metas"],
  "/api/metas/layers": ["metas"],
  "/api/metas/location": ["metas"],
  "/api/metas/manager": ["metas"],
  "/api/metas/recent": ["metas"],
  "/api/metas/tree": ["metas"],
  "/api/metas/{layer}/{path}": ["metas"],
  "/api/notify": ["system"],
  "/api/projects": ["metas", "system"],
  "/api/projects/{name}/helping": ["metas", "trace"],
  "/api/projects/{name}/instructions": ["memories", "system", "trace"],
  "/api/projects/{name}/recall": ["metas", "memories", "system"],
  "/api/projects/{name}/sources": ["system"],
  "/api/recall": ["metas", "works", "memories", "system"],
  "/api/review/items": ["metas", "memories"],
  "/api/review/items/{item_id}": ["metas", "memories"],
  "/api/rounds/{round_id}": ["trace"],
  "/api/rules": ["metas"],
  "/api/search": ["metas", "memories", "works", "users", "trace", "system"],
  "/api/sources": ["system"],
  "/api/system/info": ["system"],
  "/api/users": ["users"],
  "/api/why": ["metas", "memories"],
  "/api/why/code": ["metas", "memories", "system"],
  "/api/worklets": ["works", "worklets"],
  "/api/works": ["works"],
  "/api/works/servers": [],
  "/api/works/{work_id}": ["works"],
  "/api/works/{work_id}/columns": ["works"],
  "/api/works/{work_id}/diff": ["works", "worklets", "trace"],
  "/api/works/{work_id}/inbox": ["inbox"],
  "/api/works/{work_id}/progress": ["works", "worklets", "trace"],
  "/api/works/{work_id}/recall": ["metas", "works", "memories"],
  "/api/works/{work_id}/receipts": ["trace"],
  "/api/works/{work_id}/trace": ["trace"],
  "/api/works/{work_id}/why": ["metas", "memories"],
  "/api/works/{work_id}/worklets": ["works", "worklets"],
  "/api/works/{work_id}/worklets/{worklet_id}/rounds": ["trace"],
  "/api/works/{work_id}/worklets/{worklet_id}/screen": ["worklets"],
  "/v1/conversations/{conversation_id}": ["memories"],
} satisfies Partial<Record<Path<"get"> | Path<"post">, Topic[]>>;

export type LiveRoute = keyof typeof CHANGED_BY;

export const isChangedBy = (route: LiveRoute, topic: Topic) =>
  topic === "reset" || CHANGED_BY[route].some((each) => each === topic);

declare module "@tanstack/react-query" {
  interface Register {
    queryKey: readonly [LiveRoute, ...unknown[]];
  }
}
