import { Compass } from "lucide-react";
import { lazy, useEffect, useLayoutEffect, useRef } from "react";
import { Route, Routes, useLocation } from "react-router";
import { queries } from "@/api/cache";
import { useToken } from "@/api/session";
import { InsistDialog } from "@/editing/InsistDialog";
import { UnsavedDialog } from "@/editing/UnsavedDialog";
import { HomePage } from "@/home/HomePage";
import { language } from "@/lib/i18n";
import { useIsDark } from "@/lib/media";
import { Empty } from "@/ui/feedback";
import { PageHeader } from "@/ui/page";
import { Toaster } from "@/ui/toast";
import { useMessages } from "./messages";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";
import { SignInAgain } from "./SignInAgain";
import { useViewer } from "./useViewer";

const WorkPage = lazy(() => import("@/works/WorkPage"));
const RoundPage = lazy(() => import("@/works/RoundPage"));
const KnowledgePage = lazy(() => import("@/knowledge/KnowledgePage"));
const SourcePage = lazy(() => import("@/knowledge/SourcePage"));
const ProjectPage = lazy(() => import("@/projects/ProjectPage"));
const MemoryPage = lazy(() => import("@/memory/MemoryPage"));
const ConversationsPage = lazy(() => import("@/conversations/ConversationsPage"));
const InstructionsPage = lazy(() => import("@/memory/InstructionsPage"));
const WhyPage = lazy(() => import("@/why/WhyPage"));
const SettingsPage = lazy(() => import("@/settings/SettingsPage"));

export function App() {
  const [viewer, token, dark, lang] = [useViewer(), useToken(), useIsDark(), language.use()];
  const atSignIn = useLocation().pathname === "/signin";
  useLayoutEffect(() => {
    document.documentElement.classList.toggle("dark", dark);
    document.documentElement.lang = lang === "zh" ? "zh-CN" : "en";
  }, [dark, lang]);
  // Replies are translated as they arrive, so fetch them again when the language changes.
  const repliesLanguage = useRef(lang);
  useEffect(() => {
    if (repliesLanguage.current !== lang) void queries.invalidateQueries();
    repliesLanguage.current = lang;
  }, [lang]);

  if (!viewer || atSignIn) return <SignIn />;
  return (
    <>
      <Shell>
        <Routes>
          <Route index element={<HomePage />} />
          <Route path="works/:workId" element={<WorkPage />} />
          <Route path="knowledge/*" element={<KnowledgePage />} />
          <Route path="projects" element={<ProjectPage />} />
          <Route path="conversations/*" element={<ConversationsPage />} />
          <Route path="instructions" element={<InstructionsPage />} />
          <Route path="why" element={<WhyPage />} />
          <Route path="round" element={<RoundPage />} />
          <Route path="source" element={<SourcePage />} />
          <Route path="memory/*" element={<MemoryPage />} />
          <Route path="settings/:section?" element={<SettingsPage />} />
          <Route path="*" element={<NotFound />} />
        </Routes>
        <Toaster />
        {!token && <SignInAgain />}
      </Shell>
      <InsistDialog />
      <UnsavedDialog />
    </>
  );
}

function NotFound() {
  const t = useMessages();
  return (
    <>
      <PageHeader>
        <h1>404</h1>
      </PageHeader>
      <Empty icon={Compass} title={t.notFound} next={t.notFoundNext} />
    </>
  );
}
