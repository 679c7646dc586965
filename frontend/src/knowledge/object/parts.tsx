import { Children, type ReactNode } from "react";
import type { Meta } from "../meta";

export const Title = ({ meta, action, children }: { meta: Meta; action?: ReactNode; children?: ReactNode }) => (
  <div className="flex items-start gap-3">
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2.5 gap-y-1">
      <h2 className="wrap-anywhere min-w-0 font-semibold text-xl tracking-tight">{meta.title}</h2>
      {children}
    </div>
    {action}
  </div>
);

export const Properties = ({ children }: { children: ReactNode }) => (
  <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-6 gap-y-2 rounded-lg border bg-card px-4 py-3 empty:hidden">
    {children}
  </dl>
);

/** Shows a named property, or nothing if it has no value. */
export const Property = ({ name, hint, children }: { name: string; hint?: string; children: ReactNode }) =>
  Children.toArray(children).length > 0 && (
    <>
      <dt title={hint} className="wrap-anywhere text-muted-foreground leading-6">
        {name}
      </dt>
      <dd className="wrap-anywhere flex min-h-6 flex-wrap items-center gap-1.5 whitespace-pre-line">{children}</dd>
    </>
  );

export const PlainText = ({ text }: { text: string }) => (
  <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-muted p-3 font-mono text-xs leading-5">{text}</pre>
);
