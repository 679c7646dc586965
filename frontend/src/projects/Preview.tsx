import { useDraft } from "@/api/drafts";
import { useGet } from "@/api/queries";
import { useDebounced } from "@/lib/useDebounced";
import { Loaded } from "@/ui/feedback";
import { Field, Input, LiteralInput } from "@/ui/field";
import { Section } from "@/ui/page";
import { PromptView } from "@/works/panels/told/PromptView";
import { useMessages } from "./messages";
import { StartAgent } from "./StartAgent";

export function Preview({ project }: { project: string }) {
  const t = useMessages();
  // These are drafts, so that they are still here when the reader comes back from a match.
  const [prompt, setPrompt] = useDraft(`preview:${project}:prompt`);
  const [files, setFiles] = useDraft(`preview:${project}:files`);
  const query = {
    q: useDebounced(prompt),
    file: useDebounced(files)
      .split(/[\s,，、]+/)
      .filter(Boolean),
  };
  const brief = useGet(
    "/api/projects/{name}/recall",
    { params: { path: { name: project }, query } },
    { keepPrevious: true },
  );
  return (
    <Section title={t.told} actions={<StartAgent project={project} prompt={prompt} />}>
      <div className="grid gap-3 md:grid-cols-[3fr_2fr]">
        <Field label={t.prompt}>
          <Input value={prompt} placeholder={t.promptExample} onChange={(event) => setPrompt(event.target.value)} />
        </Field>
        <Field label={t.files}>
          <LiteralInput value={files} placeholder="src/retry.py" onChange={(event) => setFiles(event.target.value)} />
        </Field>
      </div>
      {(query.q || query.file.length > 0) && <Loaded query={brief}>{(found) => <PromptView brief={found} />}</Loaded>}
    </Section>
  );
}
