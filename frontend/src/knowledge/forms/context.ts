import { createContext, use } from "react";
import type { Schemas } from "@/api/client";
import { useMessages } from "./messages";
import type { FieldSpec } from "./schema";

/** Every field needs the form's layer, which determines its labels, and the validation errors of the last save. */
export const FormContext = createContext({ layer: "", faults: [] as Schemas["Fault"][] });

/** A place locates a field: it is a file's name, followed by the field names and list indexes that lead there. */
export type Place = [file: string, ...field: string[]];

const isAt = (fault: Schemas["Fault"], place: Place) =>
  JSON.stringify([fault.file, ...(fault.field ?? [])]) === JSON.stringify(place);

export function useFault(place: Place, spec?: FieldSpec) {
  const t = useMessages();
  const fault = use(FormContext).faults.find((each) => isAt(each, place));
  return fault && (fault.missing ? t.required : (t.expected[spec?.type ?? ""] ?? fault.message));
}
