import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";

export type Meta = Schemas["Meta"];
export type Address = { layer: string; path: string };

export const readMeta = ({ layer, path }: Address) =>
  api("get", "/api/metas/{layer}/{path}", { params: { path: { layer, path } } });

/** Runs one of a layer's actions. */
export const act = ({ layer, path }: Address, action: string, fields: Record<string, unknown>) =>
  api("post", "/api/metas/act/{layer}/{action}/{path}", {
    params: { path: { layer, action, path } },
    body: { fields },
  });

/** Wraps one of a layer's actions in `useAction`. The caller must show its error. */
export const useAct = (address: Address, action: string, onDone?: () => void) =>
  useAction((fields: Record<string, unknown>) => act(address, action, fields), { inline: true, onDone });
