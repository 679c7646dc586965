import { Bell, BellRing } from "lucide-react";
import { useState } from "react";
import { Button } from "@/ui/button";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";
import { muted } from "./notifications";

export function NotifyButton() {
  const t = useMessages();
  const [permission, setPermission] = useState(Notification.permission);
  const on = !muted.use() && permission === "granted";

  async function turnOn() {
    const answer = await Notification.requestPermission();
    setPermission(answer);
    muted.set(false);
    if (answer === "denied") toast(t.notifyRefused);
  }

  return (
    <Button variant="ghost" size="sm" title={t.notifyHint} onClick={on ? () => muted.set(true) : turnOn}>
      {on ? <BellRing className="text-primary" /> : <Bell />}
      <span className="max-sm:sr-only">{on ? t.notifying : t.notify}</span>
    </Button>
  );
}
