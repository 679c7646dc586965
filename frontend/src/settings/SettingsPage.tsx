import { useNavigate, useParams } from "react-router";
import { links } from "@/lib/links";
import { PageBody, PageHeader } from "@/ui/page";
import { Tabs } from "@/ui/tabs";
import { Erase } from "./Erase";
import { IndexState } from "./IndexState";
import { Keys } from "./Keys";
import { Layers } from "./Layers";
import { ModelUse } from "./ModelUse";
import { useMessages } from "./messages";
import { Notifications } from "./Notifications";
import { People } from "./People";
import { Projects } from "./Projects";

const SECTIONS = [
  { id: "people", View: People },
  { id: "keys", View: Keys },
  { id: "notifications", View: Notifications },
  { id: "layers", View: Layers },
  { id: "projects", View: Projects },
  { id: "model", View: ModelUse },
  { id: "index", View: IndexState },
  { id: "erase", View: Erase },
] as const;

export default function SettingsPage() {
  const [t, navigate, { section }] = [useMessages(), useNavigate(), useParams()];
  const { id, View } = SECTIONS.find((each) => each.id === section) ?? SECTIONS[0];
  return (
    <>
      <PageHeader>
        <h1>{t.title}</h1>
      </PageHeader>
      <Tabs
        label={t.title}
        tabs={SECTIONS.map((each) => ({ id: each.id, label: t.sections[each.id] }))}
        value={id}
        onChange={(chosen) => navigate(links.settings(chosen))}
        className="flex-1"
        listClassName="px-4"
      >
        <PageBody key={id}>
          <View />
        </PageBody>
      </Tabs>
    </>
  );
}
