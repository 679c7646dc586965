import { Lock, Users } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Badge, StandingBadge } from "@/ui/badges";
import { isInstruction } from "./Instruction";
import { useMessages } from "./messages";

export function MemoryFlags({ memory }: { memory: Schemas["Memory"] }) {
  const { flags } = useMessages();
  return (
    <>
      <Badge tone={memory.shared ? "primary" : "neutral"}>
        {memory.shared ? <Users /> : <Lock />}
        {memory.shared ? flags.shared : flags.private}
      </Badge>
      {memory.is_note && <Badge>{flags.note}</Badge>}
      {isInstruction(memory) ? (
        <StandingBadge standing={memory.standing} />
      ) : (
        memory.replaced_by && <Badge>{flags.retired}</Badge>
      )}
      {memory.review === "pending" && !memory.replaced_by && <Badge tone="warning">{flags.pending}</Badge>}
      {memory.contradicts && <Badge tone="danger">{flags.contradicts}</Badge>}
    </>
  );
}
