import { useGet } from "@/api/queries";
import { ErrorNote } from "@/ui/feedback";
import { Section } from "@/ui/page";
import { MetaLink } from "../MetaLink";
import type { Address } from "../meta";
import { useMessages } from "./messages";

export function Backlinks({ layer, path }: Address) {
  const t = useMessages();
  const { data, error, refetch } = useGet("/api/metas/backlinks", { params: { query: { layer, path } } });
  if (!data?.length) return <ErrorNote error={error} onRetry={refetch} />;
  return (
    <Section title={t.backlinks} count={data.length}>
      <div className="flex flex-wrap gap-1.5">
        {data.map((source) => (
          <MetaLink key={`${source.layer}:${source.path}`} {...source} />
        ))}
      </div>
    </Section>
  );
}
