import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { StandingBadge } from "@/ui/badges";
import { ItemLinks } from "@/works/panels/told/Items";
import { useMessages } from "./messages";

const QUOTE = "max-h-48 overflow-y-auto whitespace-pre-wrap border-l-2 pl-2.5 text-muted-foreground";

type Part = Schemas["CodePart"];

/** Shows the commit that wrote some lines, the records that it cites, and the agents and works behind it. */
export function CodePart({ part, story: { file, project } }: { part: Part; story: Schemas["CodeStory"] }) {
  const [t, { written, records, origins }] = [useMessages(), part];
  return (
    <>
      <p>
        {file ? t.states[written.state] : t.commit}{" "}
        {written.commit && <Commit commit={written.commit} project={project} />}
      </p>
      {written.commit?.reason && <blockquote className={QUOTE}>{written.commit.reason}</blockquote>}
      {written.written_in && written.written_in !== file && <p>{t.writtenIn(written.written_in)}</p>}
      {records.map(({ path, source, title, standing }) => (
        <p key={path}>
          {t.cites}{" "}
          {source ? (
            <Link className="link" to={links.source(source)}>
              {title || path}
            </Link>
          ) : (
            path
          )}{" "}
          {standing && <StandingBadge standing={standing} />}
        </p>
      ))}
      {written.passed?.map((commit) => (
        <p key={commit.id}>
          {t.passed} <Commit commit={commit} project={project} />
        </p>
      ))}
      {origins.map((origin) => (
        <Origin key={origin.edit?.round ?? origin.work} origin={origin} />
      ))}
    </>
  );
}

const Commit = ({ commit, project }: { commit: Schemas["CommitNote"]; project: string | null }) => (
  <>
    <Link className="link font-mono text-xs" to={links.why(commit.id, project)}>
      {commit.id.slice(0, 7)}
    </Link>{" "}
    <span className="font-medium">{commit.subject}</span>{" "}
    <span className="text-muted-foreground text-xs">
      {commit.author} · {commit.date.slice(0, 10)}
    </span>
  </>
);

function Origin({ origin: { work, goal, edit } }: { origin: Part["origins"][number] }) {
  const t = useMessages();
  const given = edit?.told.filter(({ title_only }) => !title_only) ?? [];
  return (
    <div className="grid grid-cols-1 gap-2 border-t pt-2">
      {edit && (
        <p>
          {t.wrote(edit.user, edit.agent)}{" "}
          <Link className="link" to={links.round(edit.round)}>
            {t.seeEdit}
          </Link>
        </p>
      )}
      {work && (
        <p>
          {t.work}{" "}
          <Link className="link" to={links.work(work)}>
            {goal || work}
          </Link>
        </p>
      )}
      {edit?.prompt && (
        <blockquote className={QUOTE}>
          <Link className="link" to={links.round(edit.prompt.round)}>
            {t.prompt}
          </Link>{" "}
          {edit.prompt.text}
        </blockquote>
      )}
      {given.length > 0 && (
        <>
          <p>{t.given}</p>
          <ItemLinks items={given.map(({ kind, ref, standing }) => ({ kind, path: ref, standing }))} />
        </>
      )}
    </div>
  );
}
