import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { cn } from "@/lib/cn";
import { Uses } from "@/references/Uses";
import { Badge } from "@/ui/badges";
import { Loaded } from "@/ui/feedback";
import { Markdown } from "@/ui/markdown";
import { List, Section } from "@/ui/page";
import { Byline } from "../Byline";
import { Arguments } from "../issue/Arguments";
import { MetaLink } from "../MetaLink";
import { useMessages } from "./messages";
import { Sources } from "./Sources";

type Story = Schemas["Story"];

export function Why({ path }: { path: string }) {
  return (
    <Loaded query={useGet("/api/why", { params: { query: { path } } })}>
      {(story) => (
        <>
          {story.body && <Markdown text={story.body} className="border-primary border-l-2 pl-4 text-[15px]" />}
          <Turns story={story} />
          {story.debates.map((debate) => (
            <Debate key={debate.issue} debate={debate} />
          ))}
          <Sources sources={story.sources} />
          <Uses given={story} />
        </>
      )}
    </Loaded>
  );
}

function Turns({ story }: { story: Story }) {
  const t = useMessages();
  const turns = [...story.disputes, ...story.decisions].sort((a, b) => Date.parse(b.date) - Date.parse(a.date));
  return (
    <Section title={t.decisions}>
      {!turns.length && <p className="text-muted-foreground">{t.noDecision}</p>}
      <ol className="ml-1 grid grid-cols-1 gap-4 border-l empty:hidden">
        {turns.map((turn, index) => {
          const decided = "verdict" in turn;
          return (
            <li key={index} className="wrap-anywhere relative grid grid-cols-1 gap-1 pl-4">
              <span
                className={cn(
                  "absolute top-1.5 -left-1 size-1.75 rounded-full ring-4 ring-background",
                  decided ? "bg-success" : "bg-danger",
                )}
              />
              <div className="flex items-center gap-2">
                <Badge tone={decided ? "success" : "danger"}>{decided ? t.decidedFor : t.challenged}</Badge>
                <Byline by={turn.by} at={turn.date} />
              </div>
              <p className="font-medium">{turn.claim}</p>
              {decided && <Markdown text={String(turn.verdict)} className="text-muted-foreground" />}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

function Debate({ debate }: { debate: Schemas["Debate"] }) {
  const t = useMessages();
  return (
    <Section title={t.considered}>
      <p>
        <MetaLink layer="issue" path={debate.issue} />
      </p>
      <List>
        {debate.positions.map((position) => (
          <li key={position.id} className="grid grid-cols-1 gap-2 p-3">
            <div className="flex gap-2">
              <p className="wrap-anywhere min-w-0 flex-1 font-medium">{position.claim}</p>
              {debate.chosen &&
                (position.id === debate.chosen ? (
                  <Badge tone="success">{t.chosen}</Badge>
                ) : (
                  <Badge>{t.rejected}</Badge>
                ))}
            </div>
            {position.reasoning && <Markdown text={position.reasoning} />}
            {position.verdict && <p className="wrap-anywhere text-muted-foreground">{position.verdict}</p>}
            <Arguments position={position} />
          </li>
        ))}
      </List>
    </Section>
  );
}
