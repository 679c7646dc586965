/**
 * This module renders a schema's fields. Fields, lists and objects contain each other, so they are defined together.
 */

import { Plus, X } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { cn } from "@/lib/cn";
import { isRecord } from "@/lib/values";
import { useWords } from "@/lib/words";
import { Button, IconButton } from "@/ui/button";
import { Checkbox, Field } from "@/ui/field";
import { Control } from "./Control";
import { FormContext, type Place, useFault } from "./context";
import { Label } from "./Label";
import { useMessages } from "./messages";
import type { FieldSpec } from "./schema";
import { useWording } from "./wording";

type Values = Record<string, unknown>;
type Props = {
  specs: [string, FieldSpec][];
  place: Place;
  values: Values;
  onChange: (values: Values) => void;
  autoFocus?: boolean;
};

export function Fields({ specs, place, values, onChange, autoFocus }: Props) {
  const wording = useWording(use(FormContext).layer);
  if (!specs.length) return null;
  return (
    <div className="@container min-w-0 flex-1">
      <div className="grid @md:grid-cols-2 grid-cols-1 gap-4">
        {specs.map(([name, spec], index) => {
          const [label, hint] = wording.field(name, spec);
          return (
            <Value
              key={name}
              {...{ spec, label, hint }}
              place={[...place, name]}
              value={values[name]}
              autoFocus={autoFocus && index === 0}
              onChange={(value) => onChange({ ...values, [name]: value })}
            />
          );
        })}
      </div>
    </div>
  );
}

type ValueProps = {
  spec: FieldSpec;
  place: Place;
  label: string;
  hint?: string;
  /** This is true for an entry of a list, whose label only a screen reader needs. */
  entry?: boolean;
  autoFocus?: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
};

function Value(props: ValueProps) {
  const { spec, place, label, hint, entry, ...control } = props;
  const error = useFault(place, spec);
  const title = <Label text={label} required={spec.required} />;
  const note = (error || hint) && (
    <p className={cn("text-xs", error ? "text-danger" : "text-muted-foreground")}>{error || hint}</p>
  );
  const group = (children: ReactNode) => (
    <fieldset tabIndex={-1} data-invalid={error} className="col-span-full grid min-w-0 flex-1 grid-cols-1 gap-1.5">
      <legend className={entry ? "sr-only" : "mb-1 font-medium text-xs"}>{title}</legend>
      {children}
      {note}
    </fieldset>
  );
  if (spec.item) return group(<Entries {...props} item={spec.item} />);
  if (spec.fields) {
    const values = isRecord(control.value) ? control.value : {};
    return group(
      <div className="rounded-lg border p-3">
        <Fields {...control} specs={Object.entries(spec.fields)} place={place} values={values} />
      </div>,
    );
  }
  // An untouched checkbox gives no value, so only an optional boolean gets one. A required one is chosen from a list.
  if (spec.type === "bool" && !spec.required && !entry) {
    return (
      <div className="col-span-full">
        <Checkbox label={label} checked={control.value === true} onChange={(e) => control.onChange(e.target.checked)} />
        {note}
      </div>
    );
  }
  const wide = spec.type === "text" || (spec.type === "string" && place.length === 2);
  return (
    <Field
      label={title}
      hint={hint}
      error={error}
      className={cn("min-w-0 flex-1", wide && "col-span-full", entry && "[&>label]:sr-only")}
    >
      <Control spec={spec} {...control} />
    </Field>
  );
}

function Entries({ item, place, label, value, onChange }: ValueProps & { item: FieldSpec }) {
  const [t, words] = [useMessages(), useWords()];
  const [added, setAdded] = useState(-1);
  // A file that was written by hand may have one value in the place of a list.
  const entries: unknown[] = [value ?? []].flat();
  return (
    <>
      {entries.map((entry, index) => (
        <div key={index} className="flex items-start gap-1">
          <Value
            entry
            spec={item}
            place={[...place, String(index)]}
            label={`${label} ${index + 1}`}
            autoFocus={index === added}
            value={entry}
            onChange={(next) => onChange(entries.map((each, at) => (at === index ? next : each)))}
          />
          <IconButton
            label={t.remove(`${label} ${index + 1}`)}
            onClick={() => onChange(entries.filter((_, at) => at !== index))}
          >
            <X />
          </IconButton>
        </div>
      ))}
      <Button
        size="sm"
        aria-label={t.addTo(label)}
        className="justify-self-start"
        onClick={() => {
          setAdded(entries.length);
          onChange([...entries, ""]);
        }}
      >
        <Plus />
        {words.add}
      </Button>
    </>
  );
}
