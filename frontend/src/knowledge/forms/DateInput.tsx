import { Calendar } from "lucide-react";
import { type ComponentProps, useRef } from "react";
import { IconButton } from "@/ui/button";
import { Input } from "@/ui/field";
import { useMessages } from "./messages";

/** Text, with a calendar beside it. A browser's date field gives no value for 02/30, which would read as a removal. */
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
