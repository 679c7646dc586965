import { useGet } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { useParam } from "@/lib/params";
import { Loaded } from "@/ui/feedback";
import { Input } from "@/ui/field";
import { Section } from "@/ui/page";
import { BriefView } from "./BriefView";
import { useMessages } from "./messages";
import { PromptView } from "./PromptView";

export function Preview({ work }: { work: string }) {
  const t = useMessages();
  const [prompt, ask] = useParam("prompt");
  return (
    <Section title={t.now}>
      <Input
        aria-label={t.question}
        placeholder={t.question}
        defaultValue={prompt}
        onKeyDown={(event) => isEnter(event) && ask(event.currentTarget.value.trim())}
      />
      {prompt ? <AtPrompt work={work} prompt={prompt} /> : <AtStart work={work} />}
    </Section>
  );
}

function AtStart({ work }: { work: string }) {
  const brief = useGet("/api/works/{work_id}/recall", {
    params: { path: { work_id: work }, query: { explain: true } },
  });
  return <Loaded query={brief}>{(found) => <BriefView brief={found} work={work} />}</Loaded>;
}

function AtPrompt({ work, prompt }: { work: string; prompt: string }) {
  const brief = useGet(
    "/api/recall",
    { params: { query: { q: prompt } }, headers: { "X-Memory-Talk-Work": work } },
    { keepPrevious: true },
  );
  return <Loaded query={brief}>{(found) => <PromptView brief={found} />}</Loaded>;
}
