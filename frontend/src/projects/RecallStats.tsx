import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { hitLink, kindOf } from "@/references/hitLink";
import { Fact, Facts } from "@/ui/facts";
import { Loaded } from "@/ui/feedback";
import { Section } from "@/ui/page";
import { useMessages } from "./messages";

const listed = ({ kind, path, times }: Schemas["Tally"]) => (
  <p key={path}>
    <Link to={hitLink({ kind: kindOf(kind), id: path, layer: kind })} className="link">
      {path}
    </Link>
    {times > 0 && <span className="text-muted-foreground"> × {times}</span>}
  </p>
);

export function RecallStats({ project }: { project: string }) {
  const [t, stats] = [useMessages(), useGet("/api/projects/{name}/helping", { params: { path: { name: project } } })];
  return (
    <Section title={t.helping}>
      <Loaded query={stats}>
        {({ tokens, most_given, never_given, never_given_count, stopped_edits, unanswered, unanswered_count }) => (
          <Facts>
            <Fact label={t.tokens}>{tokens.toLocaleString()}</Fact>
            <Fact label={t.mostGiven}>{most_given.length ? most_given.map(listed) : 0}</Fact>
            <Fact label={t.neverGiven}>
              {never_given_count}
              {never_given.map((path) => listed({ kind: "card", path, times: 0 }))}
            </Fact>
            <Fact label={t.stopped}>{stopped_edits.length ? stopped_edits.map(listed) : 0}</Fact>
            <Fact label={t.unanswered}>
              {unanswered_count}
              {unanswered.map((prompt) => (
                <p key={prompt} className="text-muted-foreground">
                  {prompt}
                </p>
              ))}
            </Fact>
          </Facts>
        )}
      </Loaded>
    </Section>
  );
}
