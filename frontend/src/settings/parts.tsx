import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/ui/button";
import { WithCode } from "@/ui/feedback";

export const About = ({ text }: { text: string }) => (
  <p className="wrap-anywhere mb-1 text-muted-foreground">
    <WithCode text={text} />
  </p>
);

export const AddButton = ({ onClick, children }: { onClick: () => void; children: ReactNode }) => (
  <Button variant="primary" size="sm" onClick={onClick}>
    <Plus />
    {children}
  </Button>
);
