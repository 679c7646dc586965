import { CircleCheck } from "lucide-react";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { Badge, LayerIcon } from "@/ui/badges";
import { Empty, ErrorNote, Loading } from "@/ui/feedback";
import { List, Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { GettingStarted } from "./GettingStarted";
import { useMessages } from "./messages";
import { LinkRow } from "./rows";

/** This is shown when nothing needs attention. It lists the first steps on a new server, or else recent knowledge. */
export function AllClear({ onNewWork }: { onNewWork: () => void }) {
  const t = useMessages();
  const recent = useGet("/api/metas/recent", { params: { query: { limit: 10 } } });
  const works = useGet("/api/works", { params: { query: { status: "running" } } });
  const worklets = useGet("/api/worklets");
  if (!recent.data || !works.data || !worklets.data) {
    const error = recent.error ?? works.error ?? worklets.error;
    return error ? <ErrorNote error={error} /> : <Loading />;
  }
  const { items } = recent.data;
  if (!items.length && !worklets.data.length) return <GettingStarted work={works.data[0]?.id} onNewWork={onNewWork} />;
  return (
    <>
      <Empty icon={CircleCheck} title={t.clear} next={t.clearNext} />
      {items.length > 0 && (
        <Section title={t.recent}>
          <List>
            {items.map(({ layer, path, title, author, date, deleted }) => (
              <LinkRow
                key={`${layer}/${path}`}
                to={links.meta(layer, path, deleted ? { tab: "history" } : {})}
                icon={<LayerIcon layer={layer} />}
                text={title}
                detail={author}
              >
                {deleted && <Badge>{t.deleted}</Badge>}
                <Time at={date} />
              </LinkRow>
            ))}
          </List>
        </Section>
      )}
    </>
  );
}
