import { Compass } from "lucide-react";
import { lazy, useEffect, useLayoutEffect } from "react";
import { Route, Routes, useLocation } from "react-router";
import { token } from "@/api/client";
import { queries } from "@/api/queries";
import { HomePage } from "@/home/HomePage";
import { language } from "@/lib/i18n";
import { useIsDark } from "@/lib/media";
import { Empty } from "@/ui/feedback";
import { PageHeader } from "@/ui/page";
import { Toaster } from "@/ui/toast";
import { useMessages } from "./messages";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

const WorkPage = lazy(() => import("@/works/WorkPage"));
const KnowledgePage = lazy(() => import("@/knowledge/KnowledgePage"));
const MemoryPage = lazy(() => import("@/memory/MemoryPage"));
const SettingsPage = lazy(() => import("@/settings/SettingsPage"));

export function App() {
  const [signedIn, dark, lang] = [token.use(), useIsDark(), language.use()];
  const atSignIn = useLocation().pathname === "/signin";
  useLayoutEffect(() => {
    document.documentElement.classList.toggle("dark", dark);
    document.documentElement.lang = lang === "zh" ? "zh-CN" : "en";
  }, [dark, lang]);
  // The next person must not see this one's memories.
  useEffect(() => () => void (signedIn && queries.removeQueries()), [signedIn]);

  if (!signedIn || atSignIn) return <SignIn />;
  return (
    <Shell key={signedIn}>
      <Routes>
        <Route index element={<HomePage />} />
        <Route path="works/:workId" element={<WorkPage />} />
        <Route path="knowledge/*" element={<KnowledgePage />} />
        <Route path="memory/*" element={<MemoryPage />} />
        <Route path="settings/:section?" element={<SettingsPage />} />
        <Route path="*" element={<NotFound />} />
      </Routes>
      <Toaster />
    </Shell>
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
