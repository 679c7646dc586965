import { FolderGit2, Globe, Library, Plus, Upload } from "lucide-react";
import { useRef } from "react";
import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { prefixes } from "@/lib/paths";
import { useLayerName } from "@/lib/words";
import { LayerIcon } from "@/ui/badges";
import { Button } from "@/ui/button";
import { Empty } from "@/ui/feedback";
import { Menu, MenuItem } from "@/ui/menu";
import { List, PageBody, Row } from "@/ui/page";
import { DecideButton } from "../card/DecideButton";
import { Header } from "../Header";
import { useMessages } from "../messages";
import { DropZone } from "./DropZone";
import { Manager } from "./Manager";
import { Recent } from "./Recent";
import { Uploads, useUploads } from "./uploads";

export function FolderPage() {
  const [[path], [layer]] = [useParam("path"), useParam("layer")];
  return <Folder key={path} path={path} layer={layer} />;
}

/**
 * Returns the layers whose objects can be created. It includes those that this folder cannot contain, because the form
 * lets the person choose another folder.
 */
const useCreatableLayers = () =>
  (useGet("/api/metas/layers").data ?? []).flatMap((layer) => (layer.suffix && !layer.read_only ? layer.name : []));

function Folder({ path, layer }: { path: string; layer: string }) {
  const [t, layerName, creatable] = [useMessages(), useLayerName(), useCreatableLayers()];
  const [uploads, addFiles] = useUploads(path);
  const picker = useRef<HTMLInputElement>(null);
  const newLink = (name: string) => (
    <Link to={links.newMeta(name, path)}>
      <LayerIcon layer={name} />
      {t.newOf(layerName(name))}
    </Link>
  );
  const actions = (
    <>
      <DecideButton folder={path} />
      <Button size="sm" onClick={() => picker.current?.click()}>
        <Upload />
        <span className="max-md:sr-only">{t.addFiles}</span>
      </Button>
      <Menu
        trigger={
          <Button size="sm" variant="primary" disabled={!creatable.length}>
            <Plus />
            {t.new}
          </Button>
        }
      >
        {creatable.map((name) => (
          <MenuItem key={name} asChild>
            {newLink(name)}
          </MenuItem>
        ))}
      </Menu>
    </>
  );
  const empty = (
    <Empty icon={Library} title={t.emptyFolder} next={t.emptyFolderNext}>
      {creatable.map((name) => (
        <Button key={name} asChild>
          {newLink(name)}
        </Button>
      ))}
    </Empty>
  );
  return (
    <>
      <Header path={path} actions={actions} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          addFiles([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <DropZone onFiles={addFiles}>
        <PageBody>
          <List>
            {path && <ProjectRow path={path} />}
            <Manager path={path} />
          </List>
          <Uploads uploads={uploads} />
          <Recent path={path} layer={layer} empty={empty} />
        </PageBody>
      </DropZone>
    </>
  );
}

/** Shows whether the folder belongs to a project. That depends on its top-level folder. */
function ProjectRow({ path }: { path: string }) {
  const t = useMessages();
  // Only the folders are needed. Filtering by issues still returns them, and omits the cards, which may be many.
  const top = useGet("/api/metas/tree", { params: { query: { layer: "issue" } } }).data;
  const projects = top?.items.find((item) => item.kind === "dir" && item.path === prefixes(path)[0])?.projects ?? [];
  const Icon = projects.length ? FolderGit2 : Globe;
  return (
    <Row>
      <Icon className="text-muted-foreground" />
      {top && (projects.length ? t.belongsTo(projects) : t.teamWide)}
    </Row>
  );
}
