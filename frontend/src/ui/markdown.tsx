import { lazy, memo, Suspense } from "react";
import { cn } from "@/lib/cn";

const Rendered = lazy(() => import("./markdown-renderer"));

export const Markdown = memo(({ text, className }: { text: string; className?: string }) => (
  <div
    className={cn(
      "prose prose-sm prose-zinc dark:prose-invert wrap-anywhere prose-headings:mt-4 prose-headings:mb-1.5 prose-li:my-0.5 prose-ol:my-2 prose-p:my-2 prose-pre:my-2 prose-ul:my-2 min-w-0 max-w-none prose-pre:whitespace-pre-wrap prose-code:rounded prose-code:bg-muted prose-pre:bg-muted prose-code:px-1 prose-code:font-normal prose-h1:text-lg prose-h2:text-base prose-pre:text-foreground text-[length:inherit] text-inherit leading-relaxed *:first:mt-0 *:last:mb-0 prose-code:before:content-none prose-code:after:content-none [&_pre_code]:px-0",
      className,
    )}
  >
    <Suspense fallback={<p className="whitespace-pre-wrap">{text}</p>}>
      <Rendered text={text} />
    </Suspense>
  </div>
));
