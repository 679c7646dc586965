import { api, Refusal, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useWords } from "@/lib/words";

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

export function useLayerName() {
  const { layers } = useWords();
  return (layer: string) => (Object.hasOwn(layers, layer) && layers[layer]) || layer;
}

/** A commit's subject, less the layer that it starts with. */
export const summaryOf = (subject: string) => subject.replace(/^\[[\w-]+\] /, "");

export const isNotFound = (error: Error | null) => error instanceof Refusal && error.code === "not_found";
