import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal } from "@/api/client";
import { cn } from "@/lib/cn";
import { useWords } from "@/lib/words";
import { Button } from "./button";

/** Renders the text between backticks as code. */
export const WithCode = ({ text }: { text: string }) =>
  text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 ? (
      <code key={index} className="rounded bg-accent px-1 font-mono text-foreground text-xs">
        {part}
      </code>
    ) : (
      part
    ),
  );

export function ErrorText({ error }: { error: Error }) {
  const words = useWords();
  const refusal = error instanceof Refusal ? error : null;
  const [message, hint] =
    refusal?.code === "unreachable" ? [words.unreachable, words.unreachableHint] : [error.message, refusal?.hint];
  return (
    <div className="wrap-anywhere min-w-0 flex-1">
      <p className="whitespace-pre-line font-medium">
        <WithCode text={message} />
      </p>
      {hint && (
        <p className="text-muted-foreground">
          <WithCode text={hint} />
        </p>
      )}
    </div>
  );
}

export function ErrorNote({
  error,
  onRetry,
  className,
}: {
  error?: Error | null;
  onRetry?: () => void;
  className?: string;
}) {
  const words = useWords();
  if (!error) return null;
  return (
    <div role="alert" className={cn("flex gap-2 rounded-lg border border-danger/25 bg-danger/5 p-3", className)}>
      <CircleAlert className="mt-0.5 text-danger" />
      <ErrorText error={error} />
      {onRetry && (
        <Button size="sm" onClick={onRetry}>
          {words.retry}
        </Button>
      )}
    </div>
  );
}

/** Fades in late, so that a quick reply causes no flicker. */
export const Loading = () => (
  <div
    role="status"
    aria-label={useWords().loading}
    className="grid flex-1 place-items-center p-8 transition-opacity delay-300 starting:opacity-0"
  >
    <LoaderCircle className="animate-spin text-muted-foreground" />
  </div>
);

/**
 * Renders a query's data. A failed refresh does not replace it with an error, so text being typed in it is not lost.
 */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorNote error={query.error} onRetry={query.refetch} className="m-4" /> : <Loading />;
}

type EmptyProps = { icon: LucideIcon; title: string; next: string; children?: ReactNode };

/** Shows an empty state. `next` tells the reader what to do next. */
export const Empty = ({ icon: Icon, title, next, children }: EmptyProps) => (
  <div className="m-auto flex max-w-sm flex-col items-center gap-1.5 px-6 py-12 text-center">
    <span className="mb-1.5 grid size-10 place-items-center rounded-xl border bg-muted">
      <Icon className="size-5 text-muted-foreground" />
    </span>
    <p className="font-medium">{title}</p>
    <p className="text-balance text-muted-foreground">
      <WithCode text={next} />
    </p>
    {children && <div className="mt-2 flex flex-wrap justify-center gap-2">{children}</div>}
  </div>
);
