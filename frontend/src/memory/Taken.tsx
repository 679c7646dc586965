import { Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { useMessages } from "./messages";

export function Taken({ onNext }: { onNext: () => void }) {
  const t = useMessages();
  return (
    <p role="note" className="flex items-center gap-3 text-warning">
      {t.taken}
      <Button className="text-foreground" onClick={onNext}>
        {t.goOn}
        <Kbd>j</Kbd>
      </Button>
    </p>
  );
}
