import { useNavigate, useParams } from "react-router";
import { links } from "@/lib/links";
import { PageHeader } from "@/ui/page";
import { Tabs } from "@/ui/tabs";
import { useMessages } from "./messages";
import { OwnConversations } from "./OwnConversations";
import { SavedConversations } from "./SavedConversations";

/** Shows the viewer's conversations outside works: those with coding agents, and those that chat tools saved. */
export default function ConversationsPage() {
  const [t, navigate, isSaved] = [useMessages(), useNavigate(), useParams()["*"] === "saved"];
  return (
    <>
      <PageHeader>
        <h1>{t.title}</h1>
      </PageHeader>
      <Tabs
        label={t.title}
        tabs={[
          { id: "own", label: t.own },
          { id: "saved", label: t.saved },
        ]}
        value={isSaved ? "saved" : "own"}
        onChange={(id) => navigate(id === "saved" ? links.savedConversation() : links.ownConversation())}
        className="flex-1"
        listClassName="px-4"
      >
        {isSaved ? <SavedConversations /> : <OwnConversations />}
      </Tabs>
    </>
  );
}
