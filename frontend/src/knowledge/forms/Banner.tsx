import { Info } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/lib/cn";

export const Banner = ({ text, calm, children }: { text: string; calm?: boolean; children?: ReactNode }) => (
  <div
    role="status"
    className={cn("flex min-h-10 items-center gap-2 border-b px-4 py-1.5", calm ? "bg-muted" : "bg-warning/10")}
  >
    <Info className={calm ? "text-muted-foreground" : "text-warning"} />
    <p className="wrap-anywhere min-w-0 flex-1">{text}</p>
    {children}
  </div>
);
