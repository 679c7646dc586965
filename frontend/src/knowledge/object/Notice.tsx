import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/lib/cn";

const TONES = {
  primary: "border-primary/25 bg-primary/5 [&>svg]:text-primary",
  warning: "border-warning/25 bg-warning/5 [&>svg]:text-warning",
  danger: "border-danger/25 bg-danger/5 [&>svg]:text-danger",
};

type Props = { icon: LucideIcon; tone: keyof typeof TONES; text: string; action?: ReactNode; children?: ReactNode };

export const Notice = ({ icon: Icon, tone, text, action, children }: Props) => (
  <div role="note" className={cn("flex flex-wrap items-start gap-2.5 rounded-lg border px-3 py-2", TONES[tone])}>
    <Icon className="mt-1.5" />
    <div className="wrap-anywhere min-w-0 flex-1 basis-60 py-1">
      <p className="font-medium">{text}</p>
      <p className="text-muted-foreground">{children}</p>
    </div>
    {action}
  </div>
);
