import { api, type Schemas } from "@/api/client";
import { useGet } from "@/api/queries";

export const useAgentSchemes = () =>
  useGet("/api/works/servers").data?.flatMap((scheme) => (scheme.agent ? scheme.name : [])) ?? [];

export const takesText = ({ alive, state }: Schemas["Worklet"]) =>
  alive && state !== "blocked" && state !== "unreachable";

/** A busy agent queues the text, as it does for someone at its keyboard. */
export const sendTo = (work: string, worklet: Schemas["Worklet"], text: string) =>
  api("post", "/api/works/{work_id}/worklets/{worklet_id}/input", {
    params: { path: { work_id: work, worklet_id: worklet.id } },
    body: { text, force: worklet.state === "busy" },
  });

export const tell = (work: string, text: string) =>
  api("post", "/api/works/{work_id}/inbox", { params: { path: { work_id: work } }, body: { text } });
