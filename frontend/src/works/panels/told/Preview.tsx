import { useState } from "react";
import { useGet } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { Loaded } from "@/ui/feedback";
import { Input } from "@/ui/field";
import { Section } from "@/ui/page";
import { BriefView } from "./BriefView";
import { useMessages } from "./messages";

export function Preview({ work }: { work: string }) {
  const t = useMessages();
  const [q, ask] = useState("");
  const brief = useGet(
    "/api/works/{work_id}/recall",
    { params: { path: { work_id: work }, query: { q, explain: true } } },
    { keepPrevious: true },
  );
  return (
    <Section title={t.now}>
      <Input
        aria-label={t.question}
        placeholder={t.question}
        onKeyDown={(event) => isEnter(event) && ask(event.currentTarget.value)}
      />
      <Loaded query={brief}>{(found) => <BriefView brief={found} work={work} />}</Loaded>
    </Section>
  );
}
