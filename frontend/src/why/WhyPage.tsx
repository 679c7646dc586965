import { History } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { Empty, Loaded } from "@/ui/feedback";
import { Select } from "@/ui/field";
import { List, PageBody, PageHeader, Row, Section } from "@/ui/page";
import { CodePart } from "./CodePart";
import { FileNote } from "./FileNote";
import { useMessages } from "./messages";
import { WhyForm } from "./WhyForm";

type Story = Schemas["CodeStory"];

/** Explains a file, some lines or a commit of a project's default branch, as `memory.talk why` does. */
export default function WhyPage() {
  const [t, [target], [project, choose]] = [useMessages(), useParam("target"), useParam("project")];
  const projects = useGet("/api/projects").data?.filter(({ git }) => git) ?? [];
  const query = { target, project: project || undefined };
  const story = useGet("/api/why/code", { params: { query } }, { enabled: Boolean(target) });
  const shownProject = story.data?.project ?? project;
  const chooser = projects.length > 1 && (
    <Select aria-label={t.project} className="h-7 max-w-40" value={project} onChange={(e) => choose(e.target.value)}>
      <option value="">{t.anyProject}</option>
      {projects.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
  return (
    <>
      <PageHeader actions={chooser}>
        <h1>{t.title}</h1>
        {shownProject && (
          <Link to={links.project(shownProject)} className="link truncate">
            {shownProject}
          </Link>
        )}
      </PageHeader>
      <PageBody>
        <WhyForm key={target} project={project} target={target} autoFocus={!target} />
        {target ? (
          <Loaded query={story}>{(answer) => <Answer story={answer} />}</Loaded>
        ) : (
          <Empty icon={History} title={t.empty} next={t.emptyNext} />
        )}
      </PageBody>
    </>
  );
}

function Answer({ story }: { story: Story }) {
  const [t, { parts, more, files, notes, project }] = [useMessages(), story];
  return (
    <>
      {!parts.length && <p className="text-muted-foreground">{t.emptyFile}</p>}
      {parts.map((part, index) => (
        <article key={index} className="overflow-hidden rounded-lg border bg-card">
          <Lines story={story} written={part.written} />
          <div className="wrap-anywhere grid grid-cols-1 gap-2 p-3">
            <CodePart part={part} story={story} />
          </div>
        </article>
      ))}
      {more > 0 && <p className="text-muted-foreground">{t.otherCommits(more)}</p>}
      {files.length > 0 && (
        <Section title={t.files} count={files.length}>
          <List>
            {files.map((file) => (
              <Row key={file}>
                <Link to={links.why(file, project)} className="link wrap-anywhere font-mono text-xs">
                  {file}
                </Link>
              </Row>
            ))}
          </List>
        </Section>
      )}
      {notes.length > 0 && (
        <Section title={t.notes} count={notes.length}>
          <List>
            {notes.map((note) => (
              <FileNote key={note.id} note={note} />
            ))}
          </List>
        </Section>
      )}
    </>
  );
}

/** Shows the lines that one commit wrote. Each line's number links to the answer for that line alone. */
function Lines({ story, written: { lines = [], ranges = [] } }: { story: Story; written: Schemas["Authorship"] }) {
  const t = useMessages();
  const hidden = ranges.reduce((sum, [first = 0, last = 0]) => sum + last - first + 1, 0) - lines.length;
  if (!lines.length) return null;
  return (
    <div className="border-b bg-muted py-1.5 text-xs leading-5">
      {lines.map(({ number, text }) => (
        <div key={number} className="flex gap-3 pr-3 font-mono">
          <Link
            to={links.why(`${story.file}:${number}`, story.project)}
            aria-label={t.whyLine(number)}
            className="w-10 shrink-0 select-none text-right text-muted-foreground hover:underline"
          >
            {number}
          </Link>
          <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">{text}</span>
        </div>
      ))}
      {hidden > 0 && <p className="px-3 text-muted-foreground">{t.otherLines(hidden)}</p>}
    </div>
  );
}
