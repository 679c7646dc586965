import { FolderGit2 } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { Empty, Loaded } from "@/ui/feedback";
import { Select } from "@/ui/field";
import { List, PageBody, PageHeader, Row, Section } from "@/ui/page";
import { useMessages as useWhyMessages } from "@/why/messages";
import { WhyForm } from "@/why/WhyForm";
import { AddProject } from "./AddProject";
import { Commands } from "./Commands";
import { Instructions } from "./Instructions";
import { Learned } from "./Learned";
import { useMessages } from "./messages";
import { Preview } from "./Preview";
import { ProjectMenu } from "./ProjectMenu";
import { RecallStats } from "./RecallStats";

export default function ProjectPage() {
  const [t, projects, [name, choose]] = [useMessages(), useGet("/api/projects"), useParam("name")];
  const why = useWhyMessages();
  const all = projects.data?.filter(({ git }) => git) ?? [];
  const project = name ? projects.data?.find((each) => each.name === name) : all[0];
  const actions = (
    <>
      {all.length > 1 && (
        <Select
          aria-label={t.project}
          className="h-7 max-w-40"
          value={project?.name}
          onChange={(event) => choose(event.target.value)}
        >
          {all.map((each) => (
            <option key={each.name}>{each.name}</option>
          ))}
        </Select>
      )}
      {project && <AddProject quiet />}
      {project && (
        <ProjectMenu
          name={project.name}
          others={all.flatMap((each) => (each === project ? [] : each.name))}
          onDone={choose}
        />
      )}
    </>
  );
  return (
    <>
      <PageHeader actions={actions}>
        <h1>{project?.name ?? t.project}</h1>
        <span className="truncate font-mono text-muted-foreground text-xs max-md:hidden">{project?.location}</span>
      </PageHeader>
      <Loaded query={projects}>
        {() =>
          project ? (
            <PageBody key={project.name}>
              <Preview project={project.name} />
              <Section title={why.title}>
                <WhyForm project={project.name} />
              </Section>
              <Instructions project={project.name} />
              <Learned project={project.name} />
              <Rules project={project} />
              <Commands project={project} />
              <RecallStats project={project.name} />
            </PageBody>
          ) : (
            <Empty icon={FolderGit2} title={t.none} next={t.noneNext}>
              <AddProject />
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Rules({ project: { name, folders } }: { project: Schemas["Project"] }) {
  const [t, rules] = [useMessages(), useGet("/api/rules", { params: { query: { project: name } } }).data ?? []];
  const cards = folders.map((folder) => (
    <Link key={folder} to={links.folder(folder)} className="link">
      {t.cardsIn(folder)}
    </Link>
  ));
  return (
    <Section title={t.rules} count={rules.length} actions={cards}>
      {rules.length ? (
        <List>
          {rules.map(({ card, paths, forbid }) => (
            <Row key={card} className="wrap-anywhere flex-wrap">
              <Link to={links.meta("card", card)} className="link flex-1">
                {card}
              </Link>
              <code className="text-muted-foreground text-xs">{[...paths, ...forbid].join("  ")}</code>
            </Row>
          ))}
        </List>
      ) : (
        <p className="text-muted-foreground">{t.noRules}</p>
      )}
    </Section>
  );
}
