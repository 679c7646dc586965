import type { ComponentProps, ReactNode } from "react";
import { cn } from "@/lib/cn";

/** Shows labels beside their values. */
export const Facts = ({ className, ...props }: ComponentProps<"dl">) => (
  <dl className={cn("grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-6 gap-y-2", className)} {...props} />
);

export const Fact = ({ label, children }: { label: string; children: ReactNode }) => (
  <>
    <dt className="text-muted-foreground">{label}</dt>
    <dd className="wrap-anywhere [&_time]:text-foreground [&_time]:text-sm">{children}</dd>
  </>
);
