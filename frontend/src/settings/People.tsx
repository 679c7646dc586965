import { KeyRound, Pencil, UserX } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { api } from "@/api/client";
import { useAction, useGet, useMe } from "@/api/queries";
import { Avatar, Badge } from "@/ui/badges";
import { FormDialog } from "@/ui/dialog";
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
  const [dialog, setDialog] = useState<"profile" | "password" | "disable">();
  const [isMe, close] = [person.name === me?.name, () => setDialog(undefined)];
  const setDisabled = (disabled: boolean) =>
    api("put", "/api/users/{name}", { params: { path: { name: person.name } }, body: { disabled } });
  const [disable, enable] = [
    useAction(() => setDisabled(true), { inline: true, onDone: close }),
    useAction(() => setDisabled(false)),
  ];
  return (
    <Row className="py-2">
      <Avatar name={person.name} className="size-7 text-xs" />
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-1.5">
          <span className="truncate font-medium">{person.display_name || person.name}</span>
          {isMe && <Badge tone="primary">{t.you}</Badge>}
          {person.role === "admin" && <Badge>{t.admin}</Badge>}
          {person.disabled && <Badge tone="warning">{t.disabled}</Badge>}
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
            {!isMe && (
              <MenuItem
                danger={!person.disabled}
                onSelect={() => (person.disabled ? enable.mutate() : setDialog("disable"))}
              >
                <UserX />
                {person.disabled ? t.enable : t.disable}
              </MenuItem>
            )}
          </Menu>
        )}
      </div>
      {dialog === "disable" && (
        <FormDialog
          danger
          title={`${t.disable} ${person.name}`}
          description={t.disableAbout}
          submit={t.disable}
          action={disable}
          onSubmit={disable.mutate}
          onClose={close}
        />
      )}
      {dialog === "profile" && <PersonDialog person={person} onClose={close} />}
      {dialog === "password" && <PasswordDialog name={person.name} onClose={close} />}
    </Row>
  );
}
