import type { Schemas } from "@/api/client";
export const WorkPanels = (_: { work: Schemas["Work"]; worklet?: Schemas["Worklet"] }) => null;
