import { type ReactNode, use } from "react";
import { BodyField } from "./BodyField";
import { FormContext, useFault } from "./context";
import { type File, pruned } from "./draft";
import { Fields } from "./Fields";
import { Fold } from "./Fold";
import { useMessages } from "./messages";
import { type FileRule, placingOf } from "./schema";
import { useWording } from "./wording";

type Props = {
  name: string;
  rule: FileRule;
  file: File;
  onChange: (file: File) => void;
  autoFocus?: boolean;
  /** The fields for the object's name and folder are passed here, and shown after the leading field. */
  children?: ReactNode;
};

export function FileFields({ name, rule, file, onChange, autoFocus, children }: Props) {
  const { layer, faults } = use(FormContext);
  const [t, wording, error] = [useMessages(), useWording(layer), useFault([name])];
  const placed = (placing: string) =>
    Object.entries(rule.format.fields).filter(([field]) => placingOf(layer, field) === placing);
  const fields = (placing: string) => (
    <Fields
      specs={placed(placing)}
      place={[name]}
      values={file.fields}
      autoFocus={autoFocus && placing === "lead"}
      onChange={(fields) => onChange({ ...file, fields })}
    />
  );
  const folded = placed("folded").map(([field]) => field);
  const filled = folded.filter((field) => pruned(file.fields[field]) !== null);
  const body = (
    <BodyField
      label={wording.own(`$body ${rule.label}`)[0] ?? wording.own("$body")[0] ?? rule.label ?? t.body}
      markdown={rule.format.body === "markdown"}
      value={file.body}
      onChange={(body) => onChange({ ...file, body })}
    />
  );
  return (
    <>
      {error && <p className="text-danger text-xs">{error}</p>}
      {fields("lead")}
      {children}
      {layer === "card" && body}
      {fields("shown")}
      {layer !== "card" && body}
      {folded.length > 0 && (
        <Fold
          holdsError={faults.some((fault) => fault.file === name && folded.includes(fault.field?.[0] ?? ""))}
          title={
            <>
              <span className="shrink-0">{t.moreFields}</span>
              <span className="truncate font-normal text-muted-foreground">
                {filled.map((field) => wording.field(field)[0]).join(" · ")}
              </span>
            </>
          }
        >
          {fields("folded")}
        </Fold>
      )}
    </>
  );
}
