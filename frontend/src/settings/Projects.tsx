import { Folder, FolderGit2, Trash2, X } from "lucide-react";
import { useId, useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { RemoveDialog, useRemovalMessages } from "@/projects/RemoveDialog";
import { Button, IconButton } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Empty, Loaded } from "@/ui/feedback";
import { Checkbox, Field, Input } from "@/ui/field";
import { List, Row, Section } from "@/ui/page";
import { useMessages } from "./messages";
import { About } from "./parts";

const setLinked = (name: string, folder: string, linked: boolean) =>
  api("put", "/api/projects/{name}/folders", { params: { path: { name } }, body: { folder, linked } });

export function Projects() {
  const [t, projects] = [useMessages(), useGet("/api/projects")];
  return (
    <Section title={t.sections.projects} count={projects.data?.length}>
      <About text={t.projectsAbout} />
      <Loaded query={projects}>
        {(all) =>
          all.length ? (
            <List>
              {all.map((project) => (
                <Project key={project.name} {...project} />
              ))}
            </List>
          ) : (
            <Empty icon={FolderGit2} title={t.noProjects} next={t.noProjectsNext} />
          )
        }
      </Loaded>
    </Section>
  );
}

function Project({ name, git, location, folders, agents_settle }: Schemas["Project"]) {
  const [t, Icon] = [useMessages(), git ? FolderGit2 : Folder];
  const [linking, setLinking] = useState(false);
  const [removing, setRemoving] = useState(false);
  const trust = useAction((agents_settle: boolean) =>
    api("put", "/api/projects/{name}", { params: { path: { name } }, body: { agents_settle } }),
  );
  const unlink = useAction((folder: string) => setLinked(name, folder, false));
  return (
    <Row className="items-start py-2.5">
      <Icon className="mt-0.5 text-muted-foreground" />
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="wrap-anywhere font-mono text-muted-foreground text-xs">{location}</p>
        <div className="mt-2">
          <Checkbox
            label={t.agentsSettle}
            checked={agents_settle}
            onChange={(event) => trust.mutate(event.target.checked)}
          />
        </div>
        <div className="mt-2 flex flex-wrap gap-1.5 empty:hidden">
          {folders.map((folder) => (
            <span key={folder} className="flex min-w-0 items-center rounded-md border pl-2">
              <Link to={links.folder(folder)} className="truncate hover:underline">
                {folder}/
              </Link>
              <IconButton label={t.unlink(folder)} onClick={() => unlink.mutate(folder)}>
                <X />
              </IconButton>
            </span>
          ))}
        </div>
      </div>
      <Button size="sm" onClick={() => setLinking(true)}>
        {t.linkFolder}
      </Button>
      <IconButton label={useRemovalMessages().removeNamed(name)} onClick={() => setRemoving(true)}>
        <Trash2 />
      </IconButton>
      {removing && <RemoveDialog name={name} onDone={() => setRemoving(false)} onClose={() => setRemoving(false)} />}
      {linking && <LinkDialog project={name} onClose={() => setLinking(false)} />}
    </Row>
  );
}

function LinkDialog({ project, onClose }: { project: string; onClose: () => void }) {
  const [t, folderList] = [useMessages(), useId()];
  const folders = useGet("/api/metas/tree").data?.items.filter((item) => item.kind === "dir");
  const [folder, setFolder] = useState("");
  const link = useAction(() => setLinked(project, folder, true), { inline: true, onDone: onClose });
  return (
    <FormDialog title={t.linkTo(project)} submit={t.link} action={link} onSubmit={link.mutate} onClose={onClose}>
      <Field label={t.folder} hint={t.folderHint}>
        <Input required list={folderList} value={folder} onChange={(event) => setFolder(event.target.value)} />
      </Field>
      <datalist id={folderList}>
        {folders?.map(({ path }) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </FormDialog>
  );
}
