import { createContext, use } from "react";
import type { Schemas } from "@/api/client";
import { useMessages } from "./messages";
import type { FieldSpec } from "./schema";

/** What every field of a form needs: whose words to use, and what the last save was refused for. */
export const FormContext = createContext({ layer: "", faults: [] as Schemas["Fault"][] });

/** A file's name, then the names and list positions that lead to a field. */
export type Place = [file: string, ...field: string[]];

const isAt = (fault: Schemas["Fault"], place: Place) =>
  JSON.stringify([fault.file, ...(fault.field ?? [])]) === JSON.stringify(place);

export function useFault(place: Place, spec?: FieldSpec) {
  const t = useMessages();
  const fault = use(FormContext).faults.find((each) => isAt(each, place));
  return fault && (fault.missing ? t.required : (t.expected[spec?.type ?? ""] ?? fault.message));
}
