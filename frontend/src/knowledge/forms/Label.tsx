/** Shows a field's label. The star is only visual, because the control tells a screen reader that it is required. */
export const Label = ({ text, required }: { text: string; required?: boolean }) => (
  <>
    {text}
    {required && <span aria-hidden className="ml-0.5 text-danger after:content-['*']" />}
  </>
);
