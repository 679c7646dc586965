import {
  Brain,
  Check,
  ChevronsUpDown,
  FolderGit2,
  House,
  Library,
  LogOut,
  MessagesSquare,
  Quote,
  Search,
  Settings,
} from "lucide-react";
import { NavLink } from "react-router";
import { api } from "@/api/client";
import { useAction, useMe } from "@/api/queries";
import { session } from "@/api/session";
import { cn } from "@/lib/cn";
import { language } from "@/lib/i18n";
import { modifier } from "@/lib/keys";
import { links } from "@/lib/links";
import { theme } from "@/lib/media";
import { useWords } from "@/lib/words";
import { Avatar, Kbd } from "@/ui/badges";
import { Menu, MenuItem, MenuSeparator } from "@/ui/menu";
import { WorkTree } from "@/works/tree/WorkTree";
import logo from "./logo.svg";
import { useMessages } from "./messages";

const item =
  "flex h-7.5 w-full items-center gap-2 rounded-md px-2 font-medium text-muted-foreground hover:bg-accent hover:text-foreground aria-[current=page]:bg-accent aria-[current=page]:text-foreground max-md:h-10";

export function Sidebar({ onSearch }: { onSearch: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const places = [
    { to: links.home, Icon: House, label: t.home },
    { to: links.project(), Icon: FolderGit2, label: t.projects },
    { to: links.folder(), Icon: Library, label: t.knowledge },
    { to: links.instructions(), Icon: Quote, label: t.instructions },
    { to: links.memory(), Icon: Brain, label: t.memory },
    { to: links.ownConversation(), Icon: MessagesSquare, label: t.conversations },
    { to: "/settings", Icon: Settings, label: t.settings },
  ];
  return (
    <nav aria-label={t.navigation} className="flex w-60 shrink-0 flex-col border-r bg-sidebar max-md:w-72">
      <div className="flex h-12 shrink-0 items-center gap-2 px-4 font-semibold text-[15px] tracking-tight">
        <img src={logo} alt="" className="size-5" />
        memory.talk
      </div>
      <div className="grid gap-px px-2 pb-3">
        <button type="button" className={item} onClick={onSearch}>
          <Search />
          <span className="flex-1 text-left">{words.search}</span>
          <Kbd>{modifier} K</Kbd>
        </button>
        {places.map(({ to, Icon, label }) => (
          <NavLink key={to} to={to} className={item}>
            <Icon />
            {label}
          </NavLink>
        ))}
      </div>
      <div className="flex min-h-0 flex-1 flex-col">
        <WorkTree />
      </div>
      <div className="border-t p-2">
        <AccountMenu />
      </div>
    </nav>
  );
}

function AccountMenu() {
  const [t, me, chosenTheme, chosenLanguage] = [useMessages(), useMe(), theme.use(), language.use()];
  const signOut = useAction(() => api("post", "/api/auth/logout"), { onDone: () => session.set(null) });
  if (!me) return <div className={item} />;
  const choice = (label: string, chosen: boolean, choose: () => void) => (
    <MenuItem key={label} role="menuitemradio" aria-checked={chosen} onSelect={choose}>
      <Check className={cn(!chosen && "invisible")} />
      {label}
    </MenuItem>
  );
  return (
    <Menu
      trigger={
        <button type="button" className={item}>
          <Avatar name={me.name} />
          <span className="flex-1 truncate text-left">{me.display_name || me.name}</span>
          <ChevronsUpDown />
        </button>
      }
    >
      {(["system", "light", "dark"] as const).map((each) =>
        choice(t.themes[each], each === chosenTheme, () => theme.set(each)),
      )}
      <MenuSeparator />
      {choice("English", chosenLanguage === "en", () => language.set("en"))}
      {choice("中文", chosenLanguage === "zh", () => language.set("zh"))}
      <MenuSeparator />
      <MenuItem onSelect={() => signOut.mutate()}>
        <LogOut />
        {t.signOut}
      </MenuItem>
    </Menu>
  );
}
