import { Dialog } from "radix-ui";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { useLocation } from "react-router";
import { useLiveChanges } from "@/api/live";
import { currentToken } from "@/api/session";
import { BlockedNotifier } from "@/home/BlockedNotifier";
import { useIsPhone } from "@/lib/media";
import { useStored } from "@/lib/stored";
import { Loading } from "@/ui/feedback";
import { ToggleSidebar } from "@/ui/page";
import { CrashGuard } from "./CrashGuard";
import { useMessages } from "./messages";
import { Sidebar } from "./Sidebar";

const Palette = lazy(() => import("@/search/Palette"));

export function Shell({ children }: { children: ReactNode }) {
  const [t, live, phone, location] = [useMessages(), useLiveChanges(), useIsPhone(), useLocation()];
  const [docked, setDocked] = useStored("sidebar", true);
  // This is the location at which the drawer was opened. It is open only there, so navigating closes it.
  const [drawerAt, setDrawerAt] = useState<string | null>(null);
  const [searching, setSearching] = useState(false);

  useEffect(() => {
    const openSearch = (event: KeyboardEvent) => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || !currentToken()) return;
      // Inside a terminal, leave Ctrl-K to the shell.
      if (event.ctrlKey && event.target instanceof Element && event.target.closest(".xterm")) return;
      event.preventDefault();
      setSearching((open) => !open);
    };
    addEventListener("keydown", openSearch, true);
    return () => removeEventListener("keydown", openSearch, true);
  }, []);

  const sidebar = <Sidebar onSearch={() => setSearching(true)} />;
  return (
    <div className="flex h-dvh overflow-hidden">
      <a href="#content" className="fixed -top-20 left-2 z-50 rounded-md bg-card p-2 focus:top-2">
        {t.skip}
      </a>
      {!phone && docked && sidebar}
      <Dialog.Root open={phone && drawerAt === location.key} onOpenChange={() => setDrawerAt(null)}>
        <Dialog.Overlay className="fixed inset-0 z-30 bg-black/40" />
        <Dialog.Content aria-describedby={undefined} className="fixed inset-y-0 left-0 z-30 flex shadow-2xl">
          <Dialog.Title className="sr-only">{t.navigation}</Dialog.Title>
          {sidebar}
        </Dialog.Content>
      </Dialog.Root>
      <main id="content" className="flex min-w-0 flex-1 flex-col">
        {!live && (
          <p role="status" className="bg-warning/10 py-1 text-center font-medium text-warning text-xs">
            {t.reconnecting}
          </p>
        )}
        <ToggleSidebar value={() => (phone ? setDrawerAt(location.key) : setDocked(!docked))}>
          <CrashGuard at={location.key}>
            <Suspense fallback={<Loading />}>{children}</Suspense>
          </CrashGuard>
        </ToggleSidebar>
      </main>
      <Suspense>{searching && <Palette onClose={() => setSearching(false)} />}</Suspense>
      <BlockedNotifier />
    </div>
  );
}
