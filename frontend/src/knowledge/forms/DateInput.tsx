import { Calendar } from "lucide-react";
import { type ComponentProps, useRef } from "react";
import { IconButton } from "@/ui/button";
import { Input } from "@/ui/field";
import { useMessages } from "./messages";

/**
 * Shows a text field with a calendar beside it. The browser's own date field has no value for an invalid date such as
 * 02/30, so saving would remove the date.
 */
export function DateInput(props: ComponentProps<"input"> & { value: string }) {
  const [t, calendar] = [useMessages(), useRef<HTMLInputElement>(null)];
  return (
    <div className="relative flex items-center gap-1">
      <Input placeholder="2031-02-03" autoComplete="off" {...props} />
      <input
        ref={calendar}
        type="date"
        className="invisible absolute inset-0"
        value={/^\d{4}-\d\d-\d\d$/.test(props.value) ? props.value : ""}
        onChange={props.onChange}
      />
      <IconButton label={t.calendar} onClick={() => calendar.current?.showPicker()}>
        <Calendar />
      </IconButton>
    </div>
  );
}
