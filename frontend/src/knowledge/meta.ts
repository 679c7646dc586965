import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";

export type Meta = Schemas["Meta"];
export type Address = { layer: string; path: string };

/** Runs one of a layer's actions. The caller shows its error. */
export function useAct({ layer, path }: Address, action: string, onDone?: () => void) {
  return useAction(
    (fields: Record<string, unknown>) =>
      api("post", "/api/metas/act/{layer}/{action}/{path}", {
        params: { path: { layer, action, path } },
        body: { fields },
      }),
    { inline: true, onDone },
  );
}

/** A commit's subject, less the layer that it starts with. */
export const summaryOf = (subject: string) => subject.replace(/^\[[\w-]+\] /, "");
