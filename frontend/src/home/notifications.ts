import { stored } from "@/lib/stored";

/** A browser offers notifications only over HTTPS and on localhost. */
export const canNotify = "Notification" in globalThis && isSecureContext;

/** A page cannot revoke its permission to notify, so this setting turns notifications off instead. */
export const muted = stored("notifications muted", false);

export function notify(title: string, options: NotificationOptions, onClick: () => void) {
  if (!canNotify || Notification.permission !== "granted" || muted.get()) return;
  try {
    const notification = new Notification(title, options);
    notification.onclick = () => {
      window.focus();
      onClick();
      notification.close();
    };
    return notification;
  } catch {
    // Android lets only a service worker notify. The tab's title still shows the count.
  }
}
