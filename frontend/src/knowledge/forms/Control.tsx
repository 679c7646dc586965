import { type AriaAttributes, use } from "react";
import { PathInput } from "@/references/PathInput";
import { Input, Select, Textarea } from "@/ui/field";
import { FormContext } from "./context";
import { DateInput } from "./DateInput";
import { useMessages } from "./messages";
import type { FieldSpec } from "./schema";
import { useWording } from "./wording";

type Props = AriaAttributes & {
  id?: string;
  autoFocus?: boolean;
  spec: FieldSpec;
  value: unknown;
  onChange: (value: unknown) => void;
};

/**
 * Shows the input for one plain value. It passes on the text as typed, and the server converts it to the field's type.
 */
export function Control({ spec, value, onChange, ...props }: Props) {
  const [t, wording] = [useMessages(), useWording(use(FormContext).layer)];
  const shared = { ...props, "aria-required": spec.required, value: String(value ?? "") };
  const typed = { ...shared, onChange: (event: { target: { value: string } }) => onChange(event.target.value) };
  const choose = (options: string[][]) => (
    <Select {...typed}>
      <option value="">—</option>
      {shared.value && !options.some(([option]) => option === shared.value) && <option>{shared.value}</option>}
      {options.map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </Select>
  );
  if (spec.layer) return <PathInput {...shared} layer={spec.layer} onChange={onChange} />;
  switch (spec.type) {
    case "text":
      return <Textarea {...typed} className="min-h-14" />;
    case "enum":
      return choose((spec.values ?? []).map((option) => [option, wording.option(option)]));
    case "bool":
      return choose([
        ["true", t.yes],
        ["false", t.no],
      ]);
    case "date":
      return <DateInput {...typed} />;
    default:
      // A one-line input would drop the line breaks of a stored string.
      return shared.value.includes("\n") ? <Textarea {...typed} /> : <Input {...typed} autoComplete="off" />;
  }
}
