import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";
import { cn } from "@/lib/cn";

// A phone zooms in on a field whose text is under 16px.
const control =
  "w-full min-w-0 rounded-md border border-input bg-card px-2.5 text-foreground placeholder:text-muted-foreground disabled:opacity-60 aria-invalid:border-danger max-md:text-base";

export const Input = ({ className, ...props }: ComponentProps<"input">) => (
  <input className={cn(control, "h-8", className)} {...props} />
);

/** This input is for a path, a command or an address, so it turns off a phone's automatic corrections. */
export const LiteralInput = (props: ComponentProps<"input">) => (
  <Input autoCapitalize="off" autoCorrect="off" spellCheck={false} className="font-mono" {...props} />
);

export const Textarea = ({ className, ...props }: ComponentProps<"textarea">) => (
  <textarea className={cn(control, "field-sizing-content max-h-80 min-h-20 py-1.5", className)} {...props} />
);

export const Select = ({ className, ...props }: ComponentProps<"select">) => (
  <select className={cn(control, "h-8 px-1.5", className)} {...props} />
);

export const Checkbox = ({ label, ...props }: ComponentProps<"input"> & { label: ReactNode }) => (
  <label className="flex min-h-6 items-center gap-2">
    <input type="checkbox" className="size-3.5 shrink-0 accent-primary" {...props} />
    {label}
  </label>
);

type FieldProps = {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  children: ReactElement<ComponentProps<"input">>;
};

/** Ties a label, and a hint or an error, to its one control. */
export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  return (
    <div className={cn("grid content-start gap-1", className)}>
      <label htmlFor={id} className="font-medium text-xs">
        {label}
      </label>
      {cloneElement(children, {
        id,
        "aria-invalid": Boolean(error),
        "aria-describedby": note ? `${id}-note` : undefined,
      })}
      {note && (
        <p id={`${id}-note`} className={cn("text-xs", error ? "text-danger" : "text-muted-foreground")}>
          {note}
        </p>
      )}
    </div>
  );
}
