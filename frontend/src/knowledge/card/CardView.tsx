import { Pin } from "lucide-react";
import { useGet } from "@/api/queries";
import { Badge, StandingBadge } from "@/ui/badges";
import { ErrorNote } from "@/ui/feedback";
import { Markdown } from "@/ui/markdown";
import { MetaLink } from "../MetaLink";
import type { Meta } from "../meta";
import { Properties, Property, Title } from "../object/parts";
import { DecideButton } from "./DecideButton";
import { DisputeButton } from "./DisputeButton";
import { Doubt } from "./Doubt";
import { Fallout } from "./Fallout";
import { useMessages } from "./messages";
import { Sources } from "./Sources";

type Fields = { context?: string; issue?: string; pinned?: boolean; anchored?: { file: string }[] } & {
  [list in "tags" | "links" | "anchors" | "sources" | "paths" | "forbid"]?: string[];
};

const literal = (text: string) => (
  <code key={text} className="rounded bg-muted px-1.5 py-0.5 text-xs">
    {text}
  </code>
);

export function CardView({ card, readOnly }: { card: Meta; readOnly?: boolean }) {
  const t = useMessages();
  const {
    context,
    issue,
    pinned,
    tags,
    links,
    anchors,
    anchored,
    paths,
    forbid,
    sources = [],
  } = (card.fields ?? {}) as Fields;
  const why = useGet("/api/why", { params: { query: { path: card.path } } }, { enabled: !readOnly });
  // The story is that of the card as it is now, not of an old revision.
  const story = readOnly ? undefined : why.data;
  return (
    <>
      <Title
        meta={card}
        action={
          !readOnly &&
          card.standing !== "superseded" && (
            <div className="flex gap-2">
              <DecideButton card={card} />
              <DisputeButton card={card} />
            </div>
          )
        }
      >
        <StandingBadge standing={card.standing} />
        {pinned && (
          <Badge tone="primary">
            <Pin />
            {t.pinned}
          </Badge>
        )}
      </Title>
      {!readOnly && <Doubt card={card} story={story} />}
      {card.body?.trim() && <Markdown text={card.body} className="text-[15px]" />}
      <Properties>
        <Property name={t.context}>{context}</Property>
        <Property name={t.tags}>
          {tags?.map((tag, index) => (
            <Badge key={index}>{tag}</Badge>
          ))}
        </Property>
        <Property name={t.issue}>{issue && <MetaLink layer="issue" path={issue} />}</Property>
        <Property name={t.related}>
          {links?.map((path, index) => (
            <MetaLink key={index} layer="card" path={path} />
          ))}
        </Property>
        <Property name={t.paths}>{paths?.map(literal)}</Property>
        <Property name={t.forbid}>{forbid?.map(literal)}</Property>
        <Property name={t.anchors}>
          {anchors?.map((file, index) => (
            <span key={index} className="flex items-center gap-1.5">
              {literal(file)}
              {!anchored?.some((each) => each.file === file) && <Badge title={t.unwatchedWhy}>{t.unwatched}</Badge>}
              {story?.changed_files.includes(file) && <Badge tone="warning">{t.changed}</Badge>}
            </span>
          ))}
        </Property>
      </Properties>
      {!readOnly && <Fallout path={card.path} />}
      <ErrorNote error={why.error} onRetry={why.refetch} />
      <Sources sources={story?.sources ?? sources.map((ref) => ({ kind: "other", ref }))} />
    </>
  );
}
