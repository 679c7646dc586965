import { KeyRound, Pencil } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useGet, useMe } from "@/api/queries";
import { Avatar, Badge } from "@/ui/badges";
import { Loaded } from "@/ui/feedback";
import { Menu, MenuItem } from "@/ui/menu";
import { List, Row, Section } from "@/ui/page";
import { useMessages } from "./messages";
import { PasswordDialog } from "./PasswordDialog";
import { PersonDialog } from "./PersonDialog";
import { About, AddButton } from "./parts";

export function People() {
  const [t, me, people] = [useMessages(), useMe(), useGet("/api/users")];
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title={t.sections.people}
      count={people.data?.length}
      actions={me?.role === "admin" && <AddButton onClick={() => setAdding(true)}>{t.addPerson}</AddButton>}
    >
      <About text={t.peopleAbout} />
      <Loaded query={people}>
        {(all) => (
          <List>
            {all.map((person) => (
              <Person key={person.name} person={person} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <PersonDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Person({ person }: { person: Schemas["UserView"] }) {
  const [t, me] = [useMessages(), useMe()];
  const [dialog, setDialog] = useState<"profile" | "password">();
  const [isMe, close] = [person.name === me?.name, () => setDialog(undefined)];
  return (
    <Row className="py-2">
      <Avatar name={person.name} className="size-7 text-xs" />
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-1.5">
          <span className="truncate font-medium">{person.display_name || person.name}</span>
          {isMe && <Badge tone="primary">{t.you}</Badge>}
          {person.role === "admin" && <Badge>{t.admin}</Badge>}
        </p>
        <p className="truncate text-muted-foreground text-xs">
          {[person.name, person.email].filter(Boolean).join(" · ")}
        </p>
      </div>
      <span className="text-muted-foreground text-xs max-md:hidden">
        {t.activity(person.works_touched, person.commits)}
      </span>
      <div className="flex min-w-7">
        {(isMe || me?.role === "admin") && (
          <Menu label={t.actionsFor(person.name)}>
            <MenuItem onSelect={() => setDialog("profile")}>
              <Pencil />
              {t.editProfile}
            </MenuItem>
            <MenuItem onSelect={() => setDialog("password")}>
              <KeyRound />
              {t.changePassword}
            </MenuItem>
          </Menu>
        )}
      </div>
      {dialog === "profile" && <PersonDialog person={person} onClose={close} />}
      {dialog === "password" && <PasswordDialog name={person.name} onClose={close} />}
    </Row>
  );
}
