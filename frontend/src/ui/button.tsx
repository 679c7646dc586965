import { cva, type VariantProps } from "class-variance-authority";
import { LoaderCircle } from "lucide-react";
import { Slot } from "radix-ui";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

const styles = cva(
  "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium transition-colors disabled:opacity-50",
  {
    variants: {
      variant: {
        primary: "bg-primary text-primary-foreground outline-offset-2! hover:bg-primary/90",
        outline: "border border-input bg-card shadow-xs hover:bg-muted",
        ghost: "text-muted-foreground hover:bg-accent hover:text-foreground",
        danger: "bg-danger text-background outline-offset-2! hover:bg-danger/90",
      },
      size: { md: "h-8 px-3", sm: "h-7 px-2 text-xs [&_svg]:size-3.5", icon: "size-7 max-md:size-9" },
    },
    defaultVariants: { variant: "outline", size: "md" },
  },
);

type Props = ComponentProps<"button"> &
  VariantProps<typeof styles> & {
    asChild?: boolean;
    busy?: boolean /** Each click of a double click counts. */;
    repeats?: boolean;
  };

export function Button({
  asChild,
  busy,
  repeats,
  variant,
  size,
  className,
  disabled,
  children,
  onClick,
  ...rest
}: Props) {
  const classes = cn(styles({ variant, size }), className);
  const once: typeof onClick = (event) => (event.detail > 1 && !repeats ? event.preventDefault() : onClick?.(event));
  const props = { ...rest, onClick: once };
  if (asChild) {
    return (
      <Slot.Root className={classes} {...props}>
        {children}
      </Slot.Root>
    );
  }
  return (
    <button type="button" className={classes} disabled={disabled || busy} {...props}>
      {busy && <LoaderCircle className="animate-spin" />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...props }: Props & { label: string }) {
  return <Button variant="ghost" size="icon" aria-label={label} title={label} {...props} />;
}
